import numpy as np
import pytest

from learners.rankings import best_labels


@pytest.mark.parametrize("length", [0, 1, 31, 32, 33, 100, 128, 607, 2047, 2048, 2049, 9000])
def test_the_best_labels_are_those_of_a_stable_sort(length):
    rng = np.random.default_rng(length)
    spread, tied = rng.normal(size=length), rng.integers(-2, 3, length)
    sparse = np.where(rng.random(length) < 0.02, spread, 0)
    for scores in (spread, tied, sparse, np.sort(spread), np.where(tied > 0, -np.inf, spread)):
        scores = scores.astype(np.float32)
        for count in (0, 1, 4, 5, 10, 21, 22, 64, 100, 101, 256):
            assert np.array_equal(
                best_labels(scores, count), np.argsort(-scores, kind="stable")[:count]
            )
