"""The best candidates of several learners, side by side."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from learners.arrays import Floats, Ints, numbered
from learners.example import Candidates
from learners.kernels.candidates import write_best

DEPTH = 100
LOG_ODDS_PER_SCORE = 3
"""The ranker's score is 1 at even odds, as a learner's is at the border of true and false."""


class Ranked(NamedTuple):
    """One level's rankings for a batch, as [step, row, rank], best first."""

    order: Ints
    scores: Floats
    probability: Floats
    counts: Ints
    """How many ranks each step has."""
    places: Ints
    """For the ranker's row, each rank's place in the pool."""

    @classmethod
    def empty(cls, steps: int, rows: int) -> Self:
        shape = steps, rows, DEPTH
        return cls(
            np.empty(shape, np.int32),
            np.zeros(shape, np.float32),
            np.zeros(shape, np.float32),
            np.zeros(steps, np.int32),
            np.zeros((steps, DEPTH), np.int32),
        )


class OldRanked(NamedTuple):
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
    confident: Sequence[bool] = ()
    """Whether the first label meets the target precision."""
    similarity: float | None = None
    """The cosine of the nearest labelled patent, if neighbours were searched for."""
    known_words: bool = True
    """False if the model has learned none of the text's words. Nothing is then confident."""
    names: Sequence[str] = ()
    """What the ids stand for: the model's own list, or a copy with symbols that it has not seen."""

    @classmethod
    def empty(cls, learners: int) -> Self:
        order, probability = np.zeros((learners, 0), np.int32), np.zeros((learners, 0), np.float32)
        return cls(order, probability, [0] * learners, [False] * learners)


def ranked(found: Sequence[Candidates], depth: int) -> OldRanked:
    """Rank each learner's candidates. There must be at least `depth` labels."""
    order = np.empty((len(found), depth), np.int32)
    scores, lengths = np.zeros(order.shape, np.float32), []
    for row, candidates in enumerate(found):
        length = write_best(candidates.labels, candidates.scores, order[row], scores[row])
        if length < depth:
            others = np.setdiff1d(numbered(depth), order[row, :length], assume_unique=True)
            order[row, length:] = others[: depth - length]
        lengths.append(length)
    return OldRanked(order, scores, np.array(lengths, np.int32))
