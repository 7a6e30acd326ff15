"""The best candidates of several learners, side by side."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from learners.arrays import Floats, Ints, numbered
from learners.example import Candidates
from learners.kernels.candidates import write_best

DEPTH = 100


class Ranked(NamedTuple):
    """One row per learner, best first."""

    order: Ints
    scores: Floats
    lengths: Ints
    """How many of each row's labels are candidates. Other labels fill up a short row."""


class Rankings(NamedTuple):
    """One row per learner."""

    order: Ints
    """Label ids, best first."""
    probability: Floats
    """0 for the labels that only fill up a row."""
    selected: Sequence[int]
    """How many leading ranks are selected."""
    confident: Sequence[bool]
    """Whether the first label meets the target precision."""
    similarity: float | None = None
    """The cosine of the nearest labelled patent, if neighbours were searched for."""
    known_words: bool = True
    """False if the model has learned none of the text's words. Nothing is then confident."""

    @classmethod
    def empty(cls, learners: int) -> Self:
        order, probability = np.zeros((learners, 0), np.int32), np.zeros((learners, 0), np.float32)
        return cls(order, probability, [0] * learners, [False] * learners)


def ranked(found: Sequence[Candidates], depth: int) -> Ranked:
    """Rank each learner's candidates. There must be at least `depth` labels."""
    order = np.empty((len(found), depth), np.int32)
    scores, lengths = np.zeros(order.shape, np.float32), []
    for row, candidates in enumerate(found):
        length = write_best(candidates.labels, candidates.scores, order[row], scores[row])
        if length < depth:
            others = np.setdiff1d(numbered(depth), order[row, :length], assume_unique=True)
            order[row, length:] = others[: depth - length]
        lengths.append(length)
    return Ranked(order, scores, np.array(lengths, np.int32))
