"""Steps whose labels have been numbered, waiting to run as one batch."""

from collections.abc import Sequence

import numpy as np

from learners.example import Example, UpdateKind
from learners.kernels.batch import NO_UPDATE, STEP, Batch, Lists, Texts
from learners.ranker.candidates import Sources
from learners.ranker.pool import Votes
from learners.settings import SelectionSettings
from learners.steps import Lesson, Question
from learners.tree.level import Level, Work
from learners.tree.marks import marks_of

_MOST_STEPS, _MOST_SCORES = 128, 2**19
"""The second limit is on each learner's scores, which are the steps times the top's labels."""
_ANY_SELECTION = SelectionSettings()


class Pending:
    def __init__(self, levels: Sequence[Level]) -> None:
        self._levels = levels
        self.examples: list[Example] = []
        self.by_vector: list[bool] = []
        self.questions: list[int] = []
        self.selection = _ANY_SELECTION
        self._cases: list[str] = []
        self._symbols: Sequence[str] = ()
        """The `names` of all their voters."""
        self._steps: list[list[tuple[int, ...]]] = [[] for _ in levels]
        self._true: list[list[Sequence[int]]] = [[] for _ in levels]
        self._marks: list[list[Sequence[int]]] = [[] for _ in levels]

    def fits(self, step: Question | Lesson, case: str) -> bool:
        steps, top, symbols = len(self.examples), self._levels[0], _symbols(step.example)
        if steps >= _MOST_STEPS or steps * top.labels.count > _MOST_SCORES:
            return False
        if symbols and self._symbols and symbols is not self._symbols:
            return False
        if isinstance(step, Question):
            return step.selection is self.selection or not self.questions
        # A new case starts from another, as that is at this step.
        return not _is_ranked(step) or case in top.calibration

    def add(self, step: Question | Lesson, case: str, by_vector: bool) -> None:
        if isinstance(step, Question):
            self._add_question(step)
        else:
            self._add_lesson(step, case)
        self.examples.append(step.example)
        self.by_vector.append(by_vector)
        self._cases.append(case)
        self._symbols = self._symbols or _symbols(step.example)

    def work(self, voters: int) -> list[Work]:
        """Gather each level's votes, and find similar titles from the bottom up."""
        examples, labels = self.examples, [level.labels for level in self._levels]
        texts = Texts.of([each.terms for each in examples])
        votes = Votes.of([each.voters for each in examples], labels)
        has_known = np.array([bool(each.known) for each in examples])
        work, titles, parents = list[Work](), None, labels[0].parents
        for at, level in reversed([*enumerate(self._levels)]):
            batch = Batch(np.array(self._steps[at], STEP), texts, Lists.of(self._true[at]))
            titles = level.titles.match(batch, titles, parents, level.labels.count)
            sources = Sources(votes[at], voters, titles, Lists.of(self._marks[at]), has_known)
            work.insert(0, Work(batch, examples, self._cases, sources))
            parents = level.labels.parents
        return work

    def _add_question(self, question: Question) -> None:
        example, self.selection, cited, withheld = question
        self.questions.append(len(self.examples))
        has_marks = example.known or example.hints or cited or withheld
        for at, level in enumerate(self._levels):
            labels = level.labels
            self._steps[at].append((0, NO_UPDATE, True, False, False, labels.count, labels.count))
            self._true[at].append(())
            self._marks[at].append(marks_of(labels, example, cited, withheld) if has_marks else ())

    def _add_lesson(self, lesson: Lesson, case: str) -> None:
        example, ranked, rehearsed = lesson.example, _is_ranked(lesson), lesson.rehearsed
        has_marks = ranked and (example.known or example.hints)
        for at, level in enumerate(self._levels):
            labels, offered = level.labels, level.labels.count
            if ranked and case not in level.calibration:
                level.calibration.add(case)
            self._marks[at].append(marks_of(labels, example, (), ()) if has_marks else ())
            true = labels.intern([*filter(None, map(labels.cut, lesson.labels))])
            kind = lesson.kind if not at or (true and not rehearsed) else NO_UPDATE
            # Where a known symbol gives the answer away, a ranking has nothing to teach.
            examined = ranked and bool(kind) and not any(map(labels.cut, example.known))
            step = lesson.key, kind, ranked, examined, rehearsed, offered, labels.count
            self._steps[at].append(step)
            self._true[at].append(true)


def _is_ranked(lesson: Lesson) -> bool:
    return lesson.ranked and lesson.kind is UpdateKind.FIRST


def _symbols(example: Example) -> Sequence[str]:
    by_terms, by_vector = example.voters, example.vector_voters
    return (by_terms.names if by_terms else ()) or (by_vector.names if by_vector else ())
