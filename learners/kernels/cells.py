"""Kernels that read and write the cells of some labels in the rows of a patent's terms."""

import numpy as np

from learners.arrays import Floats, Ids, Ints
from learners.kernels.batch import Step, Terms
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import i64, u64
from learners.kernels.rows import (
    ABSENT,
    DENSE,
    FLOOR,
    HAS_DENSE,
    LENGTH,
    LONGEST,
    MASS,
    MOST_LOAD,
    PLANES,
    ROWS,
    START,
    TERM,
    USED,
    WIDEST,
    find_slots,
    longer,
    move,
    shape_of,
    slot_of,
    words_for,
)

Store = tuple[Ids, Ids, Ids, int]
"""A store as kernels take it: its table and pool, working memory, and the number of labels."""
Arrays = tuple[Ids, Ids, Ids]
"""The same without the number of labels, which each step has."""
Found = tuple[Ids, Ids]
"""Where the pool has the cells that were read, as [1 + label, term], and the terms' slots."""
Shortage = tuple[int, int]
"""The rows and pool words that a write needs in all, if the store lacks them; else `WRITTEN`."""
WRITTEN = (0, 0)
TOO_MANY_LABELS = (-1, -1)
"""The shortage of a store whose dense rows can no longer cover all labels."""
Progress = tuple[int, Shortage]
"""The first step of a batch that a rule has not taken, and what it lacked."""
_EVICTION_WINDOW = 16


@kernel
def store_at(arrays: Arrays, step: Step) -> Store:
    return arrays[0], arrays[1], arrays[2], step.label_count


@kernel
def read(store: Store, x: Terms, labels: Ints) -> tuple[Floats, Found]:
    """Copy the cells as [plane, label, term]. Plane 0 is the weights, and 1 their companions."""
    (table, pool, lines, _), terms = store, len(x[0])
    slots, weights = find_slots(table, pool, x[0]), pool.view(np.float32)
    # Any other label's place goes to line 0, so the scan of a row needs no branch.
    places = np.zeros((1 + len(labels), terms), np.uint32)
    for j, label in enumerate(labels):
        lines[label] = 1 + j
    for i in range(terms):
        start, length = u64(table[slots[i], START]), i64(table[slots[i], LENGTH])
        first, stride = shape_of(length)
        if length >= DENSE:
            for j in range(len(labels)):
                places[1 + j, i] = (i64(start) + labels[j]) * (labels[j] < stride)
        else:
            for at in range(start, start + u64(length)):
                places[lines[pool[at]], i] = at + u64(first)
        # Line 0 then keeps the distance from a weight to its companion.
        places[0, i] = stride
    for label in labels:
        lines[label] = 0
    cells = np.empty((i64(pool[PLANES]), len(labels), terms), np.float32)
    for plane in range(len(cells)):
        for j in range(len(labels)):
            for i in range(terms):
                cells[plane, j, i] = weights[_address(places, plane, j, i)]
    return cells, (places, slots)


@kernel
def write(store: Store, x: Terms, labels: Ints, cells: Floats, found: Found) -> Shortage:
    """Write cells back and add |x| to the terms' masses, or do nothing if the store lacks room.

    With a floor, smaller weights get no new cell and only established terms get a new row.
    """
    (table, pool, _, label_count), (ids, values, established), (places, slots) = store, x, found
    weights, masses = pool.view(np.float32), table.view(np.float32)
    if label_count > WIDEST and pool[HAS_DENSE]:
        return TOO_MANY_LABELS
    floor, longest, planes = weights[FLOOR], i64(pool[LONGEST]), len(cells)
    new_cells, rows, words = np.zeros(len(ids), np.int32), i64(pool[ROWS]), i64(pool[USED])
    for j in range(len(labels)):
        for i in range(len(ids)):
            new_cells[i] += _is_new(places[1 + j, i], cells[0, j, i], floor)
    for i in range(len(ids)):
        length = i64(table[slots[i], LENGTH])
        new_cells[i] *= (floor == 0) | established[i] | (length > 0)
        if new_cells[i]:
            needed = longer(length, i64(new_cells[i]), longest, label_count)
            rows += length == 0
            words += words_for(needed, planes) * (shape_of(needed) != shape_of(length))
    if rows > MOST_LOAD * len(table) or words > len(pool):
        return rows, words
    for i in range(len(ids)):
        masses[slots[i], MASS] += abs(values[i]) * np.float32(table[slots[i], LENGTH] > 0)
    for plane in range(planes):
        for j in range(len(labels)):
            for i in range(len(ids)):
                weights[_address(places, plane, j, i)] = cells[plane, j, i]
    weights[ABSENT] = 0
    for i in range(len(ids)):
        if new_cells[i]:
            # Another new term may have taken the free slot that this one was shown.
            slot = u64(slots[i]) if table[slots[i], TERM] == ids[i] else slot_of(table, ids[i])
            if not table[slot, LENGTH]:
                table[slot, TERM], masses[slot, MASS] = ids[i], abs(values[i])
                pool[ROWS] += 1
            length = longer(i64(table[slot, LENGTH]), i64(new_cells[i]), longest, label_count)
            _insert(table, pool, weights, slot, length, labels, cells, places, i)
    return WRITTEN


@kernel
def add(store: Store, x: Terms, labels: Ints, steps: Floats) -> Shortage:
    """w += step · x, for each label."""
    (cells, found), values = read(store, x, labels), x[1]
    for j, step in enumerate(steps):
        for i in range(len(values)):
            cells[0, j, i] += values[i] * step
    return write(store, x, labels, cells, found)


@inlined
def _address(places: Ids, plane: int, j: int, i: int) -> int:
    place = places[1 + j, i]
    return u64(place) + u64(places[0, i]) * u64((plane > 0) & (place != ABSENT))


@inlined
def _is_new(place: np.uint32, weight: np.float32, floor: np.float32) -> bool:
    return bool((place == ABSENT) & (abs(weight) > floor))


@inlined
def _insert(
    table: Ids,
    pool: Ids,
    weights: Floats,
    slot: int,
    length: int,
    labels: Ints,
    cells: Floats,
    places: Ids,
    i: int,
) -> None:
    """Give term i its new cells. In a row of the longest length, each replaces a smaller one."""
    old, (first, stride) = i64(table[slot, LENGTH]), shape_of(length)
    if (first, stride) != shape_of(old):
        move(table, pool, slot, length)
    table[slot, LENGTH], start, added = length, i64(table[slot, START]), 0
    for j in range(len(labels)):
        if not _is_new(places[1 + j, i], cells[0, j, i], weights[FLOOR]):
            continue
        at, added = old + added, added + 1
        if length >= DENSE:
            at = labels[j]
        else:
            if at >= length:
                at = _weakest(weights, start + first, length, i64(table[slot, MASS]) + at - old)
                if abs(weights[start + first + at]) >= abs(cells[0, j, i]):
                    continue
            pool[u64(start + at)] = labels[j]
        for plane in range(len(cells)):
            weights[u64(start + first + plane * stride + at)] = cells[plane, j, i]


@inlined
def _weakest(weights: Floats, first: int, length: int, chance: int) -> int:
    """Return the place of the smallest weight in one window of a row."""
    weakest = window = chance % (length // _EVICTION_WINDOW) * _EVICTION_WINDOW
    for at in range(window + 1, window + _EVICTION_WINDOW):
        if abs(weights[u64(first + at)]) < abs(weights[u64(first + weakest)]):
            weakest = at
    return weakest
