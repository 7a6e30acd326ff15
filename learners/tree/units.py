"""From ranked labels to the most likely unit, and from its score to a probability."""

from collections.abc import Iterable

import numpy as np

from learners.state import Stateful

_BINS = 25
_SEEN, _SURPLUS = range(2)
_PRIOR_CASES = 20
_KEPT = 0.999


def likeliest_unit(labels: Iterable[tuple[str, float]]) -> tuple[str | None, float]:
    """Take each label's unit and probability. A unit's score is the chance that any is right.

    >>> likeliest_unit([("Pumps", 0.625), ("Valves", 0.5), ("Valves", 0.5)])
    ('Valves', 0.75)
    """
    missed: dict[str, float] = {}
    for unit, probability in labels:
        missed[unit] = missed.get(unit, 1) * (1 - probability)
    best = min(missed, key=missed.__getitem__, default=None)
    return best, 0.0 if best is None else 1 - missed[best]


class UnitCalibration(Stateful):
    """Labels are not independent, so a score is moved by the recent error of scores like it."""

    _saved = ("_tallies",)

    def __init__(self) -> None:
        self._tallies = np.zeros((_BINS, 2))

    def probability(self, score: float) -> float:
        seen, surplus = self._tallies[_bin(score)].tolist()
        return float(min(max(score + surplus / (seen + _PRIOR_CASES), 0), 1))

    def learn(self, score: float, right: bool) -> None:
        tally = self._tallies[_bin(score)]
        tally[_SEEN] = tally[_SEEN] * _KEPT + 1
        tally[_SURPLUS] = tally[_SURPLUS] * _KEPT + right - score


def _bin(score: float) -> int:
    """The bins are narrower toward 1, where most scores are."""
    return min(int(float(np.sqrt(1 - score)) * _BINS), _BINS - 1)
