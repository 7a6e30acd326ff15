"""Processor instructions for kernels, where Numba would not find them itself.

Each works on a contiguous array at a flat index, unchecked. LLVM fits them to any processor.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from learners.numerics import Doubles, Floats

LANES = 32
WORDS_PER_LINE = 16
_instruction: Callable[..., Any] = intrinsic
_WORD, _LONG = ir.IntType(32), ir.IntType(64)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


class Lanes(types.Type):
    """`LANES` floats, held in registers."""


_LANES: Any = Lanes("lanes")
register_model(Lanes)(partial(models.PrimitiveModel, be_type=_FLOATS))


def _address(context: Any, builder: Any, kind: Any, place: Any, of: Any) -> Any:
    array, index = place
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), of.as_pointer())


def _in_every_lane(builder: Any, value: Any) -> Any:
    vector = ir.VectorType(value.type, LANES)(ir.Undefined)
    first = builder.insert_element(vector, value, _WORD(0))
    return builder.shuffle_vector(first, vector, ir.VectorType(_WORD, LANES)(None))


def _prefetch_to(level: int) -> Callable[..., Any]:
    def prefetch(_: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, array, arguments, ir.IntType(8))
            shape = ir.FunctionType(ir.VoidType(), [address.type, _WORD, _WORD, _WORD])
            function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
            builder.call(function, [address, _WORD(0), _WORD(4 - level), _WORD(1)])
            return context.get_dummy_value()

        return types.void(array, types.int64), generate

    return prefetch


def _load(_: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments, _FLOATS), align=4)

    return _LANES(array, types.int64), generate


def _store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments[:2], _FLOATS)
        builder.store(arguments[2], address, align=4)
        return context.get_dummy_value()

    return types.void(array, types.int64, _LANES), generate


def _spread(_: Any, value: Any) -> Any:
    return _LANES(types.float32), lambda _, builder, __, value: _in_every_lane(builder, *value)


def _add_product(_: Any, sums: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(arguments[0], builder.fmul(*arguments[1:]))

    return _LANES(_LANES, _LANES, _LANES), generate


def _where_positive(_: Any, signs: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        positive = builder.fcmp_ordered(">", arguments[0], _FLOATS(None))
        return builder.select(positive, arguments[1], _FLOATS(None))

    return _LANES(_LANES, _LANES), generate


def _total(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (sums,) = arguments
        while (half := sums.type.count // 2) > 0:
            picks = (ir.VectorType(_WORD, half)([*range(at, at + half)]) for at in (0, half))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, pick) for pick in picks))
        return builder.extract_element(sums, _WORD(0))

    return types.float32(_LANES), generate


def _sort_of(size: int) -> Callable[..., Any]:
    """Batcher's bitonic network, which has no branch to mispredict."""
    doubles, places, lanes = (
        ir.VectorType(ir.DoubleType(), size),
        ir.VectorType(_WORD, size),
        range(size),
    )
    powers = [2**n for n in range(size.bit_length())]

    def sort(_: Any, array: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, array, (arguments[0], _LONG(0)), doubles)
            own = builder.load(address, align=8)
            for run, gap in ((run, gap) for run in powers for gap in powers[::-1] if gap < run):
                other = builder.shuffle_vector(own, own, places([i ^ gap for i in lanes]))
                high, low = (
                    builder.select(builder.fcmp_ordered(sign, own, other), own, other)
                    for sign in "><"
                )
                picks = [i + size * (bool(i & gap) != bool(i & run)) for i in lanes]
                own = builder.shuffle_vector(high, low, places(picks))
            builder.store(own, address, align=8)
            return context.get_dummy_value()

        return types.void(array), generate

    return sort


def _greater(_: Any, array: Any, at: Any, bound: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = ir.VectorType(arguments[2].type, LANES)
        values = builder.load(_address(context, builder, array, arguments[:2], lanes), align=4)
        compare = builder.fcmp_ordered if array.dtype == types.float32 else builder.icmp_signed
        flags = compare(">", values, _in_every_lane(builder, arguments[2]))
        return builder.zext(builder.bitcast(flags, _WORD), _LONG)

    return types.int64(array, types.int64, array.dtype), generate


def _bit_count(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(*arguments)


prefetch: Callable[[NDArray[Any], Any], None] = _instruction(_prefetch_to(1))
"""Start loading an element."""
prefetch_far: Callable[[NDArray[Any], Any], None] = _instruction(_prefetch_to(2))
"""The same, as far as the second-level cache, which can wait for more lines at once."""
load: Callable[[Floats, Any], Lanes] = _instruction(_load)
store: Callable[[Floats, Any, Lanes], None] = _instruction(_store)
spread: Callable[[Any], Lanes] = _instruction(_spread)
"""Put one number in every lane."""
add_product: Callable[[Lanes, Lanes, Lanes], Lanes] = _instruction(_add_product)
"""Return a + b * c. The product is rounded first, as not every processor can fuse the two."""
where_positive: Callable[[Lanes, Lanes], Lanes] = _instruction(_where_positive)
"""Return b where a > 0, and 0 elsewhere."""
total: Callable[[Lanes], np.float32] = _instruction(_total)
"""Sum the lanes by halves."""
sort_32: Callable[[Doubles], None] = _instruction(_sort_of(32))
sort_128: Callable[[Doubles], None] = _instruction(_sort_of(128))
"""Sort an array's first numbers, highest first."""
greater: Callable[[NDArray[Any], int, Any], int] = _instruction(_greater)
"""Return array[at : at + LANES] > bound, in int32 or float32, with a bit for each lane."""
bit_count: Callable[[int], int] = _instruction(_bit_count)
