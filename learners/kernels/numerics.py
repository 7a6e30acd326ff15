"""Arithmetic that gives the same bits on every CPU.

The C library's log and exp differ between machines, and BLAS orders its sums to suit each.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from learners.arrays import Floats
from learners.kernels.compiling import inlined, kernel

f32 = np.float32
i64 = cast(Callable[[Any], int], np.int64)
u64 = cast(Callable[[Any], int], np.uint64)
"""An unsigned index spares Numba's check for negative ones, which stops a loop vectorising."""


@inlined
def _log_series(z: np.float32, exponent: np.int32) -> np.float32:
    """Return the logarithm of 2**exponent * (1 + z) / (1 - z), for a small z."""
    square = z * z
    series = f32(2) + square * (f32(2 / 3) + square * (f32(2 / 5) + square * f32(2 / 7)))
    return f32(z * series + f32(exponent) * f32(0.6931471805599453))


@inlined
def log(value: Any) -> np.float32:
    """Return the natural logarithm of a positive number, to float32 precision."""
    bits = f32(value).view(np.int32)
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    return _log_series((mantissa - f32(1)) / (mantissa + f32(1)), exponent)


@inlined
def log_ratio(above: np.float32, below: np.float32) -> np.float32:
    """Return log(above / below) for two positive numbers, with one division in place of two."""
    bits = f32(below).view(np.int32)
    exponent = np.int32(np.int32(f32(above).view(np.int32) - bits + 2**22) >> 23)
    near = np.int32(bits + (exponent << 23)).view(np.float32)
    return _log_series((above - near) / (above + near), exponent)


@inlined
def exp(value: Any) -> np.float32:
    """Return e to a power, which is first clipped to ±60."""
    x = min(max(f32(value), f32(-60)), f32(60))
    whole = np.floor(x * f32(1.4426950408889634) + f32(0.5))
    r = x - whole * f32(0.6931471805599453)
    tail = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    scale = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return f32((f32(1) + r * (f32(1) + r * (f32(0.5) + r * tail))) * scale)


@inlined
def sigmoid(value: Any) -> np.float32:
    return f32(1) / (f32(1) + exp(-f32(value)))


@inlined
def clip(value: np.float32, limit: np.float32) -> np.float32:
    return min(max(value, -limit), limit)


@inlined
def scramble(value: Any) -> np.uint64:
    """Mix 64 bits so that each depends on all (the finaliser of SplitMix64)."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def squared_length(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += np.float64(value) * np.float64(value)
    return total
