"""Journalled patents' terms and rankings, decoded."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from daemon.store.journal import Journal
from daemon.store.rankings import StoredRanking, unpack
from learners.features.terms import Terms

_CACHE_BYTES = 10 * 2**20
_BYTES_PER_RANKING, _BYTES_PER_TERM = 2000, 6


class Decoded(NamedTuple):
    terms: Terms | None
    rankings: Sequence[StoredRanking]

    @property
    def nbytes(self) -> int:
        terms = 0 if self.terms is None else len(self.terms)
        return _BYTES_PER_RANKING * (1 + len(self.rankings)) + _BYTES_PER_TERM * terms


class PayloadCache:
    """Keeps the newest, since in a back-file or a rebuild each label follows its patent closely."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._kept: OrderedDict[int, Decoded] = OrderedDict()
        self._bytes = 0

    def get(self, seq: int) -> Decoded:
        if (decoded := self._kept.get(seq)) is None:
            packed, terms = self._journal.rankings(seq), self._journal.payload(seq).terms
            decoded = Decoded(Terms.from_bytes(terms) if terms else None, unpack(packed or b"[]\n"))
            self.keep(seq, decoded)
        return decoded

    def keep(self, seq: int, decoded: Decoded) -> None:
        if old := self._kept.get(seq):
            self._bytes -= old.nbytes
        self._kept[seq] = decoded
        self._bytes += decoded.nbytes
        while self._bytes > _CACHE_BYTES:
            self._bytes -= self._kept.popitem(last=False)[1].nbytes

    def clear(self) -> None:
        self._kept.clear()
        self._bytes = 0
