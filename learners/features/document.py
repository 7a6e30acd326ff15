"""A patent as the learners see it."""

from typing import NamedTuple

from learners.numerics import Flags, Floats, Ids


class Document(NamedTuple):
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
