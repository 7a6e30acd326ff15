"""The kernel decorator, and arithmetic that gives the same bits on every CPU.

The C library's log and exp differ between machines and do not vectorise, so kernels use these.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import xxhash
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ids = NDArray[np.uint32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]

f32 = np.float32
i32 = cast(Callable[[Any], int], np.int32)
i64 = cast(Callable[[Any], int], np.int64)
u64 = cast(Callable[[Any], int], np.uint64)
"""An unsigned index spares Numba's check for negative ones, which stops a loop vectorising."""
_Function = TypeVar("_Function", bound=Callable[..., Any])


# Numba's cache misses a change to a callee in another file, so cache names carry this digest.
_SOURCES = xxhash.xxh32_hexdigest(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
)


def kernel(function: _Function, **options: Any) -> _Function:
    function.__qualname__ += f"_{_SOURCES}"
    options |= {"cache": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(_Function, njit(**options)(function))


def leaf(function: _Function) -> _Function:
    """A kernel that makes no array, and so need not count references.

    It calls only leaves, and only a leaf may take a view that it returns.
    """
    return kernel(function, _nrt=False, forceinline=True)


# No kernel, so that `log` can fill a table at import without loading one.
@register_jitable
def _log_series(z: np.float32, exponent: np.int32) -> np.float32:
    """Return the logarithm of 2**exponent * (1 + z) / (1 - z), for a small z."""
    square = z * z
    series = f32(2) + square * (f32(2 / 3) + square * (f32(2 / 5) + square * f32(2 / 7)))
    return f32(z * series + f32(exponent) * f32(0.6931471805599453))


@leaf
def log(value: Any) -> np.float32:
    """Return the natural logarithm of a positive number, to float32 precision."""
    bits = f32(value).view(np.int32)
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    return _log_series((mantissa - f32(1)) / (mantissa + f32(1)), exponent)


@leaf
def log_ratio(above: np.float32, below: np.float32) -> np.float32:
    """Return log(above / below) for two positive numbers, with one division in place of two."""
    bits = f32(below).view(np.int32)
    exponent = np.int32(np.int32(f32(above).view(np.int32) - bits + 2**22) >> 23)
    near = np.int32(bits + (exponent << 23)).view(np.float32)
    return _log_series((above - near) / (above + near), exponent)


@leaf
def exp(value: Any) -> np.float32:
    """Return e to a power, which is first clipped to ±60."""
    x = min(max(f32(value), f32(-60)), f32(60))
    whole = np.floor(x * f32(1.4426950408889634) + f32(0.5))
    r = x - whole * f32(0.6931471805599453)
    tail = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    scale = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return f32((f32(1) + r * (f32(1) + r * (f32(0.5) + r * tail))) * scale)


@leaf
def sigmoid(value: Any) -> np.float32:
    return f32(1) / (f32(1) + exp(-f32(value)))


@leaf
def scramble(value: Any) -> np.uint64:
    """Mix 64 bits so that each depends on all (the finaliser of SplitMix64)."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
