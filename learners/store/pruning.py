"""Kernels that resize a store's table and squeeze its pool in place."""

import numpy as np

from learners.numerics import Ids, Longs, f32, kernel
from learners.store.rows import (
    FREE_LISTS,
    HEADER,
    LENGTH,
    MASS,
    MOST_LOAD,
    ROOM,
    ROWS,
    START,
    TERM,
    USED,
    slot_of,
)

GRADES = 2**15
TABLE_HEADROOM = 1.25


@kernel
def rehash(old: Ids, new: Ids) -> None:
    for slot in range(len(old)):
        if old[slot, LENGTH]:
            target = slot_of(new, old[slot, TERM])
            for column in range(4):
                new[target, column] = old[slot, column]


@kernel
def _grade(weight: np.float32, mass: np.float32) -> int:
    """Rate a weight by its size and by how much its term is used, on a logarithmic scale."""
    return int(f32(abs(weight) * np.sqrt(mass)).view(np.int32) >> 16) & (GRADES - 1)


@kernel
def bytes_by_grade(table: Ids, pool: Ids, planes: int) -> Longs:
    """Return how many bytes dropping each grade would free, once all lower ones are gone."""
    freed = np.zeros(GRADES, np.int64)
    weights, masses = pool.view(np.float32), table.view(np.float32)
    for slot in range(len(table)):
        length = np.int64(table[slot, LENGTH])
        if not length:
            continue
        room, best = np.int64(ROOM[length]), 0
        first, cell_bytes = table[slot, START] + room, 4 * (planes + 1) * room // length
        for at in range(first, first + length):
            grade = _grade(weights[at], masses[slot, MASS])
            freed[grade] += cell_bytes
            best = max(best, grade)
        freed[best] += int(16 * TABLE_HEADROOM / MOST_LOAD)
    return freed


@kernel
def compact(
    table: Ids, pool: Ids, planes: int, by_address: Longs, lowest_grade: int, lowest_label: int
) -> None:
    """Drop cells under a grade or a label, renumber the labels from there, and close all gaps.

    Emptied slots break the table's probe chains, so it must be rehashed afterwards.
    """
    weights, masses = pool.view(np.float32), table.view(np.float32)
    kept = np.empty((planes + 1, len(ROOM)), np.uint32)
    used, rows = HEADER, 0
    for slot in by_address:
        start, length = np.int64(table[slot, START]), np.int64(table[slot, LENGTH])
        room, count = np.int64(ROOM[length]), 0
        for at in range(start, start + length):
            for plane in range(planes + 1):
                kept[plane, count] = pool[at + plane * room]
            kept[0, count] -= lowest_label
            grade = _grade(weights[at + room], masses[slot, MASS])
            count += (grade >= lowest_grade) & (pool[at] >= lowest_label)
        room = np.int64(ROOM[count])
        for plane in range(planes + 1):
            for at in range(count):
                pool[used + plane * room + at] = kept[plane, at]
        table[slot, START], table[slot, LENGTH] = used, count
        used += int(room) * (planes + 1)
        rows += count > 0
    pool[USED], pool[ROWS] = used, rows
    for free_list in range(FREE_LISTS, HEADER):
        pool[free_list] = 0
