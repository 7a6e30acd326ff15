"""The best candidates of several learners, side by side."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from learners.arrays import Floats, Ints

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


class Rankings(NamedTuple):
    """One level's answer. A flat model has a row for each learner, in the order of the settings."""

    order: Ints
    """Label ids, best first."""
    probability: Floats
    selected: Sequence[int]
    """How many leading ranks are selected."""
    similarity: float | None = None
    """The cosine of the nearest labelled patent, if voters were searched for."""
    known_words: bool = True
    """False if the model has learned none of the text's words."""
    names: Sequence[str] = ()
    """What the ids stand for: the model's own list, or a copy with symbols that it has not seen."""

    @classmethod
    def empty(cls, rows: int) -> Self:
        return cls(np.zeros((rows, 0), np.int32), np.zeros((rows, 0), np.float32), [0] * rows)
