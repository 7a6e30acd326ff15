"""A patent as the learners see it."""

import struct
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from learners.numerics import Flags, Floats, Ids, i64, leaf

_HEAD = struct.Struct("=dII")
_HEAD_WORDS = _HEAD.size // 4
_Scalar = TypeVar("_Scalar", bound=np.generic)


class Document(bytes):
    """One string of 32-bit words, since strings join into a batch much faster than arrays do.

    It holds the length, two counts, and then the ids, the values and the flags.
    """

    __slots__ = ()

    @classmethod
    def of(cls, ids: Ids, values: Floats, established: Flags, words: int, length: float) -> Self:
        head, gap = _HEAD.pack(length, len(ids), words), bytes(-len(ids) % 8)
        return cls(head + ids.tobytes() + values.tobytes() + established.tobytes() + gap)

    @property
    def ids(self) -> Ids:
        """Distinct term ids: the single words first, then the compound terms."""
        return self._column(np.uint32, 0)

    @property
    def values(self) -> Floats:
        """Each term's strength; from `RunningIdf` they have unit length."""
        return self._column(np.float32, 1)

    @property
    def established(self) -> Flags:
        """Whether a term is common enough to be given memory in a large model."""
        return self._column(np.bool_, 2)

    @property
    def words(self) -> int:
        """How many of the terms are single words."""
        return int(_HEAD.unpack_from(self)[2])

    @property
    def length(self) -> float:
        """The Euclidean length that the values had before they were normalised."""
        return float(_HEAD.unpack_from(self)[0])

    def _column(self, kind: type[_Scalar], number: int) -> NDArray[_Scalar]:
        terms = _HEAD.unpack_from(self)[1]
        # A copy, or Numba would compile each kernel again for arrays that cannot be written.
        return np.frombuffer(self, kind, terms, _HEAD.size + 4 * terms * number).copy()


@leaf
def words_to_pack(terms: int) -> int:
    """An even number, which keeps the next document's length aligned."""
    return _HEAD_WORDS + 2 * terms + (terms + 7) // 8 * 2


@leaf
def write_head(packed: Ids, terms: int, words: int, length: float) -> None:
    packed[:2].view(np.float64)[0], packed[2], packed[3] = length, terms, words


@leaf
def read_head(packed: Ids) -> tuple[int, int, float]:
    """Return the counts of terms and of words, and the length."""
    return i64(packed[2]), i64(packed[3]), packed[:2].view(np.float64)[0]


@leaf
def columns(packed: Ids, terms: int) -> tuple[Ids, Floats, Flags]:
    values, flags = _HEAD_WORDS + terms, _HEAD_WORDS + 2 * terms
    established = packed[flags:].view(np.bool_)[:terms]
    return packed[_HEAD_WORDS:values], packed[values:flags].view(np.float32), established
