"""Kernels that resize a store's table and squeeze its pool in place."""

import numpy as np

from learners.arrays import Ids, Longs
from learners.kernels.candidates import largest
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32, i64
from learners.kernels.rows import (
    DENSE,
    FREE_LISTS,
    FULL,
    HAS_DENSE,
    HEADER,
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
    shape_of,
    slot_of,
    words_for,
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


@inlined
def _grade(weight: np.float32, mass: np.float32) -> int:
    """Rate a weight by its size and by how much its term is used, on a logarithmic scale."""
    return i64(f32(abs(weight) * np.sqrt(mass)).view(np.int32) >> 16) & (GRADES - 1)


@kernel
def bytes_by_grade(table: Ids, pool: Ids) -> Longs:
    """Return about how many bytes dropping each grade would free, once all lower ones are gone."""
    freed = np.zeros(GRADES, np.int64)
    weights, masses = pool.view(np.float32), table.view(np.float32)
    for slot in range(len(table)):
        length = i64(table[slot, LENGTH])
        if not length:
            continue
        first = table[slot, START] + shape_of(length)[0]
        row, best = weights[first : first + length % DENSE], 0
        if length >= DENSE:
            # It frees nothing until it is short enough to turn sparse.
            row = row[largest(np.abs(row), FULL)]
        cell_bytes = 4 * words_for(length, pool[PLANES]) // len(row)
        for weight in row:
            grade = _grade(weight, masses[slot, MASS])
            freed[grade] += cell_bytes
            best = max(best, grade)
        freed[best] += int(16 * TABLE_HEADROOM / MOST_LOAD)
    return freed


@kernel
def compact(table: Ids, pool: Ids, by_address: Longs, lowest_grade: int, all_sparse: bool) -> None:
    """Drop the cells under a grade, and close all gaps.

    Emptied slots break the table's probe chains, so it must be rehashed afterwards.
    """
    weights, masses, planes = pool.view(np.float32), table.view(np.float32), i64(pool[PLANES])
    labels, kept = np.empty(WIDEST, np.int64), np.empty((planes, WIDEST), np.float32)
    used, rows, pool[HAS_DENSE] = HEADER, 0, 0
    for slot in by_address:
        start, length, count = i64(table[slot, START]), i64(table[slot, LENGTH]), 0
        first, stride = shape_of(length)
        for at in range(length % DENSE):
            labels[count] = at if length >= DENSE else pool[start + at]
            stored = False
            for plane in range(planes):
                kept[plane, count] = weights[start + first + plane * stride + at]
                stored |= kept[plane, count] != 0
            count += stored & (_grade(kept[0, count], masses[slot, MASS]) >= lowest_grade)
        if length >= DENSE and count > FULL and all_sparse:
            # Half its width always fits where the dense row was.
            best = largest(np.abs(kept[0, :count]), min(pool[LONGEST], stride // 128 * 32))
            count = len(best)
            labels[:count], kept[:, :count] = labels[best], kept[:, best]
        dense = length >= DENSE and count > FULL and not all_sparse
        length = length if dense else count
        first, stride = shape_of(length)
        pool[used : used + words_for(length, planes)] = 0
        for n in range(count):
            if not dense:
                pool[used + n] = labels[n]
            for plane in range(planes):
                at = labels[n] if dense else n
                weights[used + first + plane * stride + at] = kept[plane, n]
        table[slot, START], table[slot, LENGTH] = used, length
        used += words_for(length, planes)
        rows += length > 0
        pool[HAS_DENSE] |= dense
    pool[USED], pool[ROWS] = used, rows
    pool[FREE_LISTS:HEADER] = 0
