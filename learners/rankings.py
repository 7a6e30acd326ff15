"""Rankings, and the partial sort that makes them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from learners.lanes import LANES, bit_count, greater
from learners.numerics import Floats, Ints, i32, kernel, leaf, u64

DEPTH = 100
_LOWEST = -(2**31)
_SLACK = 4
_FEW = 4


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
def _count_greater(keys: Ints, length: int, bound: int) -> int:
    count = 0
    for first in range(0, length, LANES):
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
def _lower_bound(keys: Ints, maxima: Ints, count: int) -> int:
    """Return a key that `count` reach and few more pass, from the maxima of strided groups."""
    for group in range(len(maxima)):
        maxima[group] = keys[group]
    for first in range(len(maxima), len(keys), len(maxima)):
        for group in range(u64(min(len(maxima), len(keys) - first))):
            maxima[group] = max(maxima[group], keys[u64(first) + group])
    bound = _LOWEST
    for bit in range(31, -1, -1):
        reached = _count_greater(maxima, len(maxima), bound + (1 << bit) - 1)
        bound += (reached >= count) << bit
        if count <= reached <= count + _SLACK:
            return bound - 1
    return bound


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
def write_best(scores: Floats, order: Ints, room: Ints) -> None:
    """Fill `order` with the indices of the highest scores, best first; ties go to the earlier.

    Comparison sorts mispredict a branch at every step, so this counts instead, in lanes.
    """
    count, size = len(order), _padded(len(scores))
    if not count:
        return
    keys, passed, labels = room[:size], room[size : 2 * size], room[2 * size :]
    _make_keys(scores.view(np.int32), keys)
    if count <= _FEW:
        _take_maxima(keys, order)
        return
    bound = _lower_bound(keys, passed[: min(size, (2 * count // LANES + 2) * LANES)], count)
    above = 0
    for first in range(0, size, LANES):
        mask = greater(keys, first, bound)
        while mask:
            found = u64(first + bit_count(~mask & (mask - 1)))
            labels[u64(above)], passed[u64(above)] = found, keys[found]
            above, mask = above + 1, mask & (mask - 1)
    for at in range(u64(above), u64((above + LANES - 1) // LANES * LANES)):
        passed[at] = _LOWEST
    for rank in range(count):
        order[rank] = -1
    for i in range(above):
        rank = _count_greater(passed, above, passed[i])
        while rank < count and order[u64(rank)] >= 0:
            rank += 1
        if rank < count:
            order[u64(rank)] = labels[i]
    label = 0
    while above < count:
        if keys[label] == bound:
            order[above] = label
            above += 1
        label += 1


@kernel
def room_to_rank(length: int) -> Ints:
    """Return the working memory that `write_best` needs for up to this many scores."""
    return np.empty(3 * _padded(length), np.int32)


@kernel
def best_labels(scores: Floats, count: int) -> Ints:
    order = np.empty(min(count, len(scores)), np.int32)
    write_best(scores, order, room_to_rank(len(scores)))
    return order
