"""The candidate labels of a patent, and what the network is told about each."""

import numpy as np

from learners.batch import Example
from learners.ensemble.neighbours import CLOSEST, SHARES
from learners.lanes import LANES, add_product, load, spread, store
from learners.numerics import Floats, Ids, Ints, exp, f32, kernel, leaf, log
from learners.rankings import best_labels
from learners.store.cells import Shortage, gather, scatter
from learners.store.scratch import Scratch
from learners.store.sweep import find_rows, sweep_into_zeros

CANDIDATES = 64
BLEND, FOLLOWS, ACCOMPANIES = range(3)
"""The rows of a patent's signals, which have a column for each label."""
SIGNALS = 3
OTHER_INPUTS = 12
"""The inputs beside the two for each learner."""
_VOTE_WEIGHT = 0.5
LEADERS = 5
_LARGEST_SCORE = 6


@kernel
def choose_candidates(scores: Floats, trust: Floats, votes: Floats, signals: Floats) -> Ints:
    """Fill in the blend of learners and votes, and return its best labels."""
    _blend(scores, trust, votes[SHARES], signals[BLEND])
    return best_labels(signals[BLEND], CANDIDATES)


@leaf
def _blend(scores: Floats, trust: Floats, shares: Floats, blend: Floats) -> None:
    """Across all learners at once, so that the sum stays in registers."""
    width, whole = len(blend), len(blend) // LANES * LANES
    for label in range(0, whole, LANES):
        lanes = add_product(spread(0), load(shares, label), spread(_VOTE_WEIGHT))
        for row in range(len(trust)):
            if trust[row]:
                lanes = add_product(lanes, load(scores, row * width + label), spread(trust[row]))
        store(blend, label, lanes)
    for label in range(whole, width):
        blend[label] = f32(_VOTE_WEIGHT) * shares[label]
        for row in range(len(trust)):
            if trust[row]:
                blend[label] += trust[row] * scores[row, label]


@kernel
def count_company(table: Ids, pool: Ids, scratch: Scratch, true: Ints) -> Shortage:
    """Count each pair of labels that were confirmed together, with one in a term's place."""
    count, terms = len(true), true.view(np.uint32)
    example = Example(terms, np.full(count, 1, np.float32), np.full(count, True), true, terms[:0])
    for j in range(count):
        scratch.labels[j] = true[j]
    find_rows(table, example, scratch)
    gather(pool, count, count, scratch)
    for i in range(count):
        for j in range(count):
            scratch.cells[0, i, j] += i != j
    return scatter(table, pool, example, count, scratch)


@kernel
def add_company(
    table: Ids, pool: Ids, scratch: Scratch, examples: Ints, candidates: Ints, signals: Floats
) -> None:
    """Fill in how often each candidate came with the leading ones, and with the first alone."""
    follows, accompanies = signals[FOLLOWS], signals[ACCOMPANIES]
    for label in candidates:
        follows[label] = accompanies[label] = 0
    leaders = candidates[:LEADERS].view(np.uint32)
    weights, total = np.empty(len(leaders), np.float32), f32(0)
    for at in range(len(leaders)):
        weights[at] = exp(3 * (signals[BLEND, leaders[at]] - signals[BLEND, leaders[0]]))
        total += weights[at]
    for at in range(len(leaders)):
        weights[at] /= total * f32(examples[leaders[at]] + 2)
    unused = np.empty(0, np.bool_), candidates[:0], leaders[:0]
    sweep_into_zeros(table, pool, Example(leaders, weights, *unused), follows, scratch)
    weights[0] = 1
    sweep_into_zeros(table, pool, Example(leaders[:1], weights[:1], *unused), accompanies, scratch)


@leaf
def bounded(score: f32) -> f32:
    return min(max(score, f32(-_LARGEST_SCORE)), f32(_LARGEST_SCORE))


@kernel
def describe(
    scores: Floats,
    trust: Floats,
    votes: Floats,
    signals: Floats,
    candidates: Ints,
    examples: Ints,
    patents: int,
    terms: int,
) -> Floats:
    """Return the inputs as [input, candidate], each scaled to about ±1."""
    count = len(candidates)
    inputs = np.empty((2 * len(trust) - 2 + OTHER_INPUTS, count), np.float32)
    blend, i = signals[BLEND], 0
    for row in range(len(trust)):
        if trust[row]:
            for at in range(count):
                inputs[i, at] = bounded(scores[row, candidates[at]])
            i += 2
    for row in (SHARES, CLOSEST):
        for at in range(count):
            inputs[i, at] = f32(3) * np.sqrt(votes[row, candidates[at]])
        i += 2
    for row in range(0, i, 2):
        best = inputs[row, 0]
        for at in range(count):
            best = max(best, inputs[row, at])
        for at in range(count):
            inputs[row + 1, at] = best - inputs[row, at]
    lead = bounded(blend[candidates[0]] - blend[candidates[min(1, count - 1)]])
    length, all_patents = log(terms + 1) - f32(4.4), log(patents + 1)
    for at in range(count):
        label = candidates[at]
        inputs[i, at] = examples[label]
        inputs[i + 1, at], inputs[i + 2, at] = signals[FOLLOWS, label], signals[ACCOMPANIES, label]
        inputs[i + 5, at], inputs[i + 6, at], inputs[i + 7, at] = lead, length, 1
    for at in range(count):
        seen = inputs[i, at]
        inputs[i + 1, at] = f32(3) * np.sqrt(inputs[i + 1, at])
        inputs[i + 2, at] = f32(2) * np.sqrt(inputs[i + 2, at] / (seen + f32(2)))
        inputs[i, at] = log(seen + f32(1)) * f32(1 / 3) - f32(1)
        inputs[i + 3, at] = (log(seen + f32(0.5)) - all_patents) * f32(0.5) + f32(2.5)
        inputs[i + 4, at] = log(at + 1) - f32(2)
    return inputs
