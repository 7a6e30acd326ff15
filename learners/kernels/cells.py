"""Kernels that read and write the cells of some labels in the rows of a patent's terms."""

import numpy as np

from learners.arrays import Flags, Floats, Ids, Ints
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import i64, u64
from learners.kernels.rows import (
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
    find_slots,
    longer,
    move,
    shape_of,
    slot_of,
    words_for,
)

WRITTEN = (0, 0)
_EVICTION_WINDOW = 16


@kernel
def read(table: Ids, pool: Ids, ids: Ids, labels: Ints, zeros: Ids) -> tuple[Floats, Ids, Ids]:
    """Return the cells as [plane, label, term], their places as [term, 1 + label], and slots."""
    slots, weights = find_slots(table, ids), pool.view(np.float32)
    cells = np.empty((i64(pool[PLANES]), len(labels), len(ids)), np.float32)
    # Any other label's place goes to column 0, so the scan of a row needs no branch.
    places, columns = np.zeros((len(ids), 1 + len(labels)), np.uint32), zeros
    for j, label in enumerate(labels):
        columns[label] = 1 + j
    for i, slot in enumerate(slots):
        start, length = u64(table[slot, START]), i64(table[slot, LENGTH])
        if length >= DENSE:
            for j in range(len(labels)):
                if DENSE + labels[j] < length:
                    places[i, 1 + j] = start + u64(labels[j])
        else:
            first = u64(shape_of(length)[0])
            for at in range(start, start + u64(length)):
                places[i, columns[pool[at]]] = at + first
    for label in labels:
        columns[label] = 0
    for plane in range(len(cells)):
        for i, slot in enumerate(slots):
            offset = plane * shape_of(i64(table[slot, LENGTH]))[1]
            for j in range(len(labels)):
                place = i64(places[i, 1 + j])
                cells[plane, j, i] = weights[u64(place + offset * (place != ABSENT))]
    return cells, places, slots


@kernel
def write(
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    established: Flags,
    labels: Ints,
    cells: Floats,
    places: Ids,
    slots: Ids,
    label_count: int,
) -> tuple[int, int]:
    """Write cells back. If the store lacks room, return the rows and pool words that it needs.

    With a floor, smaller weights get no new cell and only established terms get a new row.
    """
    weights, masses = pool.view(np.float32), table.view(np.float32)
    floor, longest, planes = weights[FLOOR], i64(pool[LONGEST]), len(cells)
    new_cells, rows, words = np.empty(len(ids), np.int32), i64(pool[ROWS]), i64(pool[USED])
    for i, slot in enumerate(slots):
        length, count = i64(table[slot, LENGTH]), 0
        for j in range(len(labels)):
            count += _is_new(places[i, 1 + j], cells[0, j, i], floor)
        new_cells[i] = count = count * ((floor == 0) | established[i] | (length > 0))
        if count:
            needed = longer(length, count, longest, label_count)
            rows += length == 0
            words += words_for(needed, planes) * (shape_of(needed) != shape_of(length))
    if rows > MOST_LOAD * len(table) or words > len(pool):
        return rows, words
    for i, slot in enumerate(slots):
        length = i64(table[slot, LENGTH])
        masses[slot, MASS] += abs(values[i]) * np.float32(length > 0)
        for plane in range(planes):
            offset = plane * shape_of(length)[1]
            for j in range(len(labels)):
                place = i64(places[i, 1 + j])
                weights[u64(place + offset * (place != ABSENT))] = cells[plane, j, i]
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
        if not _is_new(places[i, 1 + j], cells[0, j, i], weights[FLOOR]):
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
