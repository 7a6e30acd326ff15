"""Passive-aggressive learning, the online form of a one-against-the-rest SVM."""

import numpy as np

from learners.features.document import Document
from learners.numerics import Doubles, Flags, Floats, Ids, Ints, Longs, kernel, scramble
from learners.rules.base import Example, Rule, is_among, squared_length, violators
from learners.settings import PassiveAggressiveSettings
from learners.state import State, with_room
from learners.store.cells import Shortage, add, sweep
from learners.store.weights import WeightStore

_POSITIVES, _KEPT_NEGATIVES = range(2)
_MARGIN, _CAP, _SOFTENING = range(3)
"""The rows of the limits, which have a column for false labels and one for true."""
_NONE_DROPPED = np.zeros(0, bool)


class PassiveAggressiveRule(Rule):
    """PA, PA-I and PA-II (Crammer et al. 2006), with the two heuristics of Rikitoku (NTCIR-6).

    A label at distance ℓ from its margin moves toward it by τx, where τ is ℓ / ‖x‖² (PA),
    min(C, ℓ / ‖x‖²) (PA-I) or ℓ / (‖x‖² + 1 / 2C) (PA-II). Negative reduction skips a share of a
    label's negatives, but only while those kept outnumber its positives. Division sends each
    patent to one of k models and averages their scores. Both decide by a hash of the patent's key.
    """

    _saved = ("_counts",)

    def __init__(self, settings: PassiveAggressiveSettings) -> None:
        self._reduction = settings.negative_reduction
        c = np.array([settings.negative_c, settings.positive_c])
        margins = settings.negative_margin, settings.positive_margin
        caps = c if settings.variant == "pa1" else np.full(2, np.inf)
        softening = 0.5 / c if settings.variant == "pa2" else np.zeros(2)
        self._limits = np.array([margins, caps, softening])
        self._parts = [WeightStore(floor=0.025, longest=128) for _ in range(settings.division)]
        self._counts = np.zeros((2, 0), np.int64)

    @property
    def nbytes(self) -> int:
        return self._counts.nbytes + sum([part.nbytes for part in self._parts])

    def score(self, document: Document, scores: Floats) -> None:
        self._parts[0].score(document, scores)
        for part in self._parts[1:]:
            own = np.empty_like(scores)
            part.score(document, own)
            scores += own
        if len(self._parts) > 1:
            scores /= len(self._parts)

    def learn(self, example: Example, scores: Floats) -> None:
        document, true, key, _ = example
        if len(self._parts) > 1:
            self.score(document, scores)
            scores = np.empty_like(scores)
        dropped = _NONE_DROPPED
        if self._reduction:
            self._counts = with_room(self._counts, len(scores))
            dropped = _dropped(len(scores), true, self._counts, key, self._reduction)
        part = self._parts[key % len(self._parts)]
        part.change(_learn, len(scores), *document[:3], true, scores, dropped, self._limits)

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        shares = [part.contributions(document, label, label_count) for part in self._parts]
        return np.asarray(np.mean(shares, axis=0), np.float32)

    def shrink(self, target_bytes: int) -> None:
        for part in self._parts:
            part.shrink((target_bytes - self._counts.nbytes) // len(self._parts))

    def _values(self) -> State:
        return super()._values() | {f"part{i}": part for i, part in enumerate(self._parts)}


@kernel
def _learn(
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    established: Flags,
    true: Ints,
    scores: Floats,
    dropped: Flags,
    limits: Doubles,
) -> Shortage:
    slots = sweep(table, pool, ids, values, scores)
    if len(dropped):
        scores = scores.copy()
        for label in range(len(dropped)):
            scores[label] = -np.inf if dropped[label] else scores[label]
    labels, steps = violators(scores, true, limits[_MARGIN, 1], limits[_MARGIN, 0])
    squares = max(squared_length(values), 1e-12)
    for j in range(len(steps)):
        side = int(steps[j] > 0)
        step = min(abs(steps[j]) / (squares + limits[_SOFTENING, side]), limits[_CAP, side])
        steps[j] = step if side else -step
    return add(table, pool, ids, values, established, slots, labels, steps, len(scores))


@kernel
def _dropped(label_count: int, true: Ints, counts: Longs, key: int, share: float) -> Flags:
    dropped, seed = np.zeros(label_count, np.bool_), scramble(key)
    for label in range(label_count):
        draw = (scramble(seed + np.uint64(label)) >> np.uint64(11)) / 2.0**53
        if is_among(label, true):
            counts[_POSITIVES, label] += 1
        elif draw < share and counts[_KEPT_NEGATIVES, label] > counts[_POSITIVES, label]:
            dropped[label] = True
        else:
            counts[_KEPT_NEGATIVES, label] += 1
    return dropped
