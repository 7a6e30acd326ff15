"""Kernels that find a patent's rows and score every label with them.

A large store misses the cache at most terms, so slots and rows are fetched ahead of their use.
"""

import numpy as np

from learners.batch import Example
from learners.lanes import (
    LANES,
    WORDS_PER_LINE,
    add_product,
    load,
    prefetch,
    prefetch_far,
    spread,
    store,
)
from learners.numerics import Floats, Ids, i64, leaf, u64
from learners.store.rows import DENSE, LENGTH, START, WIDEST, home_slot, shape_of, slot_of
from learners.store.scratch import Scratch

_DENSE_AHEAD = 2 * LANES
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
def split_rows(terms: int, scratch: Scratch) -> tuple[Ids, Ids]:
    """Return which terms have a dense row, and which a sparse one."""
    dense, sparse, dense_count, sparse_count = scratch.per_term[0], scratch.per_term[1], 0, 0
    for i in range(terms):
        length = scratch.lengths[i]
        dense[u64(dense_count)] = sparse[u64(sparse_count)] = i
        dense_count += length >= DENSE
        sparse_count += (length > 0) & (length < DENSE)
    return dense[:dense_count], sparse[:sparse_count]


@leaf
def fetch_row(pool: Ids, scratch: Scratch, i: int) -> None:
    start = i64(scratch.starts[u64(i)])
    first, stride = shape_of(i64(scratch.lengths[u64(i)]))
    last = start + first + stride - 1
    # A few lines at a time, so that most rows take one round and the branch is foreseen.
    for at in range(start, last + WORDS_PER_LINE, _LINES_AT_ONCE * WORDS_PER_LINE):
        for line in range(_LINES_AT_ONCE):
            prefetch_far(pool, min(at + line * WORDS_PER_LINE, last))


@leaf
def sweep(table: Ids, pool: Ids, example: Example, scores: Floats, scratch: Scratch) -> None:
    """Find the rows, and write each label's dot product with the values."""
    for label in range(u64(WIDEST), u64(len(scores))):
        scores[label] = 0
    sweep_into_zeros(table, pool, example, scores, scratch)


@leaf
def sweep_into_zeros(
    table: Ids, pool: Ids, example: Example, scores: Floats, scratch: Scratch
) -> None:
    """Like `sweep`, but past the widest dense row, it is right only for scores that were 0."""
    find_rows(table, example, scratch)
    weights, values, sums = pool.view(np.float32), example.values, scratch.sums
    dense, sparse = split_rows(len(values), scratch)
    for i in sparse:
        fetch_row(pool, scratch, i)
    # Across all dense rows at once, so that their sum stays in registers.
    width = min(len(scores), WIDEST)
    for label in range(0, width, LANES):
        lanes, ahead = spread(0), _DENSE_AHEAD if label + _DENSE_AHEAD < width else 0
        for i in dense:
            if DENSE + label < scratch.lengths[i]:
                at = i64(scratch.starts[i]) + label
                lanes = add_product(lanes, load(weights, at), spread(values[i]))
                prefetch(pool, at + ahead)
                prefetch(pool, at + ahead + WORDS_PER_LINE)
        store(sums, label, lanes)
    for label in range(width):
        scores[label] = sums[label]
    for i in sparse:
        start, length, value = u64(scratch.starts[i]), i64(scratch.lengths[i]), values[i]
        first = start + u64(shape_of(length)[0])
        for at in range(u64(length)):
            scores[pool[start + at]] += value * weights[first + at]
