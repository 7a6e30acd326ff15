"""Passive-aggressive learning, the online form of a one-against-the-rest SVM."""

from typing import Any

import numpy as np

from learners.features.document import Document
from learners.numerics import Floats, Ints, Longs, kernel, scramble
from learners.rules.base import Example, Rule, squared_length, violators
from learners.settings import PassiveAggressiveSettings
from learners.state import State, with_room
from learners.store.weights import WeightStore

_POSITIVES, _KEPT_NEGATIVES = range(2)


class PassiveAggressiveRule(Rule):
    """PA, PA-I and PA-II (Crammer et al. 2006), with the two heuristics of Rikitoku (NTCIR-6).

    A label at distance ℓ from its margin moves toward it by τx, where τ is ℓ / ‖x‖² (PA),
    min(C, ℓ / ‖x‖²) (PA-I) or ℓ / (‖x‖² + 1 / 2C) (PA-II). Negative reduction skips a share of a
    label's negatives, but only while those kept outnumber its positives. Division sends each
    patent to one of k models and averages their scores. Both decide by a hash of the patent's key.
    """

    _saved = ("_counts",)

    def __init__(self, settings: PassiveAggressiveSettings) -> None:
        self._margins = settings.positive_margin, settings.negative_margin
        self._reduction = settings.negative_reduction
        c = np.array([settings.negative_c, settings.positive_c])
        self._caps = c if settings.variant == "pa1" else np.full(2, np.inf)
        self._softening = 0.5 / c if settings.variant == "pa2" else np.zeros(2)
        self._parts = [WeightStore(floor=0.025, longest=128) for _ in range(settings.division)]
        self._counts = np.zeros((2, 0), np.int64)

    @property
    def nbytes(self) -> int:
        return self._counts.nbytes + sum([part.nbytes for part in self._parts])

    def score(self, document: Document, scores: Floats) -> None:
        for part in self._parts:
            part.score(document, scores)
        if len(self._parts) > 1:
            scores /= len(self._parts)

    def update(self, example: Example, scores: Floats) -> None:
        document, part = example.document, self._parts[example.key % len(self._parts)]
        if len(self._parts) > 1:
            scores = np.zeros_like(scores)
            part.score(document, scores)
        if self._reduction:
            self._counts = with_room(self._counts, len(scores))
            scores = _reduced(scores, example.labels, self._counts, example.key, self._reduction)
        labels, steps = violators(scores, example.labels, *self._margins)
        _losses_to_steps(steps, document.values, self._caps, self._softening)
        part.add(document, labels, steps, len(scores))

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        shares = [part.contributions(document, label, label_count) for part in self._parts]
        return np.asarray(np.mean(shares, axis=0), np.float32)

    def shrink(self, target_bytes: int) -> None:
        for part in self._parts:
            part.shrink((target_bytes - self._counts.nbytes) // len(self._parts))

    def _values(self) -> State:
        return super()._values() | {f"part{i}": part for i, part in enumerate(self._parts)}


@kernel
def _losses_to_steps(losses: Floats, values: Floats, caps: Any, softening: Any) -> None:
    squares = max(squared_length(values), 1e-12)
    for j in range(len(losses)):
        side = int(losses[j] > 0)
        step = min(abs(losses[j]) / (squares + softening[side]), caps[side])
        losses[j] = step if side else -step


@kernel
def _reduced(scores: Floats, true: Ints, counts: Longs, key: int, share: float) -> Floats:
    """Return the scores with each dropped negative put where it violates nothing."""
    reduced, seed = scores.copy(), scramble(key)
    is_true = np.zeros(len(scores), np.bool_)
    for label in true:
        is_true[label] = True
    for label in range(len(scores)):
        draw = (scramble(seed + np.uint64(label)) >> np.uint64(11)) / 2.0**53
        if is_true[label]:
            counts[_POSITIVES, label] += 1
        elif draw < share and counts[_KEPT_NEGATIVES, label] > counts[_POSITIVES, label]:
            reduced[label] = -np.inf
        else:
            counts[_KEPT_NEGATIVES, label] += 1
    return reduced
