"""Estimate what holds for the unlabelled patents, from a model's guesses and random draws.

This is the difference estimator of survey sampling, known in machine learning as
prediction-powered inference: the model's mean guess over all patents, plus its mean error on the
draws. Each draw is set against the model and the unlabelled patents of its own moment, so neither
a poor model nor the order of the other labels biases it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]

_Z = 1.645
"""For a two-sided range of 90%."""
_HEDGE, _DOUBT = 0.05, 5.0
"""A share of each guess is replaced by the mean, as a model may be blind to some cases. It is
larger by a half where there are just this many draws to show that it is not."""
_LEARNING_RATES = np.array([0.35, 0.25, 0.45])
"""A model's errors fall with this power of its labels: as a rule, at least and at most."""

# Guesses are counted in bins of log-odds, so that every shift of them is tried in one product.
_BIN, _WIDEST, _UNSHIFTED = 0.1, 10, 500
_LOG_ODDS = np.arange(-_WIDEST / _BIN, _WIDEST / _BIN + 1) * _BIN
_CHANCE = 1 / (1 + np.exp(-np.add.outer(np.linspace(-20, 20, 2 * _UNSHIFTED + 1), _LOG_ODDS)))


class Draws(NamedTuple):
    """Patents that were drawn at random from the unlabelled ones, each at its own moment."""

    outcomes: NDArray[np.bool_]
    guesses: Doubles
    """The model's probability of the outcome."""
    means: Doubles
    """Its mean probability over all the unlabelled patents."""
    unlabelled: Doubles
    learned: Doubles
    """How many labels the model had."""

    def mean(self, values: Doubles) -> Doubles:
        """A later draw counts for more, as its model is more like today's."""
        return np.asarray(np.average(values, axis=-1, weights=self.weights))

    @property
    def weights(self) -> Doubles:
        return np.sqrt(self.learned + 1)


class Range(NamedTuple):
    estimate: float
    low: float
    high: float


def share_with_label(draws: Draws, found_since: Doubles, unlabelled: int, guess: float) -> Range:
    """Estimate the share of today's unlabelled patents that have a label.

    `found_since` counts those that were confirmed with it after each draw, and `guess` is
    today's model's mean probability.
    """
    if not len(draws.outcomes):
        return Range(guess, 0, 1)
    then = _rate(draws) - draws.mean(found_since / draws.unlabelled)
    left = draws.mean(unlabelled / draws.unlabelled)
    return _blended(then / left, guess, 0.01 + 0.3 * guess * (1 - guess))


def accuracy(draws: Draws, learned: int, unlabelled: int, guess: float) -> Range:
    """Estimate how often today's model is right on today's unlabelled patents."""
    if not len(draws.outcomes):
        return Range(guess, 0, 1)
    then = _rate(draws)
    progress = np.maximum(1, (learned + 1) / (draws.learned + 1))
    estimate, low, high = 1 - (1 - then) / draws.mean(progress ** _LEARNING_RATES[:, None])
    # Those that were labelled since may have been the model's best cases, or its worst.
    left = draws.mean(unlabelled / draws.unlabelled)
    low, high = 1 - (1 - low) / left, max(high, then[2] / left)
    return _blended(np.array([estimate, low, high]), guess, 0.08)


def _rate(draws: Draws) -> Doubles:
    """Return the estimate and the range of the outcome's rate, averaged over the draws' moments.

    The range holds each shift of the guesses' log-odds that a score test accepts. With equal
    guesses that is Wilson's interval, which stays honest where no draw has the outcome.
    """
    outcomes, guesses, means, *_ = draws
    weights = draws.weights / draws.weights.sum()
    hedge = min(1, _HEDGE + _DOUBT / (_DOUBT + 1 / (weights @ weights)))
    guesses = guesses + hedge * (means - guesses)
    bounded = np.clip(guesses, 1e-4, 1 - 1e-4)
    bins = np.rint((np.log(bounded / (1 - bounded)) + _WIDEST) / _BIN).astype(np.intp)
    rates = _CHANCE @ np.bincount(bins, weights, len(_LOG_ODDS))
    variances = _CHANCE * (1 - _CHANCE) @ np.bincount(bins, weights**2, len(_LOG_ODDS))
    misses = (rates - weights @ outcomes) ** 2
    best = misses.argmin()
    # An overconfident model errs more than its own probabilities allow.
    observed = weights**2 @ (outcomes - _CHANCE[best, bins]) ** 2
    dispersion = max(1, observed / max(variances[best], weights.max() ** 2))
    accepted = np.flatnonzero(misses <= np.maximum(_Z**2 * dispersion * variances, misses[best]))
    at = [best, accepted[0], accepted[-1]]
    # By this much the draws were an easier or a harder lot than all the patents.
    luck = weights @ (guesses - means)
    return np.asarray(rates[at] - luck * np.minimum(1, variances[at] / variances[_UNSHIFTED]))


def _blended(found: Doubles, guess: float, usual_error: float) -> Range:
    """Move the estimate towards today's model's own, by their variances. The range stays."""
    estimate, low, high = found
    variance = ((high - low) / (2 * _Z)) ** 2
    estimate += (guess - estimate) * variance / (variance + usual_error**2)
    low, high = np.clip(sorted([low, high]), 0, 1).tolist()
    return Range(min(max(float(estimate), low), high), low, high)
