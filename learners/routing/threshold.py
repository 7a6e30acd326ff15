"""The lowest probability from which answers meet a target precision, by their confirmed labels."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.kernels.compiling import kernel
from learners.state import Stateful

Tallies = NDArray[np.float64]

BINS = 64
_BINS_PER_NAT = 10
"""Bins are even in the logarithm of the stated error, 1 - p; the last starts at p = 0.998."""
_ARRIVED, _LABELLED, _RIGHT, _MAIN = range(4)
_MEMORY_PATENTS, _MEMORY_LABELS, _FADE_EVERY = 2000, 5000, 100
_Z, _Z_AFTER_A_CHANGE = 1.645, 2.576
"""One-sided 95% and 99.5%. A stream that has just changed may well go on changing."""
_NEAR, _FEWEST_NEAR, _BOLDEST, _MARGIN = 4.0, 50, 4.0, 0.6
_MISS_RATIO, _MISS_ALARM = 3.0, 8.0
_IN_USE = 50


class Target(NamedTuple):
    precision: float
    main: bool = False
    """Whether only the main label counts as right."""


class Verdict(NamedTuple):
    right: bool
    main: bool


class Estimate(NamedTuple):
    threshold: float
    precision: float | None
    """Of the answers from the threshold up; None if none of them has a label yet."""


@lru_cache(2**14)
def bin_of(probability: float) -> int:
    return min(int(-_BINS_PER_NAT * math.log(1.00001 - probability)), BINS - 1)


class Threshold(Stateful):
    """Fading histograms of one kind of answer: how many came, and how the labelled ones fared.

    Whether a patent gets a label depends on its probability and on chance alone. So each bin's
    precision is unbiased, and so is their mean by arrivals, however few confident ones are seen.
    """

    _saved = ("_tallies", "_arrivals", "_labels", "_since", "_misses", "_used")

    def __init__(self) -> None:
        self._tallies = np.zeros((BINS, 4))
        self._arrivals = 0
        self._labels = 0
        self._since = 0
        """The position of the first patent that counts; 0 until the stream changes."""
        self._misses = 0.0
        self._used = 0

    @property
    def was_in_use(self) -> bool:
        return self._used >= _IN_USE

    @property
    def is_young(self) -> bool:
        """Whether the evidence is that of a recent change."""
        return self._since > 0 and self._labels < _MEMORY_LABELS

    def lowest_bin(self, target: Target) -> int:
        """Return `BINS` if no probability is high enough."""
        return self._cut(target)[0]

    def estimate(self, target: Target) -> Estimate | None:
        cut, precision = self._cut(target)
        threshold = 1 - math.exp(-cut / _BINS_PER_NAT)
        return Estimate(threshold, precision if precision >= 0 else None) if cut < BINS else None

    def note_answer(self, probability: float, unchecked: bool) -> None:
        self._tallies[bin_of(probability), _ARRIVED] += 1
        self._used += unchecked
        self._arrivals += 1
        if self._arrivals % _FADE_EVERY == 0:
            self._tallies[:, _ARRIVED] *= 1 - _FADE_EVERY / _MEMORY_PATENTS

    def note_verdict(
        self, position: int, probability: float, old: Verdict | None, new: Verdict | None
    ) -> None:
        """Note that an answer's label has come, changed or gone."""
        if position < self._since:
            return
        row = self._tallies[bin_of(probability)]
        if old:
            # It has faded by an unknown amount, so keep the counts possible.
            row[_LABELLED:] -= (1, *old)
            row[_LABELLED:] = row[_LABELLED:].clip(0, max(row[_LABELLED], 0))
        if new:
            row[_LABELLED] += 1
            row[_RIGHT] += new.right
            row[_MAIN] += new.main
        if new and not old:
            self._labels += 1
            if self._labels % _FADE_EVERY == 0:
                self._tallies[:, _LABELLED:] *= 1 - _FADE_EVERY / _MEMORY_LABELS

    def shows_a_miss(self, position: int, verdict: Verdict, target: Target) -> bool:
        """Take the label of an unchecked answer: Page's test for thrice the allowed errors."""
        if position < self._since:
            return False
        allowed = max(1 - target.precision, 1e-4)
        feared = min(_MISS_RATIO * allowed, (1 + allowed) / 2)
        right = verdict.main if target.main else verdict.right
        odds = (1 - feared) / (1 - allowed) if right else feared / allowed
        self._misses = max(self._misses + math.log(odds), 0)
        return self._misses > _MISS_ALARM

    def restart(self, position: int) -> None:
        """Forget all labels, and count only the patents from this position on."""
        self._tallies[:, _LABELLED:] = 0
        self._labels, self._misses, self._since = 0, 0.0, max(position, self._since)

    def _cut(self, target: Target) -> tuple[int, float]:
        z = _Z_AFTER_A_CHANGE if self.is_young else _Z
        return _lowest_bin(self._tallies, _MAIN if target.main else _RIGHT, target.precision, z)


_STATED_ERROR = np.exp(-(np.arange(BINS) + 0.5) / _BINS_PER_NAT)


@kernel
def _most_errors_per_stated(tallies: Tallies, right: int, allowed: float, z: float) -> float:
    """An upper bound on the ratio of real to stated errors, among answers near the target."""
    labelled = real = stated = 0.0
    for at in range(BINS):
        if _STATED_ERROR[at] <= _NEAR * allowed:
            labelled += tallies[at, _LABELLED]
            real += tallies[at, _LABELLED] - tallies[at, right]
            stated += tallies[at, _LABELLED] * _STATED_ERROR[at]
    real = max(real, 0.0)
    most = real + z * z / 2 + z * math.sqrt(real + z * z / 4)
    # Probabilities that are far too bold say nothing about those above them.
    return most / stated if labelled >= _FEWEST_NEAR and most < _BOLDEST * stated else math.inf


@kernel
def _lowest_bin(tallies: Tallies, right: int, target: float, z: float) -> tuple[int, float]:
    """Return the lowest cut that passes either test, and the precision over it, or -1.

    Its own labels prove a cut when Wilson's lower bound beats the target. Where they are too few,
    the labels near it vouch for answers whose errors are bounded well under those allowed.
    """
    ratio = _most_errors_per_stated(tallies, right, 1 - target, z)
    arrived = correct = squares = error = 0.0
    cut, precision, found = BINS, -1.0, -1.0
    for at in range(BINS - 1, -1, -1):
        weight, labelled = tallies[at, _ARRIVED], tallies[at, _LABELLED]
        seen = weight > 1e-9 and labelled > 1e-9
        if seen:
            arrived += weight
            correct += weight * tallies[at, right] / labelled
            squares += weight * weight / max(labelled, 1.0)
            precision = correct / arrived
            error = z * math.sqrt(target * (1 - target) * squares) / arrived
        proved = seen and precision > target + error
        refuted = arrived > 0 and precision < target - error
        if proved or (not refuted and ratio * _STATED_ERROR[at] <= _MARGIN * (1 - target)):
            cut, found = at, precision
    return cut, found
