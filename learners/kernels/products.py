"""Kernels that sum over the rows of a patent's terms, for every label in them.

Each writes to `taken` the sums of the first `WIDEST` labels, which dense rows cover, and then those
of any other labels that have one. It names the others in `others`, and returns their number.
"""

import numpy as np

from learners.arrays import Floats, Ids, Ints
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32, i64, log_ratio, u64
from learners.kernels.rows import DENSE, LENGTH, MASS, START, WIDEST, find_slots, shape_of


@kernel
def dot(
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    label_count: int,
    zeros: Ids,
    taken: Floats,
    others: Ints,
) -> int:
    """Σ x · w"""
    slots, weights, sums = find_slots(table, ids), pool.view(np.float32), zeros.view(np.float32)
    for i, slot in enumerate(slots):
        start, length, value = u64(table[slot, START]), i64(table[slot, LENGTH]), values[i]
        for label in range(u64(min(max(length - DENSE, 0), label_count))):
            sums[label] += value * weights[start + label]
    for i, slot in enumerate(slots):
        start, length, value = u64(table[slot, START]), i64(table[slot, LENGTH]), values[i]
        first = start + u64(shape_of(length)[0])
        for at in range(u64(0 if length >= DENSE else length)):
            sums[pool[start + at]] += value * weights[first + at]
    return _take(table, pool, slots, sums, label_count, taken, others)


@kernel
def log_odds_dot(
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    label_count: int,
    zeros: Ids,
    taken: Floats,
    others: Ints,
    share: float,
) -> tuple[int, float]:
    """Σ x · (f(w) − f(0)), where f(w) = log((w + sm) / (m − w + sm)) for a term of mass m.

    Also return Σ x over the terms that have a row.
    """
    slots, weights, sums = find_slots(table, ids), pool.view(np.float32), zeros.view(np.float32)
    masses, gains, known = table.view(np.float32), np.empty(WIDEST, np.float32), f32(0)
    for i, slot in enumerate(slots):
        start, length, value = u64(table[slot, START]), i64(table[slot, LENGTH]), values[i]
        if not length:
            continue
        mass, first = masses[slot, MASS], start + u64(shape_of(length)[0])
        prior, cells = f32(mass * share), u64(min(length % DENSE, label_count))
        unseen = f32(1) + mass / prior
        for at in range(cells):
            count = weights[first + at]
            gains[at] = value * log_ratio(
                unseen * (count + prior), max(mass - count, f32(0)) + prior
            )
        if length >= DENSE:
            for label in range(cells):
                sums[label] += gains[label]
        else:
            for at in range(cells):
                sums[pool[start + at]] += gains[at]
        known += value
    return _take(table, pool, slots, sums, label_count, taken, others), float(known)


@inlined
def _take(
    table: Ids, pool: Ids, slots: Ids, sums: Floats, label_count: int, taken: Floats, others: Ints
) -> int:
    """Move the sums out, and leave zeros."""
    first, count = min(label_count, WIDEST), 0
    for label in range(first):
        taken[label], sums[label] = sums[label], 0
    for i in range(len(slots) if label_count > WIDEST else 0):
        start, length = u64(table[slots[i], START]), i64(table[slots[i], LENGTH])
        for at in range(start, start + u64(0 if length >= DENSE else length)):
            label = pool[at]
            others[count], taken[first + count] = label, sums[label]
            count += sums[label] != 0
            sums[label] = 0
    return count
