"""The ranges hold the truth nine times in ten, whatever the model's guesses are worth."""

import numpy as np
import pytest

from learners.evaluation.progress import Sample, count_among

WAITING, RUNS = 2000, 150


def logistic(x):
    return 1 / (1 + np.exp(-x))


MODELS = {
    "calibrated": lambda odds, chance: odds,
    "overconfident": lambda odds, chance: 2.5 * odds,
    "timid": lambda odds, chance: odds / 3,
    "too low": lambda odds, chance: odds - 2,
    "blind to a third": lambda odds, chance: np.where(chance.random(len(odds)) < 1 / 3, -9, odds),
    "useless": lambda odds, chance: chance.permutation(odds),
}


def simulated(model, centre, draws):
    """Return the share of runs whose range held the truth, and the ranges' mean width."""
    chance, held, widths = np.random.default_rng(0), [], []
    for _ in range(RUNS):
        odds = chance.normal(centre, 3, WAITING + draws)
        truth, guesses = chance.random(len(odds)) < logistic(odds), logistic(model(odds, chance))
        sample = Sample(guesses[:draws], truth[:draws], np.arange(1.0, draws + 1))
        _, low, high = count_among(guesses[draws:], sample)
        held.append(low <= truth[draws:].sum() <= high)
        widths.append(high - low)
    return np.mean(held), np.mean(widths)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("centre", "draws"), [(3, 90), (-5, 90), (0, 10)])
def test_the_range_holds_the_truth(model, centre, draws):
    # Three standard errors below 0.9, with this many runs.
    assert simulated(MODELS[model], centre, draws)[0] >= 0.82


def test_good_guesses_narrow_the_range():
    good, useless = (simulated(MODELS[name], 0, 90)[1] for name in ("calibrated", "useless"))
    assert good < 0.7 * useless


def test_with_no_sample_the_range_is_everything():
    nothing = Sample(np.zeros(0), np.zeros(0, bool), np.zeros(0))
    assert count_among(np.full(1000, 0.9), nothing) == pytest.approx((900, 0, 1000), abs=1)
    assert count_among(np.zeros(1000), nothing) == pytest.approx((0, 0, 1000), abs=1)


def test_a_sample_with_no_case_still_allows_some():
    sample = Sample(np.zeros(100), np.zeros(100, bool), np.ones(100))
    _, low, high = count_among(np.zeros(1000), sample)
    assert low == 0 and 20 < high < 40
