"""All that one task, or one F-term theme, learns. A flat task is a tree of depth one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from learners.arrays import Ints
from learners.example import Example, UpdateKind
from learners.features.terms import Terms
from learners.kernels.batch import NO_UPDATE, STEP, Batch, Lists, Texts
from learners.ranker.candidates import Sources
from learners.ranker.pool import Votes
from learners.rankings import DEPTH, Ranked, Rankings
from learners.registry import ENSEMBLE
from learners.rehearsal import MOST_LESSONS, Rehearsal
from learners.selection import KNOWN, selected
from learners.settings import LearnerName, ModelSettings, SelectionSettings
from learners.state import State, Stateful
from learners.steps import Answer, Lesson, Question, Step
from learners.tree.labels import PlainLabels, Tree
from learners.tree.level import Level, LowerLevel, Result, TopLevel, Work
from learners.tree.marks import marks_of, unseen, with_hints
from learners.tree.titles import Matches, Titles
from learners.upgrade import upgraded

_MOST_STEPS, _MOST_SCORES = 128, 2**19
"""A batch's limits. The second is on each learner's scores, which are steps times top labels."""
_FEWEST_IN_A_LANGUAGE = 200
_ANY_SELECTION = SelectionSettings()
_ALL_VOTERS = 2**30


class _Pending:
    """Steps whose labels have their numbers, waiting to run as one batch."""

    def __init__(self, depth: int) -> None:
        self.examples: list[Example] = []
        self.cases: list[str] = []
        self.by_vector: list[bool] = []
        self.questions: list[int] = []
        self.selection = _ANY_SELECTION
        self.symbols: Sequence[str] | None = None
        """The `names` of all their voters."""
        self.steps: list[list[tuple[int, ...]]] = [[] for _ in range(depth)]
        self.true: list[list[Sequence[int]]] = [[] for _ in range(depth)]
        self.marks: list[list[Sequence[int]]] = [[] for _ in range(depth)]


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
        answers: list[Answer] = []
        pending = _Pending(len(self._levels))
        for step in self._prepared(steps):
            example = step.example
            new = [unseen(each.labels, example) for each in self._levels] if _says(example) else []
            if any(new) or not self._fits(pending, step):
                answers += self._run(pending)
                pending = _Pending(len(self._levels))
            if any(new) and isinstance(step, Question):
                answers.append(self._answer_with(new, step))
                continue
            for level, names in zip(self._levels, new, strict=False):
                level.labels.intern(names)
            self._add(pending, step)
        return answers + self._run(pending)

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

    def _fits(self, pending: _Pending, step: Question | Lesson) -> bool:
        steps, voters = len(pending.examples), step.example.voters or step.example.vector_voters
        if steps >= _MOST_STEPS or steps * self._top.labels.count > _MOST_SCORES:
            return False
        if voters and pending.symbols is not None and voters.names is not pending.symbols:
            return False
        if isinstance(step, Question):
            return step.selection is pending.selection or not pending.questions
        # A new case starts from another as that is at this step.
        return not _is_ranked(step) or self._case(step.example) in self._top.calibration

    def _add(self, pending: _Pending, step: Question | Lesson) -> None:
        example, at = step.example, len(pending.examples)
        case, voters = self._case(example), example.voters or example.vector_voters
        pending.examples.append(example)
        pending.cases.append(case)
        pending.by_vector.append(self._multilingual and self._is_new_language(example))
        if voters:
            pending.symbols = voters.names
        if isinstance(step, Question):
            pending.questions.append(at)
            pending.selection = step.selection
            has_marks = _says(example) or step.cited or step.withheld
            for number, level in enumerate(self._levels):
                labels = level.labels
                marks = marks_of(labels, example, step.cited, step.withheld) if has_marks else ()
                pending.steps[number].append(
                    (0, NO_UPDATE, True, False, labels.count, labels.count)
                )
                pending.true[number].append(())
                pending.marks[number].append(marks)
            return
        ranked = _is_ranked(step)
        if self._multilingual and step.kind is UpdateKind.FIRST:
            self._by_language[example.lang] = self._by_language.get(example.lang, 0) + 1
        for number, level in enumerate(self._levels):
            labels, offered = level.labels, level.labels.count
            if ranked and case not in level.calibration:
                level.calibration.add(case)
            marks = marks_of(labels, example, (), ()) if ranked and _says(example) else ()
            true = labels.intern([*filter(None, map(labels.cut, step.labels))])
            kind = step.kind if true or not number else NO_UPDATE
            # Where a known symbol gives the answer away, there is nothing to learn from a ranking.
            examined = ranked and bool(kind) and not any(map(labels.cut, example.known))
            pending.steps[number].append((step.key, kind, ranked, examined, offered, labels.count))
            pending.true[number].append(true)
            pending.marks[number].append(marks)

    def _is_new_language(self, example: Example) -> bool:
        """The ranker has learned to trust words, and a few stray ones would outvote a vector."""
        own = self._by_language.get(example.lang, 0)
        others = sum(self._by_language.values()) - own
        return example.vector is not None and own < _FEWEST_IN_A_LANGUAGE <= others

    def _answer_with(self, new: Sequence[Sequence[str]], question: Question) -> Answer:
        """Offer labels that the model has not seen, and leave it as it was."""
        with ExitStack() as stack:
            for level in self._levels:
                stack.enter_context(level.labels.restored_afterwards())
            for level, names in zip(self._levels, new, strict=True):
                level.labels.intern(names)
            pending = _Pending(len(self._levels))
            self._add(pending, question)
            (answer,) = self._run(pending)
            return answer._replace(levels=[e._replace(names=[*e.names]) for e in answer.levels])

    def _run(self, pending: _Pending) -> list[Answer]:
        examples, levels = pending.examples, self._levels
        if not examples:
            return []
        texts, labels = Texts.of([each.terms for each in examples]), [e.labels for e in levels]
        own = zip(pending.steps, pending.true, strict=True)
        batches = [Batch(np.array(steps, STEP), texts, Lists.of(true)) for steps, true in own]
        # 1. Gather the votes, and find similar titles from the bottom up.
        votes = Votes.of([each.voters for each in examples], labels)
        matches: list[Matches] = []
        for at in reversed(range(len(levels))):
            below = labels[min(at + 1, len(levels) - 1)].parents
            found = matches[0] if matches else None
            matches.insert(0, levels[at].titles.match(batches[at], found, below, labels[at].count))
        has_known = np.array([bool(each.known) for each in examples])
        voters = [self._settings.ensemble.neighbours] + [_ALL_VOTERS] * len(self._lower)
        top, *lower = (
            Work(batch, examples, pending.cases, Sources(*found, Lists.of(marks), has_known))
            for batch, marks, *found in zip(
                batches, pending.marks, votes, voters, matches, strict=True
            )
        )
        # 2. Rank from the top down.
        result, knows = self._top.run(top, pending.selection, np.array(pending.by_vector))
        results, parents = [result], []
        by_vector = Votes.of([e.vector_voters for e in examples], labels[1:]) if lower else []
        for level, work, vector_votes in zip(self._lower, lower, by_vector, strict=True):
            result, ranks = level.run(work, vector_votes, results[-1])
            results.append(result)
            parents.append(ranks)
        if not pending.questions:
            return []
        knows[matches[0].counts > 0] = 1
        return [*self._answers(pending, results, parents, knows.tolist())]

    def _answers(
        self, pending: _Pending, results: list[Result], parents: list[Ints], knows: list[int]
    ) -> Iterator[Answer]:
        ranked = [each.ranked for each in results]
        chosen = [selected(each.ranked, each.thresholds, pending.selection) for each in results]
        # The selected labels' parents are selected too.
        for level in reversed(range(len(parents))):
            needed = np.where(np.arange(DEPTH) < chosen[level + 1], parents[level] + 1, 0)
            chosen[level] = np.maximum(chosen[level], needed.max(axis=1, keepdims=True))
        levels = [
            (own.order, own.probability, own.counts.tolist(), count.tolist(), names)
            for own, count, names in zip(ranked, chosen, self.labels, strict=True)
        ]
        paths = _best_paths(ranked, parents).T.tolist() if parents else None
        for at in pending.questions:
            voters, similarity = pending.examples[at].voters, None
            if voters:
                similarity = voters.cosines.item(0) if len(voters.cosines) else 0.0
            has_terms = len(pending.examples[at].terms.ids) > 0
            known_words = bool(similarity) or knows[at] > 0 or (knows[at] < 0 and has_terms)
            rankings = [
                Rankings(
                    order[at, :, : counts[at]], probability[at, :, : counts[at]], selections[at],
                    similarity=similarity, known_words=known_words, names=names,
                )
                for order, probability, counts, selections, names in levels
            ]  # fmt: skip
            path = [
                Step(own.names[own.order.item(0, rank)], own.probability.item(0, rank))
                for own, rank in zip(rankings, paths[at] if paths else (), strict=False)
                if rank >= 0
            ]
            yield Answer(rankings, path)

    def _values(self) -> State:
        return super()._values() | {f"level{at}": level for at, level in enumerate(self._levels)}


def _says(example: Example) -> bool:
    return bool(example.known or example.hints)


def _is_ranked(lesson: Lesson) -> bool:
    return lesson.ranked and lesson.kind is UpdateKind.FIRST


def _best_paths(levels: Sequence[Ranked], parents: Sequence[Ints]) -> Ints:
    """Return the chain that is expected to have the most right steps, as ranks [level, step].

    It is -1 at the levels that have no candidate.
    """
    steps = np.arange(len(levels[0].counts))
    sums = [levels[0].probability[:, 0]]
    for level, above in zip(levels[1:], parents, strict=True):
        own = sums[-1][steps[:, None], above] + level.probability[:, 0]
        sums.append(np.where(np.arange(DEPTH) < level.counts[:, None], own, -1))
    paths = np.full((len(levels), len(steps)), -1, np.int32)
    for at in reversed(range(len(levels))):
        paths[at] = np.where(levels[at].counts > 0, sums[at].argmax(axis=1), -1)
        if at < len(parents):
            paths[at] = np.where(paths[at + 1] >= 0, parents[at][steps, paths[at + 1]], paths[at])
    return paths
