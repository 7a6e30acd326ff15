"""The multi-topic classifier."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from learners.numerics import Floats, Ints, kernel
from learners.rankings import best_labels
from learners.rules.base import Example, Rule, is_among, squared_length
from learners.settings import MTCSettings
from learners.state import State
from learners.store.weights import WeightStore

_BYTES_PER_Z = 110


class MTCRule(Rule):
    """MTC (Rikitoku, NTCIR-6): one update for the whole label set, by Hildreth's method.

    With y′ the top |y| labels, w += c (y − y′) x and c = (wanted − Σ (y − y′)⟨w, x⟩) / ‖y − y′‖²‖x‖².
    As published, `wanted` is 1 − average precision, and c ≥ z: each patent's z starts at 0 and
    falls by every c, so a later pass can take back what the patent added. The handicapped variant
    finds y′ with the true labels lowered by a margin, wants that margin per swapped pair, and caps c.
    """

    def __init__(self, settings: MTCSettings) -> None:
        self._published = settings.variant == "published"
        self._margin = 0.0 if self._published else settings.margin
        self._max_step = settings.max_step
        self._weights = WeightStore(floor=1e-4 if self._published else 0.025, longest=128)
        self._z: dict[int, float] = {}

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes + _BYTES_PER_Z * len(self._z)

    def update(self, example: Example, scores: Floats) -> None:
        document, true = example.document, example.labels
        handicapped = _lowered(scores, true, self._margin)
        labels, signs, lead = _disagreement(scores, true, best_labels(handicapped, len(true)))
        if not len(labels):
            return
        scale = len(labels) * max(squared_length(document.values), 1e-12)
        if self._published:
            z = self._z.pop(example.key, 0.0)
            step = max(z, (1 - _average_precision(scores, true) - lead) / scale)
            if z != step:
                self._z[example.key] = z - step
        else:
            step = min(max((self._margin * len(labels) / 2 - lead) / scale, 0.0), self._max_step)
        signs *= step
        self._weights.add(document, labels, signs, len(scores))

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
def _lowered(scores: Floats, true: Ints, margin: float) -> Floats:
    lowered = scores.copy()
    for label in true:
        lowered[label] -= margin
    return lowered


@kernel
def _disagreement(scores: Floats, true: Ints, estimate: Ints) -> tuple[Ints, Floats, float]:
    """Return the non-zeros of y − y′, and its dot product with the scores."""
    labels, signs = np.empty(2 * len(true), np.int32), np.empty(2 * len(true), np.float32)
    count, lead = 0, 0.0
    for sign, these, others in ((1.0, true, estimate), (-1.0, estimate, true)):
        for label in these:
            if not is_among(label, others):
                labels[count], signs[count] = label, sign
                lead += sign * scores[label]
                count += 1
    return labels[:count], signs[:count], lead


@kernel
def _average_precision(scores: Floats, true: Ints) -> float:
    """Ties go to the earlier label, as in a ranking."""
    total = 0.0
    for label in true:
        rank = hits = 0
        for other in range(len(scores)):
            rank += (
                scores[other] >= scores[label] if other <= label else scores[other] > scores[label]
            )
        for other in true:
            hits += (
                scores[other] >= scores[label] if other <= label else scores[other] > scores[label]
            )
        total += hits / rank
    return total / len(true)
