"""Rankings, and the partial sort that makes them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from learners.lanes import LANES, WORDS_PER_LINE, bit_count, greater, sort_32, sort_128
from learners.numerics import Floats, Ints, Longs, f32, i32, i64, kernel, leaf, u64

DEPTH = 100
_LOWEST = -(2**31)
_FEW = 4
_HEAD = 2048
"""The best of this many scores set a bound that few of the rest pass."""
_SHORT, _LONG = 32, 128
"""The lengths that can be sorted; `DEPTH` must be under the longer."""
_LABEL_BITS, _KEY_OFFSET = 28, 2**32
"""An entry packs a key and a label so that, read as a float, it is a normal positive number."""
_LABEL_MASK = 2**_LABEL_BITS - 1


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
def lanes_over(scores: Floats, first: int, limit: f32) -> int:
    """Return a bit for each of the lanes from `first` on that is over the limit."""
    if len(scores) >= LANES:
        start = min(first, len(scores) - LANES)
        return greater(scores, start, limit) >> (first - start)
    over = 0
    for label in range(len(scores)):
        over |= int(scores[label] > limit) << label
    return over


@leaf
def _key(bits: int) -> int:
    """Turn the bits of a float into an integer that sorts as it does."""
    return max(i32(bits ^ i32(bits >> 31) & 0x7FFFFFFF), i32(_LOWEST + 1))


@leaf
def _entry(key: int, label: int) -> int:
    return i64((key + _KEY_OFFSET) << _LABEL_BITS | ~label & _LABEL_MASK)


@leaf
def _make_keys(bits: Ints, keys: Ints) -> None:
    for at in range(len(bits)):
        keys[at] = _key(bits[at])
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
def _sort_best(keys: Ints, count: int, maxima: Ints, entries: Longs) -> None:
    """Collect the keys over a bound, and keep only the best whenever the entries are full."""
    filled, bound = 0, _LOWEST
    if len(keys) > len(entries):
        groups = (3 * count // LANES + 1) * LANES
        bound = _lower_bound(keys, maxima[:groups], count, (len(entries) - count) // 3)
    for first in range(0, len(keys), LANES):
        mask = greater(keys, first, bound)
        while mask:
            if filled == len(entries):
                _sort(entries, filled)
                filled, bound = count, (entries[count - 1] >> _LABEL_BITS) - _KEY_OFFSET
            label = first + bit_count(~mask & (mask - 1))
            entries[u64(filled)] = _entry(keys[u64(label)], label)
            filled, mask = filled + 1, mask & (mask - 1)
    _sort(entries, filled)


@leaf
def _admit_rest(scores: Floats, count: int, entries: Longs) -> None:
    """Let the scores past the head displace its best. Most are only read, and get no key."""
    bits, filled, bound = scores.view(np.int32), count, scores[~entries[count - 1] & _LABEL_MASK]
    for first in range(_HEAD, len(scores), LANES):
        mask = lanes_over(scores, first, bound)
        while mask:
            if filled == len(entries):
                _sort(entries, filled)
                filled, bound = count, scores[~entries[count - 1] & _LABEL_MASK]
            label = first + bit_count(~mask & (mask - 1))
            entries[u64(filled)] = _entry(_key(bits[u64(label)]), label)
            filled, mask = filled + 1, mask & (mask - 1)
    _sort(entries, filled)


@leaf
def write_best(scores: Floats, order: Ints, room: Ints) -> None:
    """Fill `order` with the indices of the highest scores, best first; ties go to the earlier."""
    head = scores[:_HEAD] if len(order) <= DEPTH else scores
    # Lanes load fastest from the start of a cache line.
    size, room = _padded(len(head)), room[-i64(room.ctypes.data) // 4 % WORDS_PER_LINE :]
    keys, maxima = room[:size], room[size : 2 * size]
    _make_keys(head.view(np.int32), keys)
    if len(order) <= _FEW and len(head) == len(scores):
        _take_maxima(keys, order)
        return
    length = _SHORT if 3 * len(order) <= 2 * _SHORT else _LONG
    entries = room[2 * size :][: 2 * length].view(np.int64)
    for first in range(0, len(order), DEPTH):
        for rank in range(max(first - DEPTH, 0), first):
            keys[order[rank]] = _LOWEST
        count = min(DEPTH, len(order) - first)
        _sort_best(keys, count, maxima, entries)
        if len(head) < len(scores):
            _admit_rest(scores, count, entries)
        for rank in range(count):
            order[u64(first + rank)] = ~entries[rank] & _LABEL_MASK


@kernel
def room_to_rank(length: int) -> Ints:
    """Return the working memory that `write_best` needs for up to this many scores."""
    return np.empty(WORDS_PER_LINE + 2 * _padded(length) + 2 * _LONG, np.int32)


@kernel
def best_labels(scores: Floats, count: int) -> Ints:
    order = np.empty(min(count, len(scores)), np.int32)
    write_best(scores, order, room_to_rank(len(scores)))
    return order
