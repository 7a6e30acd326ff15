"""The kinds of array that the learners pass around."""

from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ids = NDArray[np.uint32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]
_Scalar = TypeVar("_Scalar", bound=np.generic)


@lru_cache(maxsize=64)
def numbered(count: int) -> Ints:
    """Return 0 to `count` − 1. The array is shared, and must not be written to."""
    return np.arange(count, dtype=np.int32)


def with_room(array: NDArray[_Scalar], length: int) -> NDArray[_Scalar]:
    """Return the array, or a zero-padded copy if its last axis is shorter than `length`.

    The new size is the next of a fixed series, so it does not depend on the steps of the growth.
    """
    if length <= array.shape[-1]:
        return array
    step = 1 << max(length.bit_length() - 3, 0)
    grown = np.zeros((*array.shape[:-1], -(-length // step) * step), array.dtype)
    grown[..., : array.shape[-1]] = array
    return grown
