"""The multi-topic classifier."""

from collections.abc import Mapping
from itertools import islice
from typing import Any, Literal

import numpy as np
from pydantic import Field

from learners.arrays import Doubles, Floats, Ints, Longs
from learners.kernels.batch import Batch, Scores, list_at, terms_at
from learners.kernels.candidates import best, is_among, place_of
from learners.kernels.cells import WRITTEN, Arrays, Progress, add, store_at
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32, squared_length
from learners.kernels.products import dot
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
    rehearses = True
    settings_type = MTCSettings
    blend_weight = 0.5
    settings: MTCSettings

    def __init__(self, settings: MTCSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        self._published = settings.variant == "published"
        self._weights = WeightStore(floor=1e-4 if self._published else 0.025, longest=128)
        self._z: dict[int, float] = {}

    def _run(self, batch: Batch, out: Scores) -> None:
        if not self._published:
            own = self.settings
            self._weights.run(_handicapped, batch, out, own.margin, own.max_step)
            return
        keys, patents = np.unique(batch.steps["key"], return_inverse=True)
        z = np.array([self._z.get(key, 0.0) for key in keys.tolist()])
        z_after = np.full(len(patents), np.nan)
        self._weights.run(_published, batch, out, patents, z, z_after)
        for at in np.flatnonzero(~np.isnan(z_after)):
            key = int(keys[patents[at]])
            self._z.pop(key, None)
            if z_after[at]:
                self._z[key] = float(z_after[at])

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
def _handicapped(
    arrays: Arrays, batch: Batch, first: int, out: Scores, margin: float, max_step: float
) -> Progress:
    for at in range(first, len(batch.steps)):
        store, x = store_at(arrays, batch.steps[at]), terms_at(batch.texts, at)
        y = list_at(batch.true, at)
        labels, scores = dot(store, x, y, out, at)
        changed, signs, lead = _disagreement(labels, scores, y, margin)
        if len(changed):
            norm = max(len(changed) * squared_length(x[1]), 1e-12)
            c = min(max((margin * len(changed) / 2 - lead) / norm, 0.0), max_step)
            signs *= f32(c)
            shortage = add(store, x, changed, signs)
            if shortage != WRITTEN:
                return at, shortage
    return len(batch.steps), WRITTEN


@kernel
def _published(
    arrays: Arrays,
    batch: Batch,
    first: int,
    out: Scores,
    patents: Longs,
    z: Doubles,
    after: Doubles,
) -> Progress:
    """`patents` has each step's place in z. A step that changes its z notes that in `after`."""
    for at in range(first, len(batch.steps)):
        store, x = store_at(arrays, batch.steps[at]), terms_at(batch.texts, at)
        y = list_at(batch.true, at)
        labels, scores = dot(store, x, y, out, at)
        changed, signs, lead = _disagreement(labels, scores, y, 0.0)
        if len(changed):
            norm = max(len(changed) * squared_length(x[1]), 1e-12)
            c = max(z[patents[at]], (1 - _average_precision(labels, scores, y) - lead) / norm)
            signs *= f32(c)
            shortage = add(store, x, changed, signs)
            if shortage != WRITTEN:
                return at, shortage
            after[at] = z[patents[at]] = z[patents[at]] - c
    return len(batch.steps), WRITTEN


@kernel
def _disagreement(
    labels: Ints, scores: Floats, y: Ints, margin: float
) -> tuple[Ints, Floats, float]:
    """Return the labels and signs of the non-zeros of y − y′, and Σ (y − y′)⟨w, x⟩."""
    if not len(y):
        return y, scores[:0], 0.0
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


@kernel
def _average_precision(labels: Ints, scores: Floats, y: Ints) -> float:
    """Ties go to the lower label, as in a ranking."""
    total = 0.0
    for label in y:
        own, rank, hits = scores[place_of(label, labels)], 0, 0
        for at, other in enumerate(labels):
            if scores[at] > own or (scores[at] == own and other <= label):
                rank, hits = rank + 1, hits + is_among(other, y)
        total += hits / rank
    return total / len(y)
