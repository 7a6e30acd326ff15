"""Compare two learners on the same patents."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_Z_95 = 1.96


class Difference(NamedTuple):
    """A mean difference and the half-width of its 95% confidence interval."""

    mean: float
    margin: float
    cases: int


def paired_difference(one: NDArray[np.floating], other: NDArray[np.floating]) -> Difference:
    """Return `one - other` by the normal approximation; it needs two cases or more.

    >>> paired_difference(np.array([1.0, 0.5]), np.array([0.5, 0.5]))
    Difference(mean=0.25, margin=0.49, cases=2)
    """
    gaps = one - other
    margin = _Z_95 * math.sqrt(float(gaps.var(ddof=1)) / len(gaps))
    return Difference(float(gaps.mean()), margin, len(gaps))
