"""Operations on sets of labels, whose cost follows the sets and not the number of labels."""

from functools import cache

import numpy as np

from learners.arrays import Floats, Ids, Ints
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import i64, u64

_FEW_MORE = 12
_LOWEST_KEY = -(2**31)
_BLOCK = 32


def zeros(label_count: int) -> Ids:
    """Return working memory with a word for each label, which a kernel must leave as zeros.

    All models share it, since a kernel keeps the interpreter's lock.
    """
    return _zeros(label_count.bit_length())


@cache
def _zeros(bits: int) -> Ids:
    return np.zeros(1 << bits, np.uint32)


@inlined
def is_among(label: int, labels: Ints) -> bool:
    found = False
    for each in labels:
        found |= each == label
    return found


@inlined
def place_of(label: int, labels: Ints) -> int:
    """Return where the labels have this one, which they must. Often that is its own number."""
    if label < len(labels) and labels[label] == label:
        return i64(label)
    at = 0
    while labels[at] != label:
        at += 1
    return at


@inlined
def _count_above(keys: Ints, bound: int) -> int:
    count, limit = np.int32(0), np.int32(bound)
    for at in range(len(keys)):
        count = np.int32(count + (keys[at] > limit))
    return i64(count)


@inlined
def _whole_blocks(length: int) -> int:
    """Round up, so that a count over this many keys is done in vector instructions alone."""
    return (length // _BLOCK + 1) * _BLOCK


@kernel
def best(labels: Ints, scores: Floats, count: int) -> Ints:
    """Return the places of the highest scores, best first.

    Ties go to the lower label, but of many that tie for the last ranks the first ones are taken.
    """
    # 1. Turn each score into an integer that sorts as it does.
    keys, bits = np.empty(_whole_blocks(len(scores)), np.int32), scores.view(np.int32)
    for at in range(len(keys)):
        keys[at] = _LOWEST_KEY
    for at in range(len(scores)):
        keys[at] = bits[at] ^ ((bits[at] >> 31) & 0x7FFFFFFF)
    # 2. Bisect for a bound that `count` keys pass, and few more; or fewer, if many tie with it.
    bound, high = _LOWEST_KEY, -_LOWEST_KEY - 1 if len(scores) > count + _FEW_MORE else _LOWEST_KEY
    while bound < high:
        middle = (bound + high) >> 1
        above = _count_above(keys, middle)
        if above <= count + _FEW_MORE:
            high = middle
        if above >= count:
            bound = min(middle + 1, high)
    room = _whole_blocks(min(count + _FEW_MORE, len(scores)))
    few, places, kept = np.empty(room, np.int32), np.empty(room, np.int32), 0
    for at in range(len(scores)):
        few[u64(kept)], places[u64(kept)] = keys[at], at
        kept += keys[at] > bound
    for at in range(kept, room):
        few[at] = _LOWEST_KEY
    # 3. A key's rank is the number of greater ones, and of equal ones with a lower label.
    order = np.full(room, -1, np.int32)
    for at in range(kept):
        rank, place = _count_above(few, i64(few[at])), places[at]
        while order[rank] >= 0:
            if labels[place] < labels[order[rank]]:
                order[rank], place = place, order[rank]
            rank += 1
        order[rank] = place
    for at in range(len(scores) if kept < count else 0):
        if keys[at] == bound and kept < count:
            order[kept] = at
            kept += 1
    return order[: min(kept, count)]


@kernel
def largest(values: Floats, count: int) -> Ints:
    """Return the places of the highest values, highest first. Ties go to the earlier."""
    places = np.empty(len(values), np.int32)
    for at in range(len(places)):
        places[at] = at
    return best(places, values, i64(count))


@kernel
def write_best(labels: Ints, scores: Floats, best_labels: Ints, best_scores: Floats) -> int:
    """Fill the last two arrays with as many of the best as there are, and return that number."""
    places = best(labels, scores, len(best_labels))
    for rank, at in enumerate(places):
        best_labels[rank], best_scores[rank] = labels[at], scores[at]
    return len(places)
