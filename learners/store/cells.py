"""Kernels that read and write the cells of some labels, in the rows that `find_rows` found."""

import numpy as np

from learners.batch import Example
from learners.numerics import Floats, Ids, i64, leaf, u64
from learners.store.rows import (
    ABSENT,
    DENSE,
    FLOOR,
    LENGTH,
    LONGEST,
    MASS,
    MOST_LOAD,
    ROWS,
    START,
    TERM,
    USED,
    is_outgrown,
    longer,
    move,
    shape_of,
    slot_of,
    words_for,
)
from learners.store.scratch import Scratch
from learners.store.sweep import split_rows

Shortage = tuple[int, int]
"""How many rows and pool words a write needs in all, if the store lacks them; else `WRITTEN`."""
WRITTEN = (0, 0)
Progress = tuple[int, Shortage]
"""How many steps of a batch are done, and what the next one lacks."""
_EVICTION_WINDOW = 16


@leaf
def gather(pool: Ids, terms: int, changed: int, scratch: Scratch) -> None:
    """Copy the cells of the first `changed` labels of the scratch."""
    starts, lengths, offsets, cells = (
        scratch.starts,
        scratch.lengths,
        scratch.offsets,
        scratch.cells,
    )
    places, weights = scratch.places[1:], pool.view(np.float32)
    for j in range(changed):
        label = np.uint32(scratch.labels[j])
        offsets[label] = (1 + j) * places.shape[1]
        for i in range(terms):
            is_dense_cell = np.uint32(DENSE + label) < lengths[i]
            places[j, i] = np.uint32(starts[i] + label) if is_dense_cell else np.uint32(ABSENT)
    # Every other label lands in the spare row, which keeps the scan free of branches.
    flat = scratch.places.flat
    for i in split_rows(terms, scratch)[1]:
        start, first = u64(starts[i]), u64(shape_of(i64(lengths[i]))[0])
        for at in range(start, start + u64(lengths[i])):
            flat[u64(offsets[pool[at]]) + u64(i)] = at + first
    for j in range(changed):
        offsets[scratch.labels[j]] = 0
        for i in range(terms):
            cells[0, j, i] = weights[places[j, i]]
    if len(cells) > 1:
        strides = scratch.per_term[1]
        _find_strides(lengths, strides[:terms])
        for j in range(changed):
            for i in range(terms):
                cells[1, j, i] = weights[_companion(places[j, i], strides[i])]


@leaf
def scatter(table: Ids, pool: Ids, example: Example, changed: int, scratch: Scratch) -> Shortage:
    """Write the gathered cells back, or nothing if the store lacks room.

    With a floor, smaller weights get no new cell and only established terms get a new row.
    """
    cells, places, lengths = scratch.cells, scratch.places[1:], scratch.lengths
    weights, masses = pool.view(np.float32), table.view(np.float32)
    terms, planes, label_count = len(example.ids), len(cells), len(scratch.offsets)
    fresh, growing, grown, floor = scratch.places[0], scratch.per_term[0], u64(0), weights[FLOOR]
    for i in range(terms):
        fresh[i] = 0
    for j in range(changed):
        for i in range(terms):
            fresh[i] += _is_new(places[j, i], cells[0, j, i], floor)
    for i in range(terms):
        growing[grown] = i
        grown += u64((fresh[i] > 0) & ((floor == 0) | example.established[i] | (lengths[i] > 0)))
    rows, words = i64(pool[ROWS]), i64(pool[USED])
    for i in growing[:grown]:
        length = i64(lengths[i])
        needed = longer(length, i64(fresh[i]), i64(pool[LONGEST]), label_count)
        rows += length == 0
        words += words_for(needed, planes) * (shape_of(needed) != shape_of(length))
    if rows > MOST_LOAD * len(table) or words > len(pool) or is_outgrown(pool, label_count):
        return rows, words
    for i in range(terms):
        masses[scratch.slots[i], MASS] += abs(example.values[i]) * np.float32(lengths[i] > 0)
    for j in range(changed):
        for i in range(terms):
            weights[places[j, i]] = cells[0, j, i]
        for i in range(terms if planes > 1 else 0):
            weights[_companion(places[j, i], scratch.per_term[1, i])] = cells[1, j, i]
    weights[ABSENT] = 0
    for i in growing[:grown]:
        slot, term = u64(scratch.slots[i]), example.ids[i]
        # Another new term may have taken the free slot that this one was shown.
        slot = slot if table[slot, TERM] == term else slot_of(table, term)
        if not table[slot, LENGTH]:
            table[slot, TERM], masses[slot, MASS] = term, abs(example.values[i])
            pool[ROWS] += 1
        found = u64(0)
        for j in range(changed):
            scratch.newcomers[found] = j
            found += u64(_is_new(places[j, i], cells[0, j, i], floor))
        _insert(table, pool, slot, u64(i), i64(fresh[i]), scratch)
    return WRITTEN


@leaf
def add(table: Ids, pool: Ids, example: Example, changed: int, scratch: Scratch) -> Shortage:
    """Add the values, times its move, to each changed label's weights."""
    if not changed:
        return WRITTEN
    cells, values = scratch.cells, example.values
    gather(pool, len(values), changed, scratch)
    for j in range(changed):
        factor = scratch.moves[j]
        for i in range(len(values)):
            cells[0, j, i] += values[i] * factor
    return scatter(table, pool, example, changed, scratch)


@leaf
def _find_strides(lengths: Ids, strides: Ids) -> None:
    for i in range(len(strides)):
        strides[i] = shape_of(i64(lengths[i]))[1]


@leaf
def _companion(place: np.uint32, stride: np.uint32) -> int:
    return u64(place + stride * (place != ABSENT))


@leaf
def _is_new(place: np.uint32, weight: np.float32, floor: np.float32) -> bool:
    return bool((place == ABSENT) & (abs(weight) > floor))


@leaf
def _insert(table: Ids, pool: Ids, slot: int, i: int, count: int, scratch: Scratch) -> None:
    """Give a row new cells. In one of the longest length, each takes the place of a smaller one."""
    cells, labels = scratch.cells, scratch.labels
    weights, old = pool.view(np.float32), i64(table[slot, LENGTH])
    length = longer(old, count, i64(pool[LONGEST]), len(scratch.offsets))
    first, stride = shape_of(length)
    if (first, stride) != shape_of(old):
        move(table, pool, slot, length)
    table[slot, LENGTH], start = length, i64(table[slot, START])
    for n in range(count):
        j, at = scratch.newcomers[n], old + n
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
