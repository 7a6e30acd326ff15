"""Journalled patents' terms and rankings, decoded."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from daemon.store.journal import Journal
from daemon.store.rankings import StoredRanking, unpack
from learners.features.terms import Terms

_CACHE_BYTES = 10 * 2**20
_BYTES_PER_PATENT, _BYTES_PER_TERM = 6000, 6


class Decoded(NamedTuple):
    terms: Terms | None
    rankings: Sequence[StoredRanking]

    @property
    def nbytes(self) -> int:
        return _BYTES_PER_PATENT + (0 if self.terms is None else _BYTES_PER_TERM * len(self.terms))


class PayloadCache:
    """Keeps the newest, since in a back-file or a rebuild each label follows its patent closely."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._kept: OrderedDict[int, Decoded] = OrderedDict()
        self._bytes = 0

    def get(self, seq: int) -> Decoded:
        if (decoded := self._kept.get(seq)) is None:
            packed = self._journal.rankings(seq)
            decoded = Decoded(self.terms(seq), unpack(packed) if packed else ())
            self.keep(seq, decoded)
        return decoded

    def terms(self, seq: int) -> Terms | None:
        if decoded := self._kept.get(seq):
            return decoded.terms
        packed = self._journal.payload(seq).terms
        return Terms.from_bytes(packed) if packed else None

    def keep(self, seq: int, decoded: Decoded) -> None:
        if seq not in self._kept:
            self._bytes += decoded.nbytes
        self._kept[seq] = decoded
        while self._bytes > _CACHE_BYTES:
            self._bytes -= self._kept.popitem(last=False)[1].nbytes

    def clear(self) -> None:
        self._kept.clear()
        self._bytes = 0
