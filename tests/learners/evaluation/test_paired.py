import numpy as np
from pytest import approx

from learners.evaluation.paired import paired_difference


def test_by_hand():
    # The gaps 0.1, 0.2 and 0.3 have a standard deviation of 0.1.
    found = paired_difference(np.array([0.2, 0.7, 1.0]), np.array([0.1, 0.5, 0.7]))
    assert found == approx((0.2, 1.96 * 0.1 / 3**0.5, 3))


def test_the_interval_holds_the_true_gap_95_times_in_100():
    rng, held = np.random.default_rng(0), []
    for _ in range(1000):
        other = rng.random(200)
        found = paired_difference(other + rng.normal(0.02, 0.1, 200), other)
        held.append(abs(found.mean - 0.02) <= found.margin)
    assert np.mean(held) == approx(0.95, abs=0.02)
