"""The models' work, put off so that each takes many steps at once."""

from collections import defaultdict
from collections.abc import Iterator

from daemon.engine.rules import Scope
from daemon.engine.shelf import Shelf
from learners.steps import Question, Step, Teaching

_WEIGH_EVERY = 256


class Agenda:
    """When `run` is called changes no result: the ceiling is enforced by the count of lessons."""

    def __init__(self, shelf: Shelf) -> None:
        self.lessons = 0
        self._shelf = shelf
        self._steps: defaultdict[Scope, list[Step]] = defaultdict(list)

    def ask(self, scope: Scope, question: Question) -> None:
        self._steps[scope].append(question)

    def teach(self, scope: Scope, teaching: Teaching) -> None:
        self._steps[scope].append(teaching)
        self.lessons += 1
        if self.lessons % _WEIGH_EVERY == 0:
            self.run()
            self._shelf.fit_tasks()

    def run(self) -> None:
        due, self._steps = self._steps, defaultdict(list)
        for scope, steps in due.items():
            model = self._shelf.get(scope)
            # A theme may be on disk at the next weighing, so it is weighed after each lesson.
            for stretch in _by_lesson(steps) if scope.theme else [steps]:
                model.run(stretch)
                if any(isinstance(step, Teaching) for step in stretch):
                    self._shelf.changed(scope)


def _by_lesson(steps: list[Step]) -> Iterator[list[Step]]:
    start = 0
    for end, step in enumerate(steps, 1):
        if isinstance(step, Teaching) or end == len(steps):
            yield steps[start:end]
            start = end
