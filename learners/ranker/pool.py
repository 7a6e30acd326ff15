"""The candidates of one level for each step of a batch, and what is known of them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from learners.arrays import Floats, Ints
from learners.example import NO_VOTERS, Voters
from learners.kernels.batch import starts_of
from learners.labels import Labels
from learners.rankings import DEPTH

SOURCES, FIELDS = 15, 26
(
    SHARE,  # of the voters' squared cosines
    SHARP_SHARE,  # the same by their sixth powers, which only the nearest have
    CLOSEST,  # the cosine of the nearest voter that has the label
    COSINES,  # their sum over all such voters
    TITLE,  # the cosine to its title
    BEST_TITLE,  # the best cosine to a title at or below it
    TITLES,  # the sum of the squares of those
    HINT,  # 1 if a hint names it, and less if it lies above such a label
    # Below the top:
    NARROWER_SHARE,  # the shares of the labels just under it at its own level
    BROADER_SHARE,  # the share of the label that it is just under
    SIBLING_SHARE,  # the shares of the others under that one
    BROADER_TITLE,  # the cosine to that one's title
    BROADER_HINT,  # that one's HINT
    VECTOR_SHARE,  # of the votes by vector
    IS_INSIDE,  # 1 if it lies at or under a known symbol
    # Only of the labels that are kept:
    GUESS,  # a first score from all these
    EXAMPLES,
    PARENT,  # its rank in the level above
    PARENT_PROBABILITY,
    PARENT_EXAMPLES,
    PARENT_SCORE,
    PARENT_SHARE,
    PARENT_TITLE,
    PARENT_BEST_TITLE,
    FOLLOWS,  # at the top: its chance given the leading labels
    TOGETHER,  # how often it was confirmed beside the first
) = range(FIELDS)


class Pool(NamedTuple):
    """In the order of the first guess."""

    labels: Ints
    counts: Ints
    fields: Floats
    """As [step, field, candidate]."""
    scores: Floats
    """As [member, step, candidate]."""

    @classmethod
    def empty(cls, steps: int, members: int) -> Self:
        return cls(
            np.empty((steps, DEPTH), np.int32),
            np.zeros(steps, np.int32),
            np.empty((steps, FIELDS, DEPTH), np.float32),
            np.zeros((members, steps, DEPTH), np.float32),
        )


class Votes(NamedTuple):
    """The voters of all steps in turn."""

    firsts: Ints
    """Each step's first voter."""
    cosines: Floats
    bounds: Ints
    """A step's `Voters.starts`, which are one longer than its voters."""
    offsets: Ints
    """Where in `labels` each step's bounds count from."""
    labels: Ints
    """Negative for a symbol that is no label."""

    @classmethod
    def of(cls, voters: Sequence[Voters | None], levels: Sequence[Labels]) -> list[Self]:
        """Return the votes at each level. All voters must have the same `names`."""
        each = [own or NO_VOTERS for own in voters]
        cosines, starts, symbols, names = zip(*each, strict=True)
        shared = starts_of(cosines), np.concatenate(cosines), np.concatenate(starts)
        offsets, places, named = starts_of(symbols), np.concatenate(symbols), max(names, key=len)
        return [
            cls(*shared, offsets, labels.of_symbols(named, places) if len(places) else places)
            for labels in levels
        ]
