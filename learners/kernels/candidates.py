"""Operations on sets of labels, whose cost follows the sets and not the number of labels."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from learners.arrays import Floats, Ids, Ints, Longs, numbered
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import i64, u64

_LABEL_BITS = 28
_FEW_MORE = 12


def zeros(label_count: int) -> Ids:
    """Return working memory with a word for each label, which a kernel must leave as zeros.

    All models share it, since a kernel keeps the interpreter's lock.
    """
    return _zeros(label_count.bit_length())


@cache
def _zeros(bits: int) -> Ids:
    return np.zeros(1 << bits, np.uint32)


def pooled(sets: Sequence[Ints], label_count: int) -> Ints:
    """Return the union of some sets of distinct labels, in ascending order."""
    if label_count in map(len, sets):
        return numbered(label_count)
    return np.sort(missing_from(numbered(0), np.concatenate(sets), label_count))


def missing_from(held: Ints, wanted: Ints, label_count: int) -> Ints:
    """Return each wanted label that is not held, once."""
    return _missing_from(held, wanted, zeros(label_count))


def look_up(labels: Ints, values: Floats, wanted: Ints, label_count: int) -> Floats:
    """Return the value of each wanted label, or 0 if it is not among the labels."""
    return _look_up(labels, values, wanted, zeros(label_count))


@kernel
def _missing_from(held: Ints, wanted: Ints, seen: Ids) -> Ints:
    missing, count = np.empty(len(wanted), np.int32), 0
    for label in held:
        seen[label] = 1
    for label in wanted:
        missing[count] = label
        count += seen[label] == 0
        seen[label] = 1
    for labels in (held, missing[:count]):
        for label in labels:
            seen[label] = 0
    return missing[:count]


@kernel
def _look_up(labels: Ints, values: Floats, wanted: Ints, memory: Ids) -> Floats:
    by_label, found = memory.view(np.float32), np.empty(len(wanted), np.float32)
    for at in range(len(labels)):
        by_label[u64(labels[at])] = values[at]
    for at in range(len(wanted)):
        found[at] = by_label[u64(wanted[at])]
    for at in range(len(labels)):
        by_label[u64(labels[at])] = 0
    return found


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
def _count_from(keys: Longs, bound: int) -> int:
    count = 0
    for at in range(len(keys)):
        count += keys[at] >= bound
    return count


@kernel
def best(labels: Ints, scores: Floats, count: int) -> Ints:
    """Return the places of the highest scores, best first. Ties go to the lower label."""
    # 1. Give each a distinct integer key that sorts as it should.
    keys, bits = np.empty(len(scores), np.int64), scores.view(np.int32)
    for at in range(len(keys)):
        ordered = (bits[at] ^ ((bits[at] >> 31) & 0x7FFFFFFF)) + 2**31
        keys[at] = ((ordered + 1) << _LABEL_BITS) - 1 - labels[at]
    # 2. Bisect for a bound that `count` keys reach, and few more.
    bound, step, reaching = 0, 2 ** (31 + _LABEL_BITS), len(keys)
    while reaching > count + _FEW_MORE and step > 0:
        found = _count_from(keys, bound + step)
        if found >= count:
            bound, reaching = bound + step, found
        step >>= 1
    places, kept = np.empty(reaching + 1, np.int32), 0
    for at in range(len(keys)):
        key = keys[at]
        keys[u64(kept)], places[u64(kept)] = key, at
        kept += key >= bound
    # 3. A key's rank is the number of greater ones.
    few, order = keys[:kept], np.empty(kept, np.int32)
    for at in range(kept):
        order[u64(_count_from(few, few[at] + 1))] = places[at]
    return order[:count]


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
