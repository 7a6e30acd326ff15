"""Kernels that find a patent's rows and score every label with them.

A large store misses the cache at most terms, so slots and rows are fetched ahead of their use.
"""

import numpy as np

from learners.batch import Example
from learners.lanes import LANES, WORDS_PER_LINE, add_scaled, prefetch_far
from learners.numerics import Floats, Ids, i64, leaf, u64
from learners.store.rows import DENSE, LENGTH, START, WIDEST, home_slot, shape_of, slot_of
from learners.store.scratch import Scratch

_ROWS_AHEAD = 8
_LINES_AT_ONCE = 4


@leaf
def find_rows(table: Ids, example: Example, scratch: Scratch) -> None:
    ids, upcoming = example.ids, example.upcoming
    for i in range(len(ids)):
        slot = slot_of(table, ids[i])
        scratch.slots[i] = slot
        scratch.starts[i], scratch.lengths[i] = table[slot, START], table[slot, LENGTH]
    for i in range(len(upcoming)):
        prefetch_far(table, 4 * i64(home_slot(table, upcoming[i])))
        prefetch_far(table, 4 * i64(home_slot(table, upcoming[i])) + 15)


@leaf
def fetch_rows(pool: Ids, scratch: Scratch, i: int, terms: int) -> None:
    """At the i-th term of a sweep, start loading a later one's row."""
    for ahead in range(i + _ROWS_AHEAD if i else 0, min(i + _ROWS_AHEAD + 1, terms)):
        start = i64(scratch.starts[u64(ahead)])
        first, stride = shape_of(i64(scratch.lengths[u64(ahead)]))
        end = start + first + stride + WORDS_PER_LINE - 1
        for at in range(start, end, _LINES_AT_ONCE * WORDS_PER_LINE):
            for line in range(_LINES_AT_ONCE):
                prefetch_far(pool, at + line * WORDS_PER_LINE)


@leaf
def sweep(table: Ids, pool: Ids, example: Example, scores: Floats, scratch: Scratch) -> None:
    """Find the rows, and write each label's dot product with the values."""
    find_rows(table, example, scratch)
    # Dense rows are added in whole lanes, which is fastest from the start of a cache line.
    narrow, skipped = len(scores) <= WIDEST, -i64(scratch.sums.ctypes.data) // 4 % WORDS_PER_LINE
    padded = (len(scores) + LANES - 1) // LANES * LANES
    sums = scratch.sums[skipped : skipped + padded] if narrow else scores
    for label in range(len(sums)):
        sums[label] = 0
    weights, values = pool.view(np.float32), example.values
    for i in range(len(values)):
        fetch_rows(pool, scratch, i, len(values))
        start, length, value = u64(scratch.starts[i]), i64(scratch.lengths[i]), values[i]
        if length >= DENSE:
            for label in range(0, min(length - DENSE, padded), LANES):
                add_scaled(sums, label, weights, i64(start) + label, value)
        else:
            first = start + u64(shape_of(length)[0])
            for at in range(u64(length)):
                sums[pool[start + at]] += value * weights[first + at]
    for label in range(len(scores) if narrow else 0):
        scores[label] = sums[label]
