"""Rankings, and the partial sort that makes them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from learners.lanes import LANES, WORDS_PER_LINE, bit_count, greater, sort_32, sort_128
from learners.numerics import Floats, Ints, Longs, i32, i64, kernel, leaf, u64

DEPTH = 100
_LOWEST = -(2**31)
_FEW = 4
_BLOCK = 2048
"""Scores are read this many at a time, so that their keys stay in the first-level cache."""
_SHORT, _LONG = 32, 128
"""The lengths that can be sorted; `DEPTH` must be under the longer."""
_LABEL_BITS, _KEY_OFFSET = 28, 2**32
"""An entry packs a key and a label so that, read as a float, it is a normal positive number."""
_LABEL_MASK = 2**_LABEL_BITS - 1
_NO_CEILING = 2**62


class Rankings(NamedTuple):
    """One row per learner."""

    order: Ints
    """Label ids, best first."""
    probability: Floats
    selected: Sequence[int]
    """How many leading ranks are selected."""
    confident: Sequence[bool]
    """Whether the first label meets the target precision."""

    @classmethod
    def empty(cls, learners: int) -> Self:
        order, probability = np.zeros((learners, 0), np.int32), np.zeros((learners, 0), np.float32)
        return cls(order, probability, [0] * learners, [False] * learners)


@leaf
def _padded(length: int) -> int:
    return (length // LANES + 1) * LANES


@leaf
def _count_greater(keys: Ints, bound: int) -> int:
    count = 0
    for first in range(0, len(keys), LANES):
        count += bit_count(greater(keys, first, bound))
    return count


@leaf
def _make_keys(bits: Ints, keys: Ints) -> None:
    """Turn the bits of floats into integers that sort as they do, and pad with the lowest."""
    for at in range(len(bits)):
        keys[at] = max(i32(bits[at] ^ i32(bits[at] >> 31) & 0x7FFFFFFF), i32(_LOWEST + 1))
    for at in range(u64(len(bits)), u64(len(keys))):
        keys[at] = _LOWEST


@leaf
def _lower_bound(keys: Ints, maxima: Ints, count: int, slack: int) -> int:
    """Return a key that at least `count` pass, and few more, from the maxima of strided groups."""
    for group in range(len(maxima)):
        maxima[group] = keys[group]
    for first in range(len(maxima), len(keys), len(maxima)):
        for group in range(u64(min(len(maxima), len(keys) - first))):
            maxima[group] = max(maxima[group], keys[u64(first) + group])
    bound = _LOWEST
    for bit in range(31, -1, -1):
        reached = _count_greater(maxima, bound + (1 << bit) - 1)
        bound += (reached >= count) << bit
        if count <= reached <= count + slack:
            break
    return max(bound - 1, _LOWEST)


@leaf
def _take_maxima(keys: Ints, order: Ints) -> None:
    for rank in range(len(order)):
        highest, found = i32(_LOWEST), i32(len(keys))
        for at in range(len(keys)):
            highest = max(highest, keys[at])
        for at in range(len(keys)):
            found = min(found, i32(at) if keys[at] == highest else i32(len(keys)))
        order[rank], keys[found] = found, _LOWEST


@leaf
def _sort(entries: Longs, filled: int) -> None:
    for at in range(u64(filled), u64(len(entries))):
        entries[at] = 0
    if len(entries) == _SHORT:
        sort_32(entries.view(np.float64))
    else:
        sort_128(entries.view(np.float64))


@leaf
def _take_sorted(bits: Ints, order: Ints, ceiling: int, room: Ints, entries: Longs) -> int:
    """Fill `order` from the entries under a ceiling, and return the last that was taken.

    Collects the keys over a bound, and keeps only the best whenever the entries are full.
    """
    count, filled, bound = len(order), 0, _LOWEST
    for start in range(0, len(bits), _BLOCK):
        block = bits[start : start + _BLOCK]
        keys = room[: _padded(len(block))]
        _make_keys(block, keys)
        if not start and ceiling == _NO_CEILING and len(keys) > len(entries):
            maxima = room[len(keys) :][: _padded(3 * count)][: len(keys)]
            bound = _lower_bound(keys, maxima, count, (len(entries) - count) // 3)
        for first in range(0, len(keys), LANES):
            mask = greater(keys, first, bound)
            while mask:
                if filled == len(entries):
                    _sort(entries, filled)
                    filled, bound = count, (entries[count - 1] >> _LABEL_BITS) - _KEY_OFFSET
                at = first + bit_count(~mask & (mask - 1))
                entry = keys[u64(at)] + _KEY_OFFSET << _LABEL_BITS | ~(start + at) & _LABEL_MASK
                entries[u64(filled)] = entry
                filled, mask = filled + (entry < ceiling), mask & (mask - 1)
    _sort(entries, filled)
    for rank in range(count):
        order[rank] = ~entries[rank] & _LABEL_MASK
    return i64(entries[count - 1])


@leaf
def write_best(scores: Floats, order: Ints, room: Ints) -> None:
    """Fill `order` with the indices of the highest scores, best first; ties go to the earlier."""
    # Lanes load fastest from the start of a cache line.
    bits, room = scores.view(np.int32), room[-i64(room.ctypes.data) // 4 % WORDS_PER_LINE :]
    if len(order) <= _FEW and len(bits) <= _BLOCK:
        keys = room[: _padded(len(bits))]
        _make_keys(bits, keys)
        _take_maxima(keys, order)
        return
    length = _SHORT if 3 * len(order) <= 2 * _SHORT else _LONG
    entries, ceiling = room[: 2 * length].view(np.int64), _NO_CEILING
    for first in range(0, len(order), DEPTH):
        ranks = order[first : first + DEPTH]
        ceiling = _take_sorted(bits, ranks, ceiling, room[2 * _LONG :], entries)


@kernel
def room_to_rank(length: int) -> Ints:
    """Return the working memory that `write_best` needs for up to this many scores."""
    return np.empty(WORDS_PER_LINE + 2 * _LONG + 2 * _padded(min(length, _BLOCK)), np.int32)


@kernel
def best_labels(scores: Floats, count: int) -> Ints:
    order = np.empty(min(count, len(scores)), np.int32)
    write_best(scores, order, room_to_rank(len(scores)))
    return order
