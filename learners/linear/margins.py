"""The hinge loss with one margin for true labels and another for false ones."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from learners.arrays import Floats, Ints
from learners.example import Candidates
from learners.kernels.candidates import best, is_among, place_of
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32
from learners.learner import Score, Settings

MOST_NEGATIVES = 64
"""Only this many of the highest false labels are lowered at once, which bounds an update."""


class Margins(Settings):
    positive_margin: Score = Field(default=2.0, description="True labels are raised to this.")
    negative_margin: Score = Field(default=0.3, description="False labels are lowered to this.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.negative_margin >= self.positive_margin:
            raise ValueError("negative_margin must be below positive_margin")
        return self


def violators(
    candidates: Candidates, true: Ints, positive_margin: float, negative_margin: float
) -> tuple[Ints, Floats]:
    """Return the labels on the wrong side of their margin, and ℓ, the signed distance to it."""
    labels, losses, positives = _violators(
        candidates.labels, candidates.scores, true, positive_margin, negative_margin
    )
    if len(labels) <= positives + MOST_NEGATIVES:
        return labels, losses
    worst = positives + best(labels[positives:], -losses[positives:], MOST_NEGATIVES)
    kept = np.concatenate([np.arange(positives), worst])
    return labels[kept], losses[kept]


@kernel
def _violators(
    labels: Ints, scores: Floats, true: Ints, positive_margin: float, negative_margin: float
) -> tuple[Ints, Floats, int]:
    """The true ones come first, and their number is returned too."""
    found, losses, count = np.empty(len(labels), np.int32), np.empty(len(labels), np.float32), 0
    for label in true:
        score = scores[place_of(label, labels)]
        if score < positive_margin:
            found[count], losses[count] = label, positive_margin - score
            count += 1
    positives, limit = count, f32(negative_margin)
    for at in range(len(scores)):
        if scores[at] > limit and not is_among(labels[at], true):
            found[count], losses[count] = labels[at], negative_margin - scores[at]
            count += 1
    return found[:count], losses[:count], positives
