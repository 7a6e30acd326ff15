import numpy as np
import pytest

from learners.kernels.candidates import best, largest


@pytest.mark.parametrize("length", [0, 1, 31, 32, 33, 100, 128, 607, 2047, 2048, 2049, 9000])
def test_the_best_labels_are_those_of_a_stable_sort(length):
    rng = np.random.default_rng(length)
    spread, tied = rng.normal(size=length), rng.integers(-2, 3, length)
    sparse = np.where(rng.random(length) < 0.02, spread, 0)
    for scores in (spread, tied, sparse, np.sort(spread), np.where(tied > 0, -np.inf, spread)):
        scores = scores.astype(np.float32)
        for count in (0, 1, 4, 5, 10, 21, 22, 64, 100, 101, 256):
            assert np.array_equal(
                largest(scores, count), np.argsort(-scores, kind="stable")[:count]
            )


def ints(*values):
    return np.array(values, np.int32)


def test_ties_go_to_the_lower_label_wherever_it_stands():
    scores = np.array([1, 2, 1, 1], np.float32)
    assert best(ints(250_000, 9, 70, 3), scores, 3).tolist() == [1, 3, 2]
