"""Kernels that sum over the rows of a step's terms, for every label in them.

The candidates are the first `WIDEST` labels, which dense rows cover, and any other that has a sum.
Each kernel writes them to the step's scores, and returns them with any true labels that they lack.
"""

import numpy as np

from learners.arrays import Floats, Ids, Ints
from learners.kernels.batch import Scores, Terms
from learners.kernels.candidates import is_among
from learners.kernels.cells import Store
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32, i64, log_ratio, u64
from learners.kernels.rows import DENSE, LENGTH, MASS, START, WIDEST, find_slots, shape_of


@kernel
def dot(store: Store, x: Terms, true: Ints, out: Scores, step: int) -> tuple[Ints, Floats]:
    """Σ x · w"""
    (table, pool, zeros, label_count), values = store, x[1]
    slots, weights = find_slots(table, pool, x[0]), pool.view(np.float32)
    sums = zeros.view(np.float32)
    for i, slot in enumerate(slots):
        start, length, value = u64(table[slot, START]), i64(table[slot, LENGTH]), values[i]
        for label in range(u64(min(max(length - DENSE, 0), label_count))):
            sums[label] += value * weights[start + label]
    for i, slot in enumerate(slots):
        start, length, value = u64(table[slot, START]), i64(table[slot, LENGTH]), values[i]
        first = start + u64(shape_of(length)[0])
        for at in range(u64(0 if length >= DENSE else length)):
            sums[pool[start + at]] += value * weights[first + at]
    return _take(store, slots, true, out, step)


@kernel
def log_odds_dot(
    store: Store, x: Terms, share: float, true: Ints, out: Scores, step: int
) -> tuple[Ints, Floats, float]:
    """Σ x · (f(w) − f(0)), where f(w) = log((w + sm) / (m − w + sm)) for a term of mass m.

    Also return Σ x over the terms that have a row.
    """
    (table, pool, zeros, label_count), values = store, x[1]
    slots, weights = find_slots(table, pool, x[0]), pool.view(np.float32)
    sums, masses = zeros.view(np.float32), table.view(np.float32)
    gains, known = np.empty(WIDEST, np.float32), f32(0)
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
    labels, scores = _take(store, slots, true, out, step)
    return labels, scores, float(known)


@kernel
def _take(store: Store, slots: Ids, true: Ints, out: Scores, step: int) -> tuple[Ints, Floats]:
    """Move the sums out, and leave zeros. A step has room for one more than all labels."""
    (table, pool, zeros, label_count), labels, scores = store, out.labels[step], out.values[step]
    sums, count, knows = zeros.view(np.float32), min(label_count, WIDEST), False
    for label in range(count):
        labels[label], scores[label] = label, sums[label]
    for label in range(count):
        sums[label] = 0
    for slot in slots:
        start, length = u64(table[slot, START]), i64(table[slot, LENGTH])
        knows |= length > 0
        beyond = length if label_count > WIDEST and length < DENSE else 0
        for at in range(start, start + u64(beyond)):
            label = pool[at]
            labels[u64(count)], scores[u64(count)] = label, sums[label]
            count += sums[label] != 0
            sums[label] = 0
    out.counts[step], out.knows[step] = count, knows
    for label in true:
        if label >= WIDEST and not is_among(label, labels[WIDEST:count]):
            labels[count], scores[count] = label, 0
            count += 1
    return labels[:count], scores[:count]
