"""The multi-topic classifier."""

from collections.abc import Mapping
from itertools import islice
from typing import Any, Literal

import numpy as np
from pydantic import Field

from learners.arrays import Floats, Ints
from learners.example import Candidates, TermVector, Update
from learners.kernels.candidates import best, is_among, place_of
from learners.kernels.compiling import kernel
from learners.kernels.numerics import squared_length
from learners.kernels.weights import WeightStore
from learners.labels import Labels
from learners.learner import Positive, Score, Settings
from learners.linear.base import LinearLearner
from learners.state import State

_BYTES_PER_Z = 110


class MTCSettings(Settings):
    variant: Literal["handicapped", "published"] = Field(
        default="handicapped",
        description="Published has no margin or step limit, and keeps Hildreth's z across passes.",
    )
    margin: Score = Field(default=1.0, description="The handicap of true labels.")
    max_step: Positive = Field(default=0.3, description="The largest handicapped step.")


class MTCLearner(LinearLearner):
    """MTC (Rikitoku, NTCIR-6): one update for the whole label set, by Hildreth's method.

    With y′ the top |y| labels, w += c (y − y′) x, where
    c = (wanted − Σ (y − y′)⟨w, x⟩) / ‖y − y′‖²‖x‖². Nothing changes when y′ = y.
    As published, `wanted` is 1 − average precision, and c is at least the patent's z, which starts
    at 0 and falls by every c. The handicapped variant finds y′ with the true labels lowered by a
    margin, wants that margin for each swapped pair, and caps c.
    """

    name = "mtc"
    settings_type = MTCSettings
    blend_weight = 0.5
    settings: MTCSettings

    def __init__(self, settings: MTCSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        self._published = settings.variant == "published"
        self._weights = WeightStore(floor=1e-4 if self._published else 0.025, longest=128)
        self._z: dict[int, float] = {}

    def _update(self, x: TermVector, update: Update, candidates: Candidates) -> None:
        y, margin = update.labels, 0.0 if self._published else self.settings.margin
        labels, signs, lead = _disagreement(candidates.labels, candidates.scores, y, margin)
        if not len(labels):
            return
        norm = max(len(labels) * squared_length(x.values), 1e-12)
        if self._published:
            z = self._z.pop(update.key, 0.0)
            c = max(z, (1 - _average_precision(candidates, y) - lead) / norm)
            if c != z:
                self._z[update.key] = z - c
        else:
            c = min(max((margin * len(labels) / 2 - lead) / norm, 0.0), self.settings.max_step)
        self._weights.add(x, labels, signs * np.float32(c), self.labels.count)

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes + _BYTES_PER_Z * len(self._z)

    def shrink(self, target_bytes: int) -> None:
        dropped = len(self._z) - len(self._z) * max(target_bytes, 0) // self.nbytes
        self._z = dict(islice(self._z.items(), max(dropped, 0), None))
        self._weights.shrink(target_bytes - _BYTES_PER_Z * len(self._z))

    def state(self) -> State:
        keys, z = np.fromiter(self._z, np.int64), np.fromiter(self._z.values(), np.float64)
        return super().state() | {"keys": keys, "z": z}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self._z = dict(zip(state["keys"].tolist(), state["z"].tolist(), strict=True))


@kernel
def _disagreement(
    labels: Ints, scores: Floats, y: Ints, margin: float
) -> tuple[Ints, Floats, float]:
    """Return the labels and signs of the non-zeros of y − y′, and Σ (y − y′)⟨w, x⟩."""
    handicapped = scores.copy()
    for label in y:
        handicapped[place_of(label, labels)] -= margin
    y_prime = best(labels, handicapped, len(y))
    for rank, place in enumerate(y_prime):
        y_prime[rank] = labels[place]
    changed, signs = np.empty(2 * len(y), np.int32), np.empty(2 * len(y), np.float32)
    count, lead = 0, 0.0
    for sign, these, others in ((1.0, y, y_prime), (-1.0, y_prime, y)):
        for label in these:
            if not is_among(label, others):
                changed[count], signs[count] = label, sign
                lead += sign * scores[place_of(label, labels)]
                count += 1
    return changed[:count], signs[:count], lead


def _average_precision(candidates: Candidates, y: Ints) -> float:
    """Ties go to the lower label, as in a ranking."""
    ranking = candidates.labels[np.lexsort((candidates.labels, -candidates.scores))]
    ranks: list[int] = (np.flatnonzero(np.isin(ranking, y)) + 1).tolist()
    return sum(hits / rank for hits, rank in enumerate(ranks, 1)) / len(y)
