import numpy as np
import pytest

from learners.kernels.numerics import log_ratio


def test_the_logarithm_of_a_ratio_is_as_good_as_float32():
    pairs = np.exp(np.random.default_rng(0).uniform(-30, 30, (2000, 2))).astype(np.float32)
    pairs[:1000, 1] = pairs[:1000, 0] * np.linspace(0.25, 4, 1000)
    for above, below in pairs:
        expected = np.log(float(above) / float(below))
        assert log_ratio(above, below) == pytest.approx(expected, rel=1e-6, abs=1e-7)
