"""One level of a model: its learners score, its ranker combines, and its calibration follows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learners.arrays import Floats, Ints
from learners.example import Example
from learners.kernels.batch import NO_UPDATE, Batch, Scores
from learners.kernels.candidates import zeros
from learners.kernels.weights import WeightStore
from learners.learner import Learner
from learners.linear.hashed_arow import HashedAROW
from learners.ranker.candidates import Adjustments, Members, Sources, at_top, below_top
from learners.ranker.cooccurrence import Cooccurrence
from learners.ranker.evidence import AT_TOP, BELOW_TOP, describe
from learners.ranker.network import Network
from learners.ranker.pool import PARENT, PARENT_PROBABILITY, Pool, Votes
from learners.rankings import DEPTH, Ranked
from learners.registry import ENSEMBLE, REGISTRY
from learners.selection import Calibration, given_one_of_each
from learners.semantic import SemanticLearner
from learners.settings import ModelSettings, SelectionSettings
from learners.state import State, Stateful
from learners.tree.labels import LevelLabels, Tree
from learners.tree.rivals import Rivals
from learners.tree.titles import Titles

CORRECTED_AT_TOP, CORRECTED_BELOW_TOP = 32, 64
"""The network corrects this many of the first guess's best labels. The rest are rarely right."""
_REDUNDANT = ("winnow", "mtc", "passive_aggressive")
"""Beside AROW these add nothing to the ranker, and in a tree nobody sees their own rankings."""
_NO_EDGES = np.zeros((0, 2), np.int32)


class Work(NamedTuple):
    """What one level is given of a batch."""

    batch: Batch
    examples: Sequence[Example]
    cases: Sequence[str]
    sources: Sources


class Result(NamedTuple):
    pool: Pool
    ranked: Ranked
    thresholds: Floats


class Level(Stateful):
    _saved = ("labels", "titles", "calibration")

    def __init__(self, labels: LevelLabels, rows: int, ranker_row: int | None) -> None:
        self.labels = labels
        self.titles = Titles()
        self.calibration = Calibration(rows, ranker_row)
        self.members: list[Learner] = []

    @property
    def nbytes(self) -> int:
        parts = self._values().values()
        return sum([int(part.nbytes) for part in parts if part is not None])

    def prunable(self) -> list[Learner | WeightStore]:
        return [*self.members]

    def contributions(self, example: Example, label: int, learner: str | None) -> Floats:
        """Return each term's share of a score. A learner that has none gets the others' mean."""
        by_member = {
            each.name: own
            for each in self.members
            if each.reads(example) and (own := each.contributions(example, label)) is not None
        }
        chosen = [by_member[learner]] if learner in by_member else [*by_member.values()]
        shares = self.titles.contributions(example.terms, label)
        return shares + np.mean(chosen, 0) if chosen else shares

    def _calibrated(self, work: Work, pool: Pool, ranked: Ranked) -> Result:
        thresholds, labels = self.calibration.run(work.batch, work.cases, ranked), self.labels
        for at in np.flatnonzero(work.sources.has_known & (ranked.counts > 0)).tolist():
            if reached := {cut for each in work.examples[at].known if (cut := labels.cut(each))}:
                groups = {
                    label: symbol
                    for label in set(ranked.order[at, :, : ranked.counts[at]].ravel().tolist())
                    for symbol in reversed([*labels.lineage(labels.names[label])])
                    if symbol in reached
                }
                given_one_of_each(ranked, at, groups)
        return Result(pool, ranked, thresholds)

    def _values(self) -> State:
        return super()._values() | {member.name: member for member in self.members}


class TopLevel(Level):
    """Its learners find candidates of their own. Alone, it has a row for each of them."""

    _saved = (*Level._saved, "_patents", "_network", "_cooccurrence")  # type: ignore[assignment]

    def __init__(self, settings: ModelSettings, tree: Tree) -> None:
        names = [name for name in settings.learners if name != ENSEMBLE]
        shown = settings.learners if tree.depth == 1 else (ENSEMBLE,)
        if tree.depth > 1 and {"arow", ENSEMBLE} <= set(settings.learners):
            names = [name for name in names if name not in _REDUNDANT]
        self._ranker_row = shown.index(ENSEMBLE) if ENSEMBLE in shown else None
        super().__init__(LevelLabels(tree), len(shown), self._ranker_row)
        self.members = [REGISTRY[name](getattr(settings, name), self.labels) for name in names]
        self._row_count = len(shown)
        self._rows = np.array([shown.index(n) if n in shown else -1 for n in names], np.int32)
        self._unscored = np.array([member.unscored for member in self.members], np.float32)
        self._patents = np.zeros(1, np.int64)
        self._network = self._cooccurrence = None
        if ENSEMBLE in shown:
            self._network = Network(AT_TOP + 2 * len(names), settings.ensemble.learning_rate)
            self._cooccurrence = Cooccurrence()

    def prunable(self) -> list[Learner | WeightStore]:
        return [*self.members, *filter(None, [self._cooccurrence])]

    def run(
        self, work: Work, selection: SelectionSettings, by_vector: Sequence[bool]
    ) -> tuple[Result, Ints]:
        """Also return the most that a title or any learner `knows` of each step.

        Where a step is ranked `by_vector`, the ranker gives the order of the semantic learner.
        """
        batch, steps, labels = work.batch, len(work.examples), self.labels
        # 1. Each learner takes the whole batch, since none depends on another.
        scores = Scores.empty(len(self.members), steps, labels.count + 1)
        unrehearsed = batch._replace(steps=batch.steps.copy())
        unrehearsed.steps["kind"][batch.steps["rehearsed"]] = NO_UPDATE
        for row, member in enumerate(self.members):
            own = batch if member.rehearses else unrehearsed
            member.run(own, work.examples, scores.of_learner(row))
        # 2. Blend their scores, and rank each one's own.
        members = Members(scores, self._unscored, self._weights(work.examples), self._rows)
        edges = labels.edges() if selection.tree_sharing else _NO_EDGES
        adjustments = Adjustments(selection.citation_weight, selection.tree_sharing, edges)
        pool, ranked = Pool.empty(steps, len(self.members)), Ranked.empty(steps, self._row_count)
        counted = labels.examples, self._patents
        at_top(
            batch, work.sources, members, adjustments, *counted, zeros(labels.count), pool, ranked
        )
        # 3. Correct the blend's best.
        if self._network and self._cooccurrence and self._ranker_row is not None:
            self._cooccurrence.note(batch, pool, CORRECTED_AT_TOP)
            inputs = describe(batch, pool, work.sources.has_known, True, CORRECTED_AT_TOP)
            self._network.rank(batch, pool, inputs, ranked, self._ranker_row)
            for at in np.flatnonzero(by_vector).tolist():
                self._follow_vector(pool, ranked, at, self._ranker_row)
        knows = np.where(work.sources.titles.counts, 1, scores.knows.max(axis=0))
        return self._calibrated(work, pool, ranked), knows

    def _weights(self, examples: Sequence[Example]) -> Floats:
        weights = np.empty((len(examples), len(self.members)), np.float32)
        for row, member in enumerate(self.members):
            reads = True if member.view == "terms" else [member.reads(each) for each in examples]
            weights[:, row] = np.multiply(reads, member.blend_weight)
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), np.float32(1e-30))
        return weights

    def _follow_vector(self, pool: Pool, ranked: Ranked, at: int, row: int) -> None:
        for member, scores in zip(self.members, pool.scores[:, at, : pool.counts[at]], strict=True):
            if member.view == "vector":
                places = ranked.places[at, : len(scores)] = np.argsort(-scores, kind="stable")
                ranked.order[at, row, : len(scores)] = pool.labels[at, places]
                ranked.scores[at, row, : len(scores)] = scores[places]


class LowerLevel(Level):
    """Its learners score only the candidates, which are children of those above."""

    _saved = (*Level._saved, "_network", "_rivals")  # type: ignore[assignment]

    def __init__(self, settings: ModelSettings, above: LevelLabels) -> None:
        super().__init__(LevelLabels(above.tree, above), 1, 0)
        self.members = [HashedAROW(settings.arow, self.labels)]
        if SemanticLearner.name in settings.learners:
            self.members.append(SemanticLearner(settings.semantic, self.labels))
        self._network = Network(BELOW_TOP + 2 * len(self.members), settings.ensemble.learning_rate)
        self._rivals = Rivals()

    def run(self, work: Work, vector_votes: Votes, above: Result) -> tuple[Result, Ints]:
        """Also return the rank of each ranked label's parent."""
        batch, steps, labels = work.batch, len(work.examples), self.labels
        # 1. Pool what the sources suggest.
        pool, ranked = Pool.empty(steps, len(self.members)), Ranked.empty(steps, 1)
        tree = labels.examples, labels.parents, labels.broader, labels.commonest
        rows = zeros(max(labels.count, labels.above.count if labels.above else 0))
        below_top(batch, work.sources, vector_votes, above.pool, above.ranked, tree, rows, pool)
        ranked.counts[:] = pool.counts
        # 2. The learners score the likeliest, and learn to tell the true labels from those.
        chosen = Scores.empty(steps, DEPTH)._replace(labels=pool.labels)
        np.minimum(pool.counts, CORRECTED_BELOW_TOP, out=chosen.counts)
        self._rivals.choose(batch, chosen)
        for member, scores in zip(self.members, pool.scores, strict=True):
            member.run(batch, work.examples, chosen._replace(values=scores), chosen=True)
        # 3. Correct the first guess.
        inputs = describe(batch, pool, work.sources.has_known, False, CORRECTED_BELOW_TOP)
        self._network.rank(batch, pool, inputs, ranked, 0)
        result = self._calibrated(work, pool, ranked)
        # 4. Keep each label at most as probable as its parent.
        every, is_ranked = np.arange(steps)[:, None], np.arange(DEPTH) < ranked.counts[:, None]
        parents, most = (
            np.where(is_ranked, pool.fields[every, field, ranked.places], 0)
            for field in (PARENT, PARENT_PROBABILITY)
        )
        ranked.probability[:, 0] = np.minimum.accumulate(
            np.minimum(ranked.probability[:, 0], most), 1
        )
        return result, parents.astype(np.int32)
