"""Stacking (Wolpert 1992), learned online from the scores just before each update."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from learners.arrays import Floats, Ints, with_room
from learners.ensemble.cooccurrence import Cooccurrence
from learners.ensemble.evidence import OTHER_INPUTS, Evidence, blend_of, describe
from learners.ensemble.labels import Labels
from learners.ensemble.neighbours import Neighbours
from learners.ensemble.network import AVERAGE, CURRENT, descend, forward, new_network
from learners.ensemble.output import corrected, learn_biases
from learners.example import NO_CANDIDATES, Candidates, Example, Update, UpdateKind
from learners.kernels.candidates import best, look_up, pooled
from learners.learner import Learner, Settings

_CORRECTED = 64
"""How many of the blend's best labels the network corrects."""
_LEADERS = 5


class EnsembleSettings(Settings):
    neighbours: int = Field(
        default=30, ge=0, le=200, description="How many similar patents vote; 0 turns them off."
    )
    learning_rate: float = Field(
        default=0.005, gt=0, le=1, description="Step size of the network that combines the scores."
    )


@dataclass(slots=True, eq=False)
class _Combined(Candidates):
    """Keeps the evidence behind its scores, so that an update need not gather it again."""

    evidence: Evidence
    similarity: float


class EnsembleLearner(Learner):
    """Starts as a fixed blend of its members, and learns to correct the blend's best labels.

    It does not teach its members. Unless an update comes with the result of `score` or `combine`,
    it scores them again, and so must learn before they do.
    """

    name = "ensemble"
    settings_type = EnsembleSettings
    settings: EnsembleSettings
    _saved = ("_network", "_biases", "_steps", "_neighbours", "_cooccurrence")
    _saved_as: ClassVar = {"_cooccurrence": "company"}

    def __init__(
        self, settings: EnsembleSettings, labels: Labels, members: Sequence[Learner] = ()
    ) -> None:
        super().__init__(settings, labels)
        self._members = members
        self._network = new_network(2 * len(members) + OTHER_INPUTS)
        self._biases = np.zeros((2, 0), np.float32)
        self._steps = 0
        self._neighbours = Neighbours()
        self._cooccurrence = Cooccurrence()

    def score(self, example: Example) -> Candidates:
        return self.combine(example, score_each(self._members, example))

    def score_candidates(self, example: Example, labels: Ints) -> Floats:
        found = self.combine(example, score_each(self._members, example), labels)
        return look_up(found.labels, found.scores, labels, self.labels.count)

    def combine(self, example: Example, found: Sequence[Candidates], *more: Ints) -> Candidates:
        """Score the pool of each member's candidates, the neighbours' labels and any more."""
        count = self.labels.count
        # 1. Pool the candidates, and have each member score them.
        votes = self._neighbours.votes(example.terms, self.settings.neighbours, count)
        pool = pooled([*[each.labels for each in found], votes.labels, *more], count)
        if not len(pool):
            return NO_CANDIDATES
        scores = np.zeros((len(found), len(pool)), np.float32)
        weights = np.zeros(len(found))
        for row, (member, own) in enumerate(zip(self._members, found, strict=True)):
            if own.labels is pool:
                scores[row], weights[row] = own.scores, member.blend_weight
            elif member.reads(example):
                scores[row] = member.score_candidates(example, pool)
                weights[row] = member.blend_weight
        # 2. Blend the scores, and gather the evidence on the best.
        shares = look_up(votes.labels, votes.shares, pool, count)
        blend = blend_of(scores, weights, shares)
        places = best(pool, blend, _CORRECTED)
        labels = pool.take(places)
        closest = look_up(votes.labels, votes.closest, labels, count)
        together = self._cooccurrence.counts(labels[:_LEADERS], labels, count)
        inputs = describe(
            scores, shares, blend, places, labels, closest, together,
            self.labels.examples, self._steps, len(example.terms.ids),
        )  # fmt: skip
        # 3. Correct them. The network that learns is noisy, so its running average ranks.
        corrections, _ = forward(self._network[AVERAGE], inputs)
        final = corrected(blend, places, labels, corrections, self._biases)
        similarity = votes.closest.item(0) if len(votes.closest) else 0.0
        return _Combined(pool, final, Evidence(labels, blend.take(places), inputs), similarity)

    def similarity(self, candidates: Candidates) -> float | None:
        """Return the cosine of the nearest neighbour that voted for these candidates."""
        if self.settings.neighbours and isinstance(candidates, _Combined):
            return candidates.similarity
        return None

    def learn(self, example: Example, update: Update, candidates: Candidates) -> None:
        if update.kind is UpdateKind.CORRECTION:
            self._neighbours.correct(update.key, update.labels)
        if update.kind is not UpdateKind.FIRST:
            return
        if len(candidates.labels) and not isinstance(candidates, _Combined):
            candidates = self.score(example)
        if isinstance(candidates, _Combined):
            labels, blend, inputs = candidates.evidence
            self._steps += 1
            self._biases = with_room(self._biases, self.labels.count)
            corrections, hidden = forward(self._network[CURRENT], inputs)
            errors = learn_biases(self._biases, labels, blend, corrections, update.labels)
            descend(self._network, inputs, hidden, errors, self.settings.learning_rate, self._steps)
        if self.settings.neighbours:
            self._neighbours.add(example.terms, update.key, update.labels)
        self._cooccurrence.count(update.labels, self.labels.count)

    @property
    def nbytes(self) -> int:
        own = self._network.nbytes + self._biases.nbytes
        return own + self._neighbours.nbytes + self._cooccurrence.nbytes

    def shrink(self, target_bytes: int) -> None:
        share = target_bytes / self.nbytes
        self._neighbours.shrink(int(self._neighbours.nbytes * share))
        self._cooccurrence.shrink(target_bytes - self.nbytes + self._cooccurrence.nbytes)


def score_each(learners: Sequence[Learner], example: Example) -> list[Candidates]:
    """A learner has no candidates for an example that lacks its view."""
    return [each.score(example) if each.reads(example) else NO_CANDIDATES for each in learners]
