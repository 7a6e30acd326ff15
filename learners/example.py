"""What goes into a learner and what comes out. Their arrays are never changed once made."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from learners.arrays import Flags, Floats, Ids, Ints


@dataclass(slots=True, eq=False)
class TermVector:
    """A patent's weighted terms."""

    ids: Ids
    """Distinct term ids: the single words first, then the compound terms."""
    values: Floats
    """Each term's strength; from `RunningIdf` they have unit length."""
    established: Flags
    """Whether a term is common enough to be given memory in a large model."""
    words: int
    """How many of the terms are single words."""
    length: float
    """The Euclidean length that the values had before they were normalised."""

    @classmethod
    def of(cls, ids: Ids, values: Floats, length: float = 1.0) -> "TermVector":
        """Take every term for an established word."""
        return cls(ids, values, np.ones(len(ids), bool), len(ids), length)

    def words_only(self) -> "TermVector":
        """Leave out the compound terms, for rules that take terms to be independent."""
        n = self.words
        return TermVector(self.ids[:n], self.values[:n], self.established[:n], n, self.length)


class Voters(NamedTuple):
    """The labelled patents that are most like an example, nearest first, in one scheme."""

    cosines: Floats
    starts: Ints
    """Where each voter's symbols start, and where the last one's end."""
    symbols: Ints
    """Places in `names`."""
    names: Sequence[str]
    """The scheme's symbols at full depth. It only grows, and a model caches by its identity."""


NO_VOTERS = Voters(np.zeros(0, np.float32), np.zeros(1, np.int32), np.zeros(0, np.int32), ())


class Example(NamedTuple):
    """A patent's views. A learner names the one that it reads; the vector may be absent."""

    terms: TermVector
    vector: Floats | None = None
    """A dense encoding of the text, of unit length."""
    lang: str = ""
    voters: Voters | None = None
    """Found by terms. None if they were not searched for."""
    vector_voters: Voters | None = None
    known: tuple[str, ...] = ()
    """Symbols of the task's own scheme under which the answer lies."""
    hints: tuple[str, ...] = ()
    """Symbols of other schemes and their ancestors, each as `scheme:symbol`."""


class UpdateKind(IntEnum):
    FIRST = 1
    CORRECTION = 2
    """New labels for a patent already learned."""
    REPEAT = 3
    """A later pass over a patent already learned."""


@dataclass(slots=True, eq=False)
class Update:
    """What is confirmed about an example."""

    labels: Ints
    """The distinct true labels."""
    key: int = 0
    """Names the patent, in 63 bits, so that a correction or a later pass can find it."""
    kind: UpdateKind = UpdateKind.FIRST


@dataclass(slots=True, eq=False)
class Candidates:
    """Distinct labels in any order, each with a score. About 1 divides likely from unlikely."""

    labels: Ints
    scores: Floats


NO_CANDIDATES = Candidates(np.zeros(0, np.int32), np.zeros(0, np.float32))
