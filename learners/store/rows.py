"""Kernels over a store's two arrays: a hash table of terms, and a pool of their rows.

A row with room for c cells is c labels, then c weights, then c companions if the store is paired.
Its room follows from its length, and outgrown rows wait on a free list for each size. The pool's
first words hold the counters and the heads of those lists.
"""

import numpy as np

from learners.numerics import Flags, Floats, Ids, Ints, Longs, f32, kernel, prefetch

TERM, START, LENGTH, MASS = range(4)
"""The table's columns. A slot of length 0 is free; mass sums the values that a term has had."""
USED, ROWS, FREE_LISTS = range(3)

SIZES = np.array([0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024])
SIZE_CLASS = np.searchsorted(SIZES, np.arange(SIZES[-1] + 1)).astype(np.uint8)
ROOM = SIZES[SIZE_CLASS].astype(np.uint16)
HEADER = FREE_LISTS + len(SIZES)
MOST_LOAD = 0.7
_EVICTION_WINDOW = 16
_WORDS_PER_LINE = 16


@kernel
def home_slot(table: Ids, term: np.uint32) -> int:
    return int((np.int64(np.uint32(np.int64(term) * 0x61C88647)) * len(table)) >> 32)


@kernel
def slot_of(table: Ids, term: np.uint32) -> int:
    """Return the term's slot, or the free one that it would take."""
    slot = home_slot(table, term)
    while table[slot, LENGTH] and table[slot, TERM] != term:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@kernel
def find_rows(table: Ids, pool: Ids, ids: Ids) -> Longs:
    """Return each term's slot. Looking all up at once lets their cache misses overlap."""
    slots = np.empty(len(ids), np.int64)
    for term in ids:
        prefetch(table, 4 * home_slot(table, term))
    for i in range(len(ids)):
        slot = slots[i] = slot_of(table, ids[i])
        prefetch(pool, table[slot, START])
        prefetch(pool, table[slot, START] + ROOM[table[slot, LENGTH]])
    return slots


@kernel
def fetch_row(table: Ids, pool: Ids, slot: int) -> None:
    start, length = np.int64(table[slot, START]), np.int64(table[slot, LENGTH])
    for at in range(start + _WORDS_PER_LINE, start + length, _WORDS_PER_LINE):
        prefetch(pool, at)
        prefetch(pool, at + ROOM[length])


@kernel
def sweep(table: Ids, pool: Ids, ids: Ids, values: Floats, scores: Floats) -> None:
    """Add each label's dot product with the values to its score."""
    slots, weights = find_rows(table, pool, ids), pool.view(np.float32)
    for i in range(len(ids)):
        if i + 2 < len(ids):
            fetch_row(table, pool, slots[i + 2])
        start, length = np.uint64(table[slots[i], START]), np.uint64(table[slots[i], LENGTH])
        room, value = np.uint64(ROOM[length]), values[i]
        for at in range(start, start + length):
            scores[pool[at]] += value * weights[np.uint64(at) + room]


@kernel
def gather(
    table: Ids, pool: Ids, planes: int, ids: Ids, labels: Ints, label_count: int
) -> tuple[Floats, Ints]:
    """Copy out cells as [plane, term, label], with each one's place in its row or -1."""
    block = np.zeros((planes, len(ids), len(labels)), np.float32)
    # Every other label lands in a spare last column, which keeps the scan free of branches.
    places = np.full((len(ids), len(labels) + 1), -1, np.int32)
    columns = np.full(label_count, len(labels), np.uint32)
    for j in range(len(labels)):
        columns[labels[j]] = j
    weights = pool.view(np.float32)
    for i in range(len(ids)):
        slot = slot_of(table, ids[i])
        start, length = np.uint64(table[slot, START]), np.uint64(table[slot, LENGTH])
        if not length:
            continue
        for at in range(length):
            places[i, columns[pool[start + np.uint64(at)]]] = at
        for plane in range(planes):
            first = np.int64(start) + (plane + 1) * ROOM[length]
            for j in range(len(labels)):
                weight = weights[np.uint64(first + places[i, j])]
                block[plane, i, j] = weight if places[i, j] >= 0 else f32(0)
    return block, places


@kernel
def lengthen(table: Ids, pool: Ids, planes: int, slot: int, term: np.uint32, extra: int) -> bool:
    """Give a row more cells, moving it if need be. False if table or pool must grow first."""
    old_start, length = np.int64(table[slot, START]), np.int64(table[slot, LENGTH])
    old_room, room = np.int64(ROOM[length]), np.int64(ROOM[length + extra])
    if room > old_room:
        if not length and pool[ROWS] + 1 > MOST_LOAD * len(table):
            return False
        free_list = FREE_LISTS + SIZE_CLASS[room]
        start = np.int64(pool[free_list])
        if start:
            pool[free_list] = pool[start]
        else:
            start = np.int64(pool[USED])
            if start + room * (planes + 1) > len(pool):
                return False
            pool[USED] = start + room * (planes + 1)
        for plane in range(planes + 1):
            for at in range(length):
                pool[start + plane * room + at] = pool[old_start + plane * old_room + at]
        if length:
            free_list = FREE_LISTS + SIZE_CLASS[length]
            pool[old_start], pool[free_list] = pool[free_list], old_start
        else:
            pool[ROWS] += 1
        table[slot, TERM], table[slot, START] = term, start
    table[slot, LENGTH] = length + extra
    return True


@kernel
def scatter(
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    established: Flags,
    labels: Ints,
    block: Floats,
    places: Ints,
    floor: float,
    longest: int,
    first_term: int,
) -> int:
    """Write a gathered block back. Return the term at which room ran out, or the number of terms.

    With a floor, smaller weights get no new cell and only established terms get a new row.
    In a row of the longest length, a new weight takes the place of a smaller one.
    """
    weights, masses, planes = pool.view(np.float32), table.view(np.float32), len(block)
    newcomers = np.empty(len(labels) + 1, np.int64)
    for i in range(first_term, len(ids)):
        slot = slot_of(table, ids[i])
        length = np.int64(table[slot, LENGTH])
        if floor and not length and not established[i]:
            continue
        count = 0
        for j in range(len(labels)):
            newcomers[count] = j
            count += (places[i, j] < 0) & (abs(block[0, i, j]) > floor)
        extra = min(count, longest - length)
        if not length + extra:
            continue
        if extra and not lengthen(table, pool, planes, slot, ids[i], extra):
            return i
        masses[slot, MASS] += abs(values[i])
        start, room = np.int64(table[slot, START]), np.int64(ROOM[length + extra])
        for n in range(extra):
            places[i, newcomers[n]] = length + n
            pool[start + length + n] = labels[newcomers[n]]
        for j in range(len(labels)):
            if places[i, j] >= 0:
                for plane in range(planes):
                    weights[start + (plane + 1) * room + places[i, j]] = block[plane, i, j]
        for n in range(extra, count):
            j = newcomers[n]
            window = (np.int64(table[slot, MASS]) + n) % (longest // _EVICTION_WINDOW)
            weakest = first = start + room + window * _EVICTION_WINDOW
            for at in range(first + 1, first + _EVICTION_WINDOW):
                weakest = at if abs(weights[at]) < abs(weights[weakest]) else weakest
            if abs(weights[weakest]) < abs(block[0, i, j]):
                pool[weakest - room] = labels[j]
                for plane in range(planes):
                    weights[weakest + plane * room] = block[plane, i, j]
    return len(ids)


@kernel
def add_steps(block: Floats, values: Floats, steps: Floats) -> None:
    for i in range(len(values)):
        for j in range(len(steps)):
            block[0, i, j] += values[i] * steps[j]
