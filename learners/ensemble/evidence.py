"""The blend of the members, and what the network is told about each of its best labels."""

from typing import NamedTuple

import numpy as np

from learners.arrays import Doubles, Floats, Ints
from learners.kernels.compiling import kernel
from learners.kernels.numerics import clip, exp, f32, log

OTHER_INPUTS = 12
"""The inputs beside the two for each member."""
_LARGEST_SCORE = 6
_VOTE_WEIGHT = 0.5


class Evidence(NamedTuple):
    labels: Ints
    """The blend's best, in its order."""
    blend: Floats
    inputs: Floats


@kernel
def blend_of(scores: Floats, weights: Doubles, shares: Floats) -> Floats:
    """Return the weighted mean of the members' rows of scores, plus the neighbours' votes."""
    blend, total = np.empty(len(shares), np.float32), 0.0
    for weight in weights:
        total += weight
    for at in range(len(blend)):
        blend[at] = f32(_VOTE_WEIGHT) * shares[at]
    for member in range(len(weights)):
        weight = f32(weights[member] / max(total, 1e-30))
        for at in range(len(blend)):
            blend[at] += weight * scores[member, at]
    return blend


@kernel
def describe(
    scores: Floats,
    shares: Floats,
    blend: Floats,
    places: Ints,
    labels: Ints,
    closest: Floats,
    together: Floats,
    examples: Ints,
    patents: int,
    terms: int,
) -> Floats:
    """Return the inputs as [input, label], each scaled to about ±1.

    The first three arguments cover the pool, in which `labels` are at `places`. `together` counts
    each label's co-occurrences with the leading few.
    """
    members, count = len(scores), len(labels)
    inputs = np.empty((2 * members + OTHER_INPUTS, count), np.float32)
    # Each member's score and the neighbours' two votes, each followed by its gap to the best.
    for at, place in enumerate(places):
        for member in range(members):
            inputs[2 * member, at] = clip(scores[member, place], f32(_LARGEST_SCORE))
        inputs[2 * members, at] = f32(3) * np.sqrt(shares[place])
        inputs[2 * members + 2, at] = f32(3) * np.sqrt(closest[at])
    for row in range(0, 2 * members + 4, 2):
        highest = inputs[row, 0]
        for at in range(count):
            highest = max(highest, inputs[row, at])
        for at in range(count):
            inputs[row + 1, at] = highest - inputs[row, at]
    # The chance of each label given the leaders, who count by a softmax of their blend.
    leaders, top, total = together.shape[1], blend[places[0]], f32(0)
    weights, follows = np.empty(leaders, np.float32), np.zeros(count, np.float32)
    for leader in range(leaders):
        weights[leader] = exp(f32(3) * (blend[places[leader]] - top))
        total += weights[leader]
    for leader in range(leaders):
        weight = weights[leader] / (total * f32(examples[labels[leader]] + 2))
        for at in range(count):
            follows[at] += weight * together[at, leader]
    lead = clip(top - blend[places[min(1, count - 1)]], f32(_LARGEST_SCORE))
    length, all_patents = log(f32(terms + 1)) - f32(4.4), log(f32(patents + 1))
    rest = inputs[2 * members + 4 :]
    for at in range(count):
        seen = f32(examples[labels[at]])
        rest[0, at] = log(seen + f32(1)) * f32(1 / 3) - f32(1)
        rest[1, at] = f32(3) * np.sqrt(follows[at])
        rest[2, at] = f32(2) * np.sqrt(together[at, 0] / (seen + f32(2)))
        rest[3, at] = (log(seen + f32(0.5)) - all_patents) * f32(0.5) + f32(2.5)
        rest[4, at] = log(f32(at + 1)) - f32(2)
        rest[5, at], rest[6, at], rest[7, at] = lead, length, 1
    return inputs
