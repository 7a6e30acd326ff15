"""All that one task, or one F-term theme, learns. A flat task is a tree of depth one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from learners.answers import answers
from learners.example import Example, UpdateKind
from learners.features.terms import Terms
from learners.pending import Pending
from learners.ranker.pool import Votes
from learners.registry import ENSEMBLE
from learners.rehearsal import MOST_LESSONS, Rehearsal
from learners.selection import KNOWN
from learners.settings import LearnerName, ModelSettings
from learners.state import State, Stateful
from learners.steps import Answer, Lesson, Question
from learners.tree.labels import PlainLabels, Tree
from learners.tree.level import Level, LowerLevel, TopLevel
from learners.tree.marks import unseen, with_hints
from learners.tree.titles import Titles
from learners.upgrade import upgraded

_FEWEST_IN_A_LANGUAGE = 200
_ALL_VOTERS = 2**30


class Model(Stateful):
    """The top level's learners find candidates. Each further level ranks children of those."""

    _saved = ("_rehearsal", "_by_language")

    def __init__(
        self, settings: ModelSettings, tree: Tree | None = None, *, rehearses: bool = True
    ) -> None:
        self._settings = settings
        self._top = TopLevel(settings, tree or PlainLabels())
        self._lower: list[LowerLevel] = []
        self._levels: list[Level] = [self._top]
        for _ in range(1, self._top.labels.tree.depth):
            self._lower.append(LowerLevel(settings, self._levels[-1].labels))
            self._levels.append(self._lower[-1])
        self._multilingual = settings.multilingual
        # Without the ensemble, each rule runs exactly as it was published.
        rehearses &= ENSEMBLE in settings.learners and any(e.rehearses for e in self._top.members)
        self._rehearsal = Rehearsal(MOST_LESSONS if rehearses else 0)
        self._by_language: dict[str, int] = {}
        """How many patents each has taught, if there are several."""

    @property
    def labels(self) -> list[list[str]]:
        """For each level, the name of each label id."""
        return [level.labels.names for level in self._levels]

    @property
    def nbytes(self) -> int:
        return sum([level.nbytes for level in self._levels]) + self._rehearsal.nbytes

    def wants_voters(self, ranked: bool) -> bool:
        """Whether an example needs `voters` and `vector_voters`. A question is `ranked`."""
        learners = self._settings.learners
        by_terms = self._lower or (ENSEMBLE in learners and self._settings.ensemble.neighbours)
        return ranked and bool(by_terms or "semantic" in learners)

    def define(
        self, listed: Sequence[Iterable[str]], titles: Callable[[Sequence[str]], Iterable[Terms]]
    ) -> None:
        """Take the tree as it is now, the labels that it lists at each level, and their titles."""
        for level, names in reversed([*zip(self._levels, listed, strict=True)]):
            level.labels.relink()
            level.labels.intern([*names])
            level.titles = Titles(titles(level.labels.names))

    def offer(self, labels: Sequence[str]) -> None:
        """Let the top level suggest labels that have neither an example nor a title."""
        self._top.labels.intern(labels)

    def run(self, steps: Iterable[Question | Lesson]) -> list[Answer]:
        """Answer each question, as if the steps were taken one by one."""
        found, pending = list[Answer](), Pending(self._levels)
        for step in self._prepared(steps):
            example, case, new = step.example, self._case(step.example), []
            if example.known or example.hints:
                new = [unseen(level.labels, example) for level in self._levels]
            if any(new) and isinstance(step, Question):
                found += [*self._run(pending), self._answer_with(new, step, case)]
                pending = Pending(self._levels)
                continue
            if not pending.fits(step, case):
                found += self._run(pending)
                pending = Pending(self._levels)
            self._intern(new)
            pending.add(step, case, self._multilingual and self._is_new_language(example))
            if self._multilingual and isinstance(step, Lesson) and step.kind is UpdateKind.FIRST:
                self._by_language[example.lang] = self._by_language.get(example.lang, 0) + 1
        return found + self._run(pending)

    def forget(self, key: int) -> None:
        """Drop what is kept of one patent. Its share of the weights stays."""
        self._rehearsal.forget(key)

    def explain(
        self, example: Example, level: int, label: str, learner: LearnerName | None = None
    ) -> dict[int, float]:
        """Return each term's share of a label's linear score and of its title's cosine."""
        own = self._levels[level]
        if label not in own.labels.ids:
            return {}
        shares = own.contributions(example, own.labels.ids[label], learner).tolist()
        return {t: s for t, s in zip(example.terms.ids.tolist(), shares, strict=True) if s}

    def shrink(self, target_bytes: int) -> None:
        """Drop the weakest weights. Labels and titles stay, even if they leave no room."""
        parts = [part for level in self._levels for part in level.prunable()]
        sizes = [part.nbytes for part in parts]
        room = max(target_bytes - self.nbytes + sum(sizes), target_bytes / 4)
        for part, size in zip(parts, sizes, strict=True):
            part.shrink(int(size * room / (sum(sizes) or 1)))

    def state(self) -> State:
        return super().state() | {"by_language": dict(self._by_language)}

    def restore(self, state: Mapping[str, Any]) -> None:
        if "by_language" not in state:
            state = upgraded(state, self.state(), self._settings.learners)
        super().restore(state)
        self._by_language = dict(self._by_language)

    def _prepared(self, steps: Iterable[Question | Lesson]) -> Iterator[Question | Lesson]:
        for step in steps:
            if step.example.hints:
                step = step._replace(example=with_hints(step.example))
            yield step
            if not self._rehearsal.is_over and isinstance(step, Lesson):
                yield from self._rehearsal.after(step)

    def _case(self, example: Example) -> str:
        case = example.lang if self._multilingual else ""
        if example.known:
            reached = sum(any(map(level.labels.cut, example.known)) for level in self._levels)
            return f"{case}{KNOWN}{reached}"
        return case

    def _is_new_language(self, example: Example) -> bool:
        """The ranker has learned to trust words, and a few stray ones would outvote a vector."""
        own = self._by_language.get(example.lang, 0)
        others = sum(self._by_language.values()) - own
        return example.vector is not None and own < _FEWEST_IN_A_LANGUAGE <= others

    def _answer_with(self, new: Sequence[Sequence[str]], question: Question, case: str) -> Answer:
        """Offer labels that the model has not seen, and leave it as it was."""
        with ExitStack() as stack:
            for level in self._levels:
                stack.enter_context(level.labels.restored_afterwards())
            self._intern(new)
            pending = Pending(self._levels)
            pending.add(question, case, self._is_new_language(question.example))
            (answer,) = self._run(pending)
            return answer._replace(levels=[e._replace(names=[*e.names]) for e in answer.levels])

    def _intern(self, names: Sequence[Sequence[str]]) -> None:
        for level, own in zip(self._levels, names, strict=False):
            level.labels.intern(own)

    def _run(self, pending: Pending) -> list[Answer]:
        if not pending.examples:
            return []
        top, *lower = pending.work(
            _ALL_VOTERS if self._lower else self._settings.ensemble.neighbours
        )
        result, knows = self._top.run(top, pending.selection, pending.by_vector)
        results, parents = [result], []
        if lower:
            voters = [each.vector_voters for each in pending.examples]
            votes = Votes.of(voters, [level.labels for level in self._lower])
            for level, work, by_vector in zip(self._lower, lower, votes, strict=True):
                result, ranks = level.run(work, by_vector, result)
                results.append(result)
                parents.append(ranks)
        return answers(pending, results, parents, knows, self.labels) if pending.questions else []

    def _values(self) -> State:
        return super()._values() | {f"level{at}": level for at, level in enumerate(self._levels)}
