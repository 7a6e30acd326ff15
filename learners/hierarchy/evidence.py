"""A first guess at each candidate's odds, and what the network is told in order to correct it."""

import numpy as np

from learners.arrays import Floats, Ids, Ints
from learners.hierarchy.candidates import (
    BEST_TITLE,
    BROADER_SHARE,
    BROADER_TITLE,
    CLOSEST,
    COSINES,
    NARROWER_SHARE,
    ODDS,
    OFFERED,
    SHARE,
    SHARP_SHARE,
    SIBLING_SHARE,
    TITLE,
    TITLES,
)
from learners.kernels.candidates import largest
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import clip, exp, f32, i64, log

OTHER_INPUTS = 30
"""The inputs beside the two for each member."""
_TITLE_WEIGHT = 3
_LARGEST_SCORE = 6


@inlined
def _odds(probability: f32) -> f32:
    bounded = min(max(probability, f32(1e-5)), f32(1 - 1e-4))
    return bounded / (f32(1) - bounded)


@kernel
def guess_at_top(known: Floats, patents: int) -> Ints:
    """Fill in the odds from the flat model's probabilities. Titles stand in while it is young."""
    weight = f32(_TITLE_WEIGHT) / np.sqrt(f32(1 + patents))
    for row in range(len(known)):
        title = known[row, BEST_TITLE]
        known[row, ODDS] = _odds(known[row, OFFERED]) + weight * title * title
    return np.zeros(len(known), np.int32)


@kernel
def guess_below(
    labels: Ints,
    known: Floats,
    parents: Ints,
    examples: Ints,
    above: Ints,
    known_above: Floats,
    probability_above: Floats,
    examples_above: Ints,
    rows: Ids,
) -> Ints:
    """Fill in the odds, and return each parent's rank above. A label without one gets no odds."""
    ranks, weights = np.empty(len(labels), np.int32), np.empty(len(above), np.float32)
    for rank, parent in enumerate(above):
        rows[parent] = rank + 1
        weights[rank] = f32(0.6) * exp(f32(0.7) * log(probability_above[rank]))
    for row, label in enumerate(labels):
        rank = ranks[row] = i64(rows[parents[label]]) - 1
        if rank >= 0:
            votes = known[row, SHARE] + known[row, SHARP_SHARE] + known[row, NARROWER_SHARE] / 10
            of_votes = votes / (known_above[rank, SHARE] + known_above[rank, SHARP_SHARE] + 0.1)
            of_examples = examples[label] / (examples_above[rank] + 5)
            title = _TITLE_WEIGHT * known[row, BEST_TITLE] * known[row, BEST_TITLE]
            given_parent = of_votes + of_examples / 2 + title + known[row, OFFERED]
            known[row, ODDS] = weights[rank] * given_parent
    for parent in above:
        rows[parent] = 0
    return ranks


@kernel
def likeliest(known: Floats, count: int) -> Ints:
    """Return the rows with the highest odds, best first."""
    odds, possible = np.empty(len(known), np.float32), 0
    for row in range(len(known)):
        odds[row] = known[row, ODDS]
        possible += odds[row] > 0
    return largest(odds, min(count, possible))


@kernel
def describe(
    known: Floats,
    examples: Ints,
    scores: Floats,
    ranks: Ints,
    known_above: Floats,
    probability_above: Floats,
    examples_above: Ints,
    scores_above: Floats,
    nearest: float,
    terms: int,
) -> Floats:
    """Return the inputs as [input, candidate], each scaled to about ±1."""
    inputs = np.empty((OTHER_INPUTS + 2 * len(scores), len(known)), np.float32)
    best_title, shares, closest = f32(0), f32(0.5), f32(nearest + 1e-6)
    for at in range(len(known)):
        best_title, shares = max(best_title, known[at, BEST_TITLE]), shares + known[at, SHARE]
    for at in range(len(known)):
        x, own, rank, seen = inputs[:, at], known[at], ranks[at], f32(examples[at])
        parent = known_above[rank]
        # The patent
        x[0], x[1], x[2] = 1, log(terms + 1) - f32(4.4), 3 * np.sqrt(closest) - 1.5
        x[3], x[4] = log(shares) - 1, 5 * best_title
        # The first guess, and the label's examples
        x[5], x[6] = log(own[ODDS] + f32(1e-6)) / 3 + 1, log(at + 1) - 2.5
        x[7], x[8] = log(seen + f32(1)) / 3 - 1, seen == 0
        # Its votes
        x[9], x[10] = 3 * np.sqrt(own[SHARE]), 3 * np.sqrt(own[SHARP_SHARE])
        x[11], x[12] = 3 * np.sqrt(own[CLOSEST]), own[CLOSEST] / closest
        x[13] = 4 * np.sqrt(own[COSINES] / (seen + f32(1)))
        # Its title, and those below it
        x[14], x[15], x[16] = 5 * own[TITLE], 5 * own[BEST_TITLE], 3 * np.sqrt(own[TITLES])
        # Its relatives at its own level
        x[17], x[18] = 3 * np.sqrt(own[NARROWER_SHARE]), 3 * np.sqrt(own[BROADER_SHARE])
        x[19], x[20] = 3 * np.sqrt(own[SIBLING_SHARE]), 5 * own[BROADER_TITLE]
        # Its parent, and its part of what the parent has
        x[21], x[22] = log(_odds(probability_above[rank])) / 3 + 0.5, 2 * probability_above[rank]
        x[23], x[24] = scores_above[rank], 3 * np.sqrt(parent[SHARE])
        x[25], x[26] = 5 * parent[TITLE], 5 * parent[BEST_TITLE]
        x[27] = min(2 * own[SHARE] / (parent[SHARE] + f32(0.02)), 3)
        x[28] = min(own[BEST_TITLE] / (parent[BEST_TITLE] + f32(0.01)), 1)
        x[29] = log((seen + f32(0.3)) / f32(max(examples_above[rank], seen) + 1)) / 2 + 1.5
    # Each member's score, and its gap to that member's best.
    for member in range(len(scores)):
        row, highest = OTHER_INPUTS + 2 * member, f32(-_LARGEST_SCORE)
        for at in range(len(known)):
            highest = max(highest, clip(scores[member, at], f32(_LARGEST_SCORE)))
        for at in range(len(known)):
            score = clip(scores[member, at], f32(_LARGEST_SCORE))
            inputs[row, at], inputs[row + 1, at] = 2 * score, highest - score
    return inputs
