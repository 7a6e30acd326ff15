"""The layout of a store's two arrays: a hash table of terms, and a pool of their rows.

A sparse row with room for c cells is c labels, then c weights, then c companions if the store is
paired. A dense row has no labels, as it has a cell for each. Outgrown rows wait on a free list
for each size. The pool begins with the store's limits, its counters and the heads of those lists.
"""

import numpy as np

from learners.arrays import Ids
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import i64, u64

TERM, START, LENGTH, MASS = range(4)
"""The table's columns. A slot of length 0 is free; mass sums the values that a term has had."""
ABSENT, _UNUSED, USED, ROWS, PLANES, LONGEST, FLOOR, HAS_DENSE, FREE_LISTS = range(9)
"""The pool's header. Missing cells are read from `ABSENT`, which stays 0."""

SIZES = np.array([0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256])
SIZE_CLASS = np.searchsorted(SIZES, np.arange(SIZES[-1] + 1)).astype(np.uint8)
ROOM = SIZES[SIZE_CLASS].astype(np.uint16)
HEADER = FREE_LISTS + len(SIZES)
MOST_LOAD = 0.6

DENSE = 2**15
"""Added to the length of a dense row."""
FULL = 128
"""A row turns dense when it passes this length, if the model has at most `WIDEST` labels."""
WIDEST = 1024
_WIDTH_STEP = 128


@inlined
def home_slot(table: Ids, term: np.uint32) -> int:
    spread = u64(np.uint32(i64(term) * 0x61C88647))
    return spread * u64(len(table)) >> u64(32)


@inlined
def slot_of(table: Ids, term: np.uint32) -> int:
    """Return the term's slot, or the free one that it would take."""
    slot = home_slot(table, term)
    while (table[slot, LENGTH] != 0) & (table[slot, TERM] != term):
        slot = slot + u64(1) if i64(slot) + 1 < len(table) else u64(0)
    return slot


@kernel
def find_slots(table: Ids, pool: Ids, ids: Ids) -> Ids:
    """The first and last loops only fetch memory. They have no branch, so their waits overlap."""
    slots, fetched = np.empty(len(ids) + 1, np.uint32), np.uint32(0)
    for i in range(len(ids)):
        fetched ^= table[home_slot(table, ids[i]), TERM]
    for i in range(len(ids)):
        slots[i] = slot_of(table, ids[i])
    for i in range(len(ids)):
        start, length = u64(table[slots[i], START]), i64(table[slots[i], LENGTH])
        fetched ^= pool[start] ^ pool[start + u64(shape_of(length)[0])]
    slots[-1] = fetched
    return slots[:-1]


@inlined
def shape_of(length: int) -> tuple[int, int]:
    """Return where a row's weights begin, and the distance from them to their companions."""
    room = i64(ROOM[u64(0 if length >= DENSE else length)])
    return room, max(room, length - DENSE)


@inlined
def words_for(length: int, planes: int) -> int:
    first, stride = shape_of(length)
    return first + planes * stride


@inlined
def longer(length: int, extra: int, longest: int, label_count: int) -> int:
    """Return the length of a row that is offered some new cells."""
    if length + extra > FULL and label_count <= WIDEST:
        return DENSE + (label_count + _WIDTH_STEP - 1) // _WIDTH_STEP * _WIDTH_STEP
    return min(length + extra, longest)


@inlined
def _allocate(pool: Ids, length: int) -> int:
    start = 0 if length >= DENSE else i64(pool[FREE_LISTS + SIZE_CLASS[length]])
    if start:
        pool[FREE_LISTS + SIZE_CLASS[length]] = pool[start]
        return start
    start = i64(pool[USED])
    pool[USED] += words_for(length, pool[PLANES])
    return start


@inlined
def _release(pool: Ids, start: int, length: int) -> None:
    """A dense row is cut into the sparse ones that it can hold."""
    piece = FULL // 2 if length >= DENSE else length
    size, end = words_for(piece, pool[PLANES]), start + words_for(length, pool[PLANES])
    for at in range(start, end - size + 1, size):
        pool[at] = pool[FREE_LISTS + SIZE_CLASS[piece]]
        pool[FREE_LISTS + SIZE_CLASS[piece]] = at


@inlined
def move(table: Ids, pool: Ids, slot: int, length: int) -> None:
    """Copy a row to a place that has room for a greater length."""
    old_start, old_length = i64(table[slot, START]), i64(table[slot, LENGTH])
    (old_first, old_stride), (first, stride) = shape_of(old_length), shape_of(length)
    start, planes = _allocate(pool, length), i64(pool[PLANES])
    cells = old_length % DENSE
    if length >= DENSE:
        for at in range(start, start + planes * stride):
            pool[at] = 0
        pool[HAS_DENSE] = 1
    else:
        for at in range(cells):
            pool[u64(start + at)] = pool[u64(old_start + at)]
    spreads = old_length < DENSE <= length
    for plane in range(planes):
        source, target = old_start + old_first + plane * old_stride, start + first + plane * stride
        for at in range(cells):
            place = i64(pool[u64(old_start + at)]) if spreads else at
            pool[u64(target + place)] = pool[u64(source + at)]
    if old_length:
        _release(pool, old_start, old_length)
    table[slot, START] = start
