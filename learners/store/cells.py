"""Kernels that score with a store's rows, and that read and write blocks of their cells."""

from typing import NamedTuple

import numpy as np

from learners.numerics import Flags, Floats, Ids, Ints, Slots, i64, kernel, leaf, u64
from learners.store.rows import (
    ABSENT,
    DENSE,
    DISCARD,
    FLOOR,
    LENGTH,
    LONGEST,
    MASS,
    MOST_LOAD,
    PLANES,
    ROWS,
    START,
    TERM,
    USED,
    fetch_row,
    find_rows,
    is_outgrown,
    longer,
    move,
    shape_of,
    slot_of,
    words_for,
)

Shortage = tuple[int, int]
"""How many rows and pool words a write needs in all, if the store lacks them; else `WRITTEN`."""
WRITTEN = (0, 0)
Progress = tuple[int, Shortage]
"""How many steps of a batch are done, and what the next one lacks."""
_EVICTION_WINDOW = 16


class Block(NamedTuple):
    """A copy of the cells of some terms and labels."""

    cells: Floats
    """As [plane, term, label]."""
    labels: Ints
    label_count: int
    slots: Slots
    places: Ids


@kernel
def sweep(table: Ids, pool: Ids, ids: Ids, values: Floats, scores: Floats) -> Slots:
    """Write each label's dot product with the values, and return the terms' slots."""
    slots = find_rows(table, pool, ids)
    _sweep(table, pool, slots, values, scores)
    return slots


@leaf
def _sweep(table: Ids, pool: Ids, slots: Slots, values: Floats, scores: Floats) -> None:
    weights = pool.view(np.float32)
    for label in range(len(scores)):
        scores[label] = 0
    for i in range(len(slots)):
        fetch_row(table, pool, slots, i)
        start, length = u64(table[slots[i], START]), i64(table[slots[i], LENGTH])
        value = values[i]
        if length >= DENSE:
            for label in range(u64(min(length - DENSE, len(scores)))):
                scores[label] += value * weights[start + label]
        else:
            first = start + u64(shape_of(length)[0])
            for at in range(u64(length)):
                scores[pool[start + at]] += value * weights[first + at]


@kernel
def score(table: Ids, pool: Ids, ids: Ids, values: Floats, scores: Floats) -> None:
    """`sweep` for Python, which has no use for the slots."""
    sweep(table, pool, ids, values, scores)


@kernel
def gather(table: Ids, pool: Ids, slots: Slots, labels: Ints, label_count: int) -> Block:
    count, weights = len(labels), pool.view(np.float32)
    cells = np.empty((pool[PLANES], len(slots), count), np.float32)
    # Every other label lands in a spare last column, which keeps the scan free of branches.
    places = np.full((len(slots), count + 1), ABSENT, np.uint32)
    columns = np.full(label_count, count, np.uint32)
    for j in range(count):
        columns[labels[j]] = j
    for i in range(len(slots)):
        start, length = u64(table[slots[i], START]), i64(table[slots[i], LENGTH])
        first, stride = shape_of(length)
        if length >= DENSE:
            for j in range(count):
                places[i, j] = (i64(start) + labels[j]) * (labels[j] < stride)
        else:
            for at in range(start, start + u64(length)):
                places[i, columns[pool[at]]] = at + u64(first)
        for plane in range(len(cells)):
            for j in range(count):
                place = places[i, j]
                cells[plane, i, j] = weights[u64(place + plane * stride * (place != ABSENT))]
    return Block(cells, labels, label_count, slots, places)


@kernel
def scatter(
    table: Ids, pool: Ids, ids: Ids, values: Floats, established: Flags, block: Block
) -> Shortage:
    """Write a gathered block back, or nothing if the store lacks room.

    With a floor, smaller weights get no new cell and only established terms get a new row.
    """
    cells, labels, label_count, slots, places = block
    weights, masses = pool.view(np.float32), table.view(np.float32)
    planes, count, floor = len(cells), len(labels), weights[FLOOR]
    newcomers, fresh = np.empty((len(ids), count + 1), np.uint32), np.empty(len(ids), np.int64)
    growing, grown = np.empty(len(ids) + 1, np.uint64), 0
    for i in range(len(ids)):
        found = u64(0)
        for j in range(count):
            newcomers[i, found] = j
            found += u64((places[i, j] == ABSENT) & (abs(cells[0, i, j]) > floor))
        fresh[i], growing[grown] = found, i
        grown += (found > 0) & ((floor == 0) | established[i] | (table[slots[i], LENGTH] > 0))
    rows, words = i64(pool[ROWS]), i64(pool[USED])
    for i in growing[:grown]:
        length = i64(table[slots[i], LENGTH])
        needed = longer(length, fresh[i], pool[LONGEST], label_count)
        rows += length == 0
        words += words_for(needed, planes) * (shape_of(needed) != shape_of(length))
    if rows > MOST_LOAD * len(table) or words > len(pool) or is_outgrown(pool, label_count):
        return rows, words
    for i in range(len(ids)):
        length = i64(table[slots[i], LENGTH])
        masses[slots[i], MASS] += abs(values[i]) * np.float32(length > 0)
        for plane in range(planes):
            offset = plane * shape_of(length)[1]
            for j in range(count):
                place = DISCARD if places[i, j] == ABSENT else places[i, j] + offset
                weights[u64(place)] = cells[plane, i, j]
    weights[DISCARD] = 0
    for i in growing[:grown]:
        # Another new term may have taken the free slot that this one was shown.
        slot = slots[i] if table[slots[i], TERM] == ids[i] else slot_of(table, ids[i])
        if not table[slot, LENGTH]:
            table[slot, TERM], masses[slot, MASS] = ids[i], abs(values[i])
            pool[ROWS] += 1
        _insert(table, pool, slot, cells, labels, label_count, i, newcomers, fresh[i])
    return WRITTEN


@leaf
def _insert(
    table: Ids,
    pool: Ids,
    slot: int,
    cells: Floats,
    labels: Ints,
    label_count: int,
    i: int,
    newcomers: Ids,
    count: int,
) -> None:
    """Give a row new cells. In one of the longest length, each takes the place of a smaller one."""
    weights, old = pool.view(np.float32), i64(table[slot, LENGTH])
    length = longer(old, count, pool[LONGEST], label_count)
    first, stride = shape_of(length)
    if (first, stride) != shape_of(old):
        move(table, pool, slot, length)
    table[slot, LENGTH], start = length, i64(table[slot, START])
    for n in range(count):
        j, at = newcomers[i, n], old + n
        if length >= DENSE:
            at = labels[j]
        else:
            if at >= length:
                at = _weakest(weights, start + first, length, i64(table[slot, MASS]) + n)
                if abs(weights[start + first + at]) >= abs(cells[0, i, j]):
                    continue
            pool[u64(start + at)] = labels[j]
        for plane in range(len(cells)):
            weights[u64(start + first + plane * stride + at)] = cells[plane, i, j]


@leaf
def _weakest(weights: Floats, first: int, length: int, chance: int) -> int:
    """Return the place of the smallest weight in one window of a row."""
    window = chance % (length // _EVICTION_WINDOW) * _EVICTION_WINDOW
    bits, least = weights.view(np.uint32), 2**62
    for at in range(window, window + _EVICTION_WINDOW):
        least = min(least, (i64(bits[u64(first + at)]) & 0x7FFFFFFF) << 16 | at)
    return least & 0xFFFF


@kernel
def add(
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    established: Flags,
    slots: Slots,
    labels: Ints,
    steps: Floats,
    label_count: int,
) -> Shortage:
    """Add a multiple of the values to each of the labels' weights."""
    if not len(labels):
        return WRITTEN
    block = gather(table, pool, slots, labels, label_count)
    cells = block.cells
    for i in range(len(ids)):
        for j in range(len(steps)):
            cells[0, i, j] += values[i] * steps[j]
    return scatter(table, pool, ids, values, established, block)
