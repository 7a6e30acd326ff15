"""Rankings, and the partial sort that makes them."""

from typing import NamedTuple

import numpy as np

from learners.numerics import Flags, Floats, Ints, kernel

DEPTH = 100


class Rankings(NamedTuple):
    """One row per learner."""

    order: Ints
    """Label ids, best first."""
    probability: Floats
    selected: Ints
    """How many leading ranks are selected."""
    confident: Flags
    """Whether the first label meets the target precision."""


@kernel
def _sortable(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer that sorts as the float does."""
    return np.int32(bits ^ np.int32(np.int32(bits >> 31) & 0x7FFFFFFF))


@kernel
def _lower_bound(bits: Ints, count: int) -> np.int32:
    """Return a key that `count` scores reach and few more pass, from the maxima of strided lanes."""
    lanes = min(len(bits), max(64, (3 * count + 31) // 32 * 32))
    maxima = np.full(lanes, -(2**31), np.int32)
    for first in range(0, len(bits), lanes):
        chunk = bits[first : first + lanes]
        for lane in range(len(chunk)):
            maxima[lane] = max(maxima[lane], _sortable(chunk[lane]))
    bound = -(2**31)
    for bit in range(31, -1, -1):
        trial, reached = np.int32(bound + (1 << bit)), np.int32(0)
        for lane in range(lanes):
            reached = np.int32(reached + np.int32(maxima[lane] >= trial))
        if reached >= count:
            bound += 1 << bit
        if reached == count:
            break
    return np.int32(bound)


@kernel
def best_labels(scores: Floats, count: int) -> Ints:
    """Return the indices of the highest scores, best first; ties go to the earlier.

    Comparison sorts mispredict a branch at every step, so this counts instead, in vector loops.
    """
    count = min(count, len(scores))
    order = np.empty(count, np.int32)
    if not count:
        return order
    bits = scores.view(np.int32)
    bound = _lower_bound(bits, count)
    labels, keys = np.empty(len(bits) + 1, np.int32), np.empty(len(bits) + 1, np.int32)
    above = np.uint64(0)
    for first in range(0, len(bits), 32):
        chunk, passes = bits[first : first + 32], False
        for i in range(len(chunk)):
            passes |= _sortable(chunk[i]) > bound
        if passes:
            for i in range(len(chunk)):
                labels[above], keys[above] = first + i, _sortable(chunk[i])
                above += np.uint64(_sortable(chunk[i]) > bound)
    taken = np.zeros(count, np.int32)
    for i in range(np.int64(above)):
        key, rank = keys[i], np.int32(0)
        for j in range(np.int64(above)):
            rank = np.int32(rank + np.int32(keys[j] > key))
        if rank < count and rank + taken[rank] < count:
            order[rank + taken[rank]] = labels[i]
            taken[rank] += 1
    filled, label = np.int64(above), 0
    while filled < count:
        if _sortable(bits[label]) == bound:
            order[filled] = label
            filled += 1
        label += 1
    return order


@kernel
def best_of_rows(scores: Floats, count: int) -> tuple[Ints, Floats]:
    """Return each row's best labels and their scores."""
    shape = len(scores), min(count, scores.shape[1])
    order, ranked = np.empty(shape, np.int32), np.empty(shape, np.float32)
    for row in range(len(scores)):
        best = best_labels(scores[row], count)
        for rank in range(len(best)):
            order[row, rank], ranked[row, rank] = best[rank], scores[row, best[rank]]
    return order, ranked
