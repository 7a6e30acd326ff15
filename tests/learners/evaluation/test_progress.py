"""The ranges hold the truth nine times in ten, whatever the model and the order of the labels."""

import numpy as np
import pytest

from learners.evaluation.progress import Draws, accuracy, share_with_label

PATENTS, RUNS, ROUNDS = 1500, 100, 10
# Three standard errors below 0.9, with this many runs.
HELD = 0.81


def logistic(x):
    return 1 / (1 + np.exp(-x))


MODELS = {
    "calibrated": lambda odds, chance: odds,
    "overconfident": lambda odds, chance: 2.5 * odds,
    "drifting": lambda odds, chance: odds + chance.normal(-1, 2),
    "blind to a third": lambda odds, chance: np.where(np.arange(len(odds)) % 3, odds, -9),
    "useless": lambda odds, chance: chance.permutation(odds),
}


def simulated(model, centre, draws):
    """Each round labels some draws and the 20 likeliest. Return the coverages, and a width."""
    chance, held, widths = np.random.default_rng(0), [], []
    for _ in range(RUNS):
        odds = chance.normal(centre, 3, PATENTS)
        truth, rows, found = chance.random(PATENTS) < logistic(odds), [], []
        for _ in range(ROUNDS):
            guesses = logistic(model(odds, chance))
            drawn = chance.choice(len(odds), draws, replace=False)
            rows += [(truth[at], guesses[at], guesses.mean(), len(odds), 1000) for at in drawn]
            found += [truth.sum()] * draws
            left = np.setdiff1d(np.arange(len(odds)), [*drawn, *guesses.argsort()[-20:]])
            odds, truth = odds[left], truth[left]
        sample, guess = Draws(*map(np.array, zip(*rows, strict=True))), guesses[left].mean()
        share = share_with_label(sample, np.array(found) - truth.sum(), len(odds), guess)
        ranges = share, accuracy(sample, 1000, len(odds), guess)
        held.append([each.low <= truth.mean() <= each.high for each in ranges])
        widths.append(share.high - share.low)
    return np.mean(held, axis=0), np.mean(widths)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("centre", "draws"), [(3, 8), (-4, 8), (0, 1)])
def test_the_ranges_hold_the_truth(model, centre, draws):
    assert min(simulated(MODELS[model], centre, draws)[0]) >= HELD


def test_good_guesses_narrow_the_range():
    good, useless = (simulated(MODELS[name], 0, 8)[1] for name in ("calibrated", "useless"))
    assert good < 0.75 * useless


def alike(outcomes, guess, learned=100):
    count = len(outcomes)
    return Draws(np.array(outcomes), *(np.full(count, e) for e in (guess, guess, 1000.0, learned)))


def test_with_no_draw_the_range_is_everything():
    assert accuracy(alike([], 0.9), 300, 1000, 0.9) == (0.9, 0, 1)
    assert share_with_label(alike([], 0.1), np.zeros(0), 1000, 0.1) == (0.1, 0, 1)


@pytest.mark.parametrize(("cases", "wilson"), [(20, (0.143, 0.273)), (0, (0, 0.026))])
def test_with_equal_guesses_it_is_wilsons_interval(cases, wilson):
    found = share_with_label(alike(np.arange(100) < cases, 0.3), np.zeros(100), 1000, 0.3)
    assert (found.low, found.high) == pytest.approx(wilson, abs=0.006)


def test_a_model_that_has_learned_since_is_taken_to_be_better():
    draws = alike(np.arange(100) < 80, 0.8)
    then, now = (accuracy(draws, learned, 1000, 0.8) for learned in (100, 400))
    assert all(a < b for a, b in zip(then, now, strict=True))
