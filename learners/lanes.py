"""Processor instructions for kernels, where Numba would not find them itself.

Each works on a contiguous array at a flat index, unchecked. LLVM fits them to any processor.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

LANES = 32
WORDS_PER_LINE = 16
_instruction: Callable[..., Any] = intrinsic
_untyped: Any = cgutils
_WORD, _LONG = ir.IntType(32), ir.IntType(64)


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


def _add_scaled(_: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = ir.VectorType(ir.FloatType(), LANES)
        sums = _address(context, builder, target, arguments[:2], floats)
        terms = builder.load(_address(context, builder, source, arguments[2:4], floats), align=4)
        scaled = builder.fmul(terms, _in_every_lane(builder, arguments[4]))
        builder.store(builder.fadd(builder.load(sums, align=4), scaled), sums, align=4)
        return context.get_dummy_value()

    return types.void(target, types.int64, source, types.int64, types.float32), generate


def _sum_scaled(_: Any, target: Any, at: Any, rows: Any, factors: Any, span: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = ir.VectorType(ir.FloatType(), LANES)
        start, stride, count = (builder.extract_value(arguments[4], n) for n in range(3))
        total = _untyped.alloca_once_value(builder, floats(None))
        with cgutils.for_range(builder, count) as loop:
            row = arguments[2], builder.mul(loop.index, _LONG(LANES))
            place = arguments[3], builder.add(start, builder.mul(loop.index, stride))
            terms = builder.load(_address(context, builder, rows, row, floats), align=4)
            factor = builder.load(_address(context, builder, factors, place, ir.FloatType()))
            scaled = builder.fmul(terms, _in_every_lane(builder, factor))
            builder.store(builder.fadd(builder.load(total), scaled), total)
        sums = _address(context, builder, target, arguments[:2], floats)
        builder.store(builder.load(total), sums, align=4)
        return context.get_dummy_value()

    return types.void(target, types.int64, rows, factors, span), generate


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
add_scaled: Callable[..., None] = _instruction(_add_scaled)
"""Take target, at, source, start and factor, and add factor * source[start : start + LANES] to
target[at : at + LANES], in float32."""
sum_scaled: Callable[..., None] = _instruction(_sum_scaled)
"""Take target, at, rows, factors and (start, stride, count), and set target[at : at + LANES] to
the sum over n < count of rows[n] * factors[start + n * stride], in float32."""
greater: Callable[[NDArray[Any], int, Any], int] = _instruction(_greater)
"""Return array[at : at + LANES] > bound, in int32 or float32, with a bit for each lane."""
bit_count: Callable[[int], int] = _instruction(_bit_count)
