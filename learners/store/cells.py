"""Kernels that score with a store's rows, and that read and write blocks of their cells."""

from typing import NamedTuple

import numpy as np

from learners.numerics import Flags, Floats, Ids, Ints, Slots, i64, kernel, leaf, u64
from learners.store.rows import (
    ABSENT,
    DENSE,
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
_SPARE_ROWS = 4


class Block(NamedTuple):
    """A copy of the cells of some terms and labels."""

    cells: Floats
    """As [plane, label, term]."""
    labels: Ints
    label_count: int
    slots: Slots
    places: Ids
    """As [label, term]. The last row has each term's distance from one plane to the next."""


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
    terms, count, weights = len(slots), len(labels), pool.view(np.float32)
    cells = np.empty((pool[PLANES], count, terms), np.float32)
    # Every other label lands in a spare row, which keeps the scan free of branches.
    places = np.empty((count + _SPARE_ROWS, terms), np.uint32)
    starts, widths, strides = places[-3], places[-2], places[-1]
    for i in range(terms):
        length = i64(table[slots[i], LENGTH])
        starts[i], strides[i] = table[slots[i], START], shape_of(length)[1]
        widths[i] = max(length - DENSE, 0)
    offsets, flat = np.full(label_count, count * terms, np.uint32), places.ravel()
    for j in range(count):
        offsets[labels[j]], label = j * terms, np.uint32(labels[j])
        for i in range(terms):
            places[j, i] = np.uint32(starts[i] + label) if label < widths[i] else np.uint32(ABSENT)
    for i in range(terms):
        start, length = u64(starts[i]), u64(0 if widths[i] else table[slots[i], LENGTH])
        stride = u64(strides[i])
        for at in range(start, start + length):
            flat[u64(offsets[pool[at]]) + u64(i)] = at + stride
    for j in range(count):
        for i in range(terms):
            cells[0, j, i] = weights[places[j, i]]
        for i in range(terms if len(cells) > 1 else 0):
            cells[1, j, i] = weights[u64(places[j, i] + strides[i] * (places[j, i] != ABSENT))]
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
    fresh, strides = np.zeros(len(ids), np.int32), places[-1]
    for j in range(count):
        for i in range(len(ids)):
            fresh[i] += _is_new(places[j, i], cells[0, j, i], floor)
    growing, grown = np.empty(len(ids) + 1, np.uint64), 0
    for i in range(len(ids)):
        growing[grown] = i
        grown += (fresh[i] > 0) & ((floor == 0) | established[i] | (strides[i] > 0))
    rows, words = i64(pool[ROWS]), i64(pool[USED])
    for i in growing[:grown]:
        length = i64(table[slots[i], LENGTH])
        needed = longer(length, fresh[i], pool[LONGEST], label_count)
        rows += length == 0
        words += words_for(needed, planes) * (shape_of(needed) != shape_of(length))
    if rows > MOST_LOAD * len(table) or words > len(pool) or is_outgrown(pool, label_count):
        return rows, words
    for i in range(len(ids)):
        masses[slots[i], MASS] += abs(values[i]) * np.float32(strides[i] > 0)
    for j in range(count):
        for i in range(len(ids)):
            weights[places[j, i]] = cells[0, j, i]
        for i in range(len(ids) if planes > 1 else 0):
            weights[u64(places[j, i] + strides[i] * (places[j, i] != ABSENT))] = cells[1, j, i]
    weights[ABSENT], newcomers = 0, np.empty(count + 1, np.uint32)
    for i in growing[:grown]:
        # Another new term may have taken the free slot that this one was shown.
        slot = slots[i] if table[slots[i], TERM] == ids[i] else slot_of(table, ids[i])
        if not table[slot, LENGTH]:
            table[slot, TERM], masses[slot, MASS] = ids[i], abs(values[i])
            pool[ROWS] += 1
        found = u64(0)
        for j in range(count):
            newcomers[found] = j
            found += u64(_is_new(places[j, i], cells[0, j, i], floor))
        _insert(table, pool, slot, cells, labels, label_count, i, newcomers, fresh[i])
    return WRITTEN


@leaf
def _is_new(place: np.uint32, weight: np.float32, floor: np.float32) -> bool:
    return bool((place == ABSENT) & (abs(weight) > floor))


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
        j, at = newcomers[n], old + n
        if length >= DENSE:
            at = labels[j]
        else:
            if at >= length:
                at = _weakest(weights, start + first, length, i64(table[slot, MASS]) + n)
                if abs(weights[start + first + at]) >= abs(cells[0, j, i]):
                    continue
            pool[u64(start + at)] = labels[j]
        for plane in range(len(cells)):
            weights[u64(start + first + plane * stride + at)] = cells[plane, j, i]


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
    for j in range(len(steps)):
        step = steps[j]
        for i in range(len(ids)):
            cells[0, j, i] += values[i] * step
    return scatter(table, pool, ids, values, established, block)
