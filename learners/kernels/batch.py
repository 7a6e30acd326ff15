"""Steps laid end to end in a few arrays, so that one call of a kernel takes them all."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from learners.arrays import Flags, Floats, Ids, Ints
from learners.example import TermVector
from learners.kernels.compiling import kernel

NO_UPDATE = 0
"""The kind of a step that teaches nothing. The others are those of `UpdateKind`."""

STEP = np.dtype(
    [
        ("key", np.int64),
        ("kind", np.int64),
        ("ranked", np.bool_),  # whether its scores are read
        ("examined", np.bool_),  # whether the ranker and the calibration learn from it
        ("rehearsed", np.bool_),  # whether the model repeats it of its own accord
        ("offered", np.int64),  # how many labels there were before it
        ("label_count", np.int64),  # and with its own
    ],
    align=True,
)
Step = Any
"""One record of `STEP`."""
Terms = tuple[Ids, Floats, Flags]
"""The ids, values and flags of a `TermVector`."""


class Texts(NamedTuple):
    """The `TermVector` of each step."""

    starts: Ints
    ids: Ids
    values: Floats
    established: Flags
    words: Ints
    lengths: Floats

    @classmethod
    def of(cls, vectors: Sequence[TermVector]) -> Self:
        return cls(
            starts_of([x.ids for x in vectors]),
            np.concatenate([x.ids for x in vectors]),
            np.concatenate([x.values for x in vectors]),
            np.concatenate([x.established for x in vectors]),
            np.array([x.words for x in vectors], np.int32),
            np.array([x.length for x in vectors], np.float32),
        )


class Lists(NamedTuple):
    """A list of numbers for each step."""

    starts: Ints
    items: Ints

    @classmethod
    def of(cls, lists: Sequence[Sequence[int]]) -> Self:
        return cls(starts_of(lists), np.array([*chain.from_iterable(lists)], np.int32))


class Batch(NamedTuple):
    steps: NDArray[Any]
    texts: Texts
    true: Lists
    """The distinct true labels."""


class Scores(NamedTuple):
    """One learner's candidates, as [step, candidate]."""

    labels: Ints
    values: Floats
    counts: Ints
    """How many each step has."""
    knows: Ints
    """1 if the learner has a weight for one of a step's terms, 0 if not, -1 if it cannot tell."""

    @classmethod
    def empty(cls, *shape: int) -> Self:
        return cls(
            np.empty(shape, np.int32),
            np.empty(shape, np.float32),
            np.zeros(shape[:-1], np.int32),
            np.full(shape[:-1], -1, np.int32),
        )

    def of_learner(self, row: int) -> "Scores":
        """Take one learner's part of scores that were made as [learner, step, candidate]."""
        return Scores(self.labels[row], self.values[row], self.counts[row], self.knows[row])


def starts_of(lists: Sequence[Any]) -> Ints:
    return np.array([*accumulate(map(len, lists), initial=0)], np.int32)


@kernel
def list_at(lists: Lists, at: int) -> Ints:
    return lists.items[lists.starts[at] : lists.starts[at + 1]]


@kernel
def terms_at(texts: Texts, at: int) -> Terms:
    own = slice(texts.starts[at], texts.starts[at + 1])
    return texts.ids[own], texts.values[own], texts.established[own]


@kernel
def words_at(texts: Texts, at: int) -> Terms:
    """Leave out the compound terms, for rules that take terms to be independent."""
    own = slice(texts.starts[at], texts.starts[at] + texts.words[at])
    return texts.ids[own], texts.values[own], texts.established[own]
