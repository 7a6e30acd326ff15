"""The two decorators that compile a function with Numba.

A compiled function may call those of its own file and of this folder, and no others: Numba's cache
notices a change to the first, and the digest below to the second.
"""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar, cast

import xxhash

_Function = TypeVar("_Function", bound=Callable[..., Any])
_DIGEST = xxhash.xxh32_hexdigest(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
)


def kernel(function: _Function) -> _Function:
    """Compile at the first call, and keep the result on disk. Indices are not checked."""
    function.__qualname__ += f"_{_DIGEST}"
    return cast(_Function, _Deferred(function, cache=True))


def inlined(function: _Function) -> _Function:
    """Compile as a part of the kernels that call it. It may neither make nor return an array.

    Called from Python, it runs as plain Python.
    """
    options = {"forceinline": True, "_nrt": False, "no_cpython_wrapper": True}
    return cast(_Function, _Inlined(function, **options))


class _Deferred:
    """Imports Numba at the first use, as many processes need only the learners' settings."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self._function, self._options = function, options

    @cached_property
    def compiled(self) -> Any:
        from numba import njit

        options: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
        return njit(**options, **self._options)(self._function)

    __call__ = property(attrgetter("compiled"))
    _numba_type_ = property(attrgetter("compiled._numba_type_"))
    """What Numba asks for when another kernel calls this one."""


class _Inlined(_Deferred):
    __call__ = property(attrgetter("_function"))
