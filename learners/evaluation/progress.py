"""How many of the unlabelled patents have a property, from a model's guesses and a random sample.

This is model-assisted estimation with a logistic model (Lehtonen and Veijanen 1998). The model's
log-odds are shifted until they fit the sample, and its probabilities are then added up. The range
holds every shift that a score test accepts. With equal guesses that is Wilson's interval, so it
stays honest for a sample with no case at all, and with no sample it is everything.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

_Z = 1.645
"""For a two-sided range of 90%."""
_HEDGE, _DOUBT = 0.05, 5.0
"""A share of each guess is replaced by the mean, as a model may be blind to some cases. It is
larger by a half where the sample has just this many patents to show that it is not."""
_PRIOR_VARIANCE = 2.0
"""Of the shift. It steadies the estimate, and has no part in the range."""

# Guesses are counted in bins, so that a label costs the same however many patents wait.
_BIN, _WIDEST = 0.1, 10
_LOG_ODDS = np.arange(-_WIDEST / _BIN, _WIDEST / _BIN + 1) * _BIN
_SHIFTS = np.arange(-500, 501) * 0.04
_CHANCE = 1 / (1 + np.exp(-np.add.outer(_SHIFTS, _LOG_ODDS)))
_VARIANCE = _CHANCE * (1 - _CHANCE)


class Sample(NamedTuple):
    """Patents that were drawn at random from the unlabelled ones."""

    guesses: Doubles
    """The model's probabilities before it knew their labels."""
    outcomes: NDArray[np.bool_]
    weights: Doubles
    """Higher for those whose model was more like today's."""


class Range(NamedTuple):
    estimate: float
    low: float
    high: float


def count_among(guesses: Doubles, sample: Sample) -> Range:
    """Estimate how many of the patents with these probabilities have the property.

    >>> sample = Sample(np.full(100, 0.5), np.arange(100) < 20, np.ones(100))
    >>> [round(each / 10_000, 2) for each in count_among(np.full(10_000, 0.5), sample)]
    [0.2, 0.15, 0.27]
    """
    if not len(guesses):
        return Range(0, 0, 0)
    mean, (_, outcomes, weights) = float(guesses.mean()), sample
    # Scaled so that their sum is the sample's effective size.
    weights = weights * weights.sum() / max(weights @ weights, 1e-12)
    hedge = min(1, _HEDGE + _DOUBT / (_DOUBT + weights.sum()))
    waiting = np.bincount(_bins(guesses, mean, hedge), minlength=len(_LOG_ODDS))
    totals, bins = _CHANCE @ waiting, _bins(sample.guesses, mean, hedge)
    scores = weights @ outcomes - _CHANCE @ np.bincount(bins, weights, len(_LOG_ODDS))
    variances = _VARIANCE @ np.bincount(bins, weights**2, len(_LOG_ODDS))

    best = np.abs(scores - _SHIFTS / _PRIOR_VARIANCE).argmin()
    # An overconfident model errs more than its own probabilities allow.
    observed = weights**2 @ (outcomes - _CHANCE[best, bins]) ** 2
    dispersion = max(1, observed / max(variances[best], 1))
    is_accepted = scores**2 <= _Z**2 * dispersion * variances + 1e-12
    is_accepted[best] = True
    least, most = np.flatnonzero(is_accepted)[[0, -1]]

    # Even with the right probabilities, the count is left to chance.
    estimate, chance = totals[best], _Z * np.sqrt(_VARIANCE[[least, most]] @ waiting)
    below, above = np.hypot(totals[[least, most]] - estimate, chance)
    return Range(
        float(estimate), float(max(0, estimate - below)), float(min(len(guesses), estimate + above))
    )


def _bins(guesses: Doubles, mean: float, hedge: float) -> NDArray[np.intp]:
    hedged = np.clip(guesses + hedge * (mean - guesses), 1e-4, 1 - 1e-4)
    return np.rint((np.log(hedged / (1 - hedged)) + _WIDEST) / _BIN).astype(np.intp)
