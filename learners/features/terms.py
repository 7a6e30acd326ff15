"""A patent as hashed terms with weighted counts, and the bytes that the journal stores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

COMPOUND = 1
"""The id bit that marks a bigram, noun run or triple, as opposed to a single word."""
COUNT_UNIT = 100
_FORMAT = b"T1"
_ID, _COUNT = np.dtype("<u4"), np.dtype("<u2")
_BYTES_PER_TERM = 6


@dataclass(slots=True, eq=False)
class Terms:
    """Ids in strictly ascending order, each with a positive count in hundredths.

    >>> terms = Terms(np.array([4, 9], np.uint32), np.array([200, 60], np.uint16))
    >>> Terms.from_bytes(terms.to_bytes()) == terms
    True
    """

    ids: NDArray[np.uint32]
    counts: NDArray[np.uint16]

    def __len__(self) -> int:
        return len(self.ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Terms) and self.to_bytes() == other.to_bytes()

    def to_bytes(self) -> bytes:
        ids, counts = np.asarray(self.ids, _ID), np.asarray(self.counts, _COUNT)
        return _FORMAT + ids.tobytes() + counts.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        size, rest = divmod(len(data) - len(_FORMAT), _BYTES_PER_TERM)
        if rest or not data.startswith(_FORMAT):
            raise ValueError("these bytes are not stored terms")
        ids = np.frombuffer(data, _ID, size, len(_FORMAT)).astype(np.uint32)
        counts = np.frombuffer(data, _COUNT, size, len(_FORMAT) + ids.nbytes).astype(np.uint16)
        if np.count_nonzero(ids[1:] <= ids[:-1]) or np.count_nonzero(counts) < size:
            raise ValueError("stored terms must have ascending ids and positive counts")
        return cls(ids, counts)
