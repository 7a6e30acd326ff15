"""Passive-aggressive learning, the online form of a one-against-the-rest SVM."""

from typing import Literal

import numpy as np
from pydantic import Field

from learners.arrays import Flags, Floats, Ints, Longs, with_room
from learners.example import Candidates, Example, TermVector, Update
from learners.kernels.candidates import is_among, pooled
from learners.kernels.compiling import kernel
from learners.kernels.numerics import scramble, squared_length
from learners.kernels.weights import WeightStore
from learners.labels import Labels
from learners.learner import Positive
from learners.linear.base import LinearLearner
from learners.linear.margins import Margins, violators
from learners.state import State

_PA, _PA_I, _PA_II = range(3)
_VARIANTS = {"pa": _PA, "pa1": _PA_I, "pa2": _PA_II}
_POSITIVES, _KEPT_NEGATIVES = range(2)


class PassiveAggressiveSettings(Margins):
    variant: Literal["pa", "pa1", "pa2"] = Field(
        default="pa1", description="PA takes the full step, PA-I caps it and PA-II softens it."
    )
    positive_c: Positive = Field(default=0.7, description="Aggressiveness on true labels.")
    negative_c: Positive = Field(default=0.35, description="Aggressiveness on false labels.")
    negative_reduction: float = Field(
        default=0.0,
        ge=0,
        lt=1,
        description="Share of a label's negatives dropped while they outnumber its positives.",
    )
    division: int = Field(
        default=1, ge=1, le=8, description="Train this many models on parts, and average them."
    )


class PassiveAggressiveLearner(LinearLearner):
    """PA, PA-I and PA-II (Crammer et al. 2006), with the two heuristics of Rikitoku (NTCIR-6).

    A label at distance ℓ from its margin moves toward it by τx, where τ is ℓ / ‖x‖² (PA),
    min(C, ℓ / ‖x‖²) (PA-I) or ℓ / (‖x‖² + 1 / 2C) (PA-II). Negative reduction skips a share of a
    label's negatives, but only while those kept outnumber its positives. Division sends each
    patent to one of k models and averages their scores. Both decide by a hash of the patent's key.
    """

    name = "passive_aggressive"
    settings_type = PassiveAggressiveSettings
    settings: PassiveAggressiveSettings
    _saved = ("_counts",)

    def __init__(self, settings: PassiveAggressiveSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        self._parts = [WeightStore(floor=0.025, longest=128) for _ in range(settings.division)]
        self._counts = np.zeros((2, 0), np.int64)

    def _update(self, x: TermVector, update: Update, candidates: Candidates) -> None:
        settings, w = self.settings, self._parts[update.key % len(self._parts)]
        if settings.division > 1:
            candidates = w.dot(x, self.labels.count, candidates.labels)
        if settings.negative_reduction:
            candidates = self._reduced(candidates, update)
        margins = settings.positive_margin, settings.negative_margin
        labels, losses = violators(candidates, update.labels, *margins)
        variant = _VARIANTS[settings.variant]
        tau = _tau(losses, x.values, variant, settings.positive_c, settings.negative_c)
        w.add(x, labels, tau, self.labels.count)

    def _score(self, x: TermVector, labels: Ints | None) -> Candidates:
        count = self.labels.count
        if len(self._parts) == 1:
            return self._parts[0].dot(x, count, labels)
        if labels is None:
            labels = pooled([part.dot(x, count).labels for part in self._parts], count)
        scores = [part.dot(x, count, labels).scores for part in self._parts]
        return Candidates(labels, sum(scores[1:], scores[0]) / np.float32(len(scores)))

    def _reduced(self, candidates: Candidates, update: Update) -> Candidates:
        self._counts = with_room(self._counts, self.labels.count)
        share = self.settings.negative_reduction
        kept = _kept(candidates.labels, update.labels, update.key, self._counts, share)
        return Candidates(candidates.labels[kept], candidates.scores[kept])

    def contributions(self, example: Example, label: int) -> Floats:
        weights = [part.weights(example.terms, label, self.labels.count) for part in self._parts]
        return np.asarray(np.mean(weights, axis=0) * example.terms.values, np.float32)

    @property
    def nbytes(self) -> int:
        return self._counts.nbytes + sum([part.nbytes for part in self._parts])

    def shrink(self, target_bytes: int) -> None:
        for part in self._parts:
            part.shrink((target_bytes - self._counts.nbytes) // len(self._parts))

    def _values(self) -> State:
        return super()._values() | {f"part{i}": part for i, part in enumerate(self._parts)}


@kernel
def _tau(losses: Floats, x: Floats, variant: int, positive_c: float, negative_c: float) -> Floats:
    """Return each step τ, with the sign of its loss."""
    taus, x_squared = np.empty(len(losses), np.float32), max(squared_length(x), 1e-12)
    for label, loss in enumerate(losses):
        y, c = (1, positive_c) if loss > 0 else (-1, negative_c)
        if variant == _PA:
            tau = abs(loss) / x_squared
        elif variant == _PA_I:
            tau = min(c, abs(loss) / x_squared)
        else:
            tau = abs(loss) / (x_squared + 1 / (2 * c))
        taus[label] = y * tau
    return taus


@kernel
def _kept(labels: Ints, true: Ints, key: int, counts: Longs, share: float) -> Flags:
    """Flag the labels that negative reduction leaves in, and count them."""
    kept, seed = np.ones(len(labels), np.bool_), scramble(key)
    for at, label in enumerate(labels):
        draw = (scramble(seed + np.uint64(label)) >> np.uint64(11)) / 2.0**53
        if is_among(label, true):
            counts[_POSITIVES, label] += 1
        elif draw < share and counts[_KEPT_NEGATIVES, label] > counts[_POSITIVES, label]:
            kept[at] = False
        else:
            counts[_KEPT_NEGATIVES, label] += 1
    return kept
