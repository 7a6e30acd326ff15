"""Find the labels that a hinge loss would move."""

import numpy as np

from learners.arrays import Floats, Ints
from learners.kernels.candidates import is_among, place_of
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32

MOST_NEGATIVES = 64
"""Only this many of the highest false labels are lowered at once, which bounds an update."""


@kernel
def violators(
    labels: Ints, scores: Floats, true: Ints, positive_margin: float, negative_margin: float
) -> tuple[Ints, Floats]:
    """Return the labels on the wrong side of their margin, and ℓ, the signed distance to it."""
    room, count = len(true) + MOST_NEGATIVES, 0
    found, losses = np.empty(room, np.int32), np.empty(room, np.float32)
    for label in true:
        score = scores[place_of(label, labels)]
        if score < positive_margin:
            found[count], losses[count] = label, positive_margin - score
            count += 1
    positives, limit = count, f32(negative_margin)
    for at in range(len(scores)):
        if scores[at] <= limit or is_among(labels[at], true):
            continue
        loss, place = f32(negative_margin - scores[at]), count
        if count < positives + MOST_NEGATIVES:
            count += 1
        else:
            place = positives
            for other in range(positives, count):
                place = other if losses[other] > losses[place] else place
            if loss >= losses[place]:
                limit = scores[at]
                continue
        found[place], losses[place] = labels[at], loss
    return found[:count], losses[:count]
