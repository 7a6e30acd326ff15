"""Journalled patents' terms and rankings, decoded."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

from daemon.engine.packing import StoredRanking, unpack
from daemon.store.journal import Journal
from learners.features.terms import Terms

_CACHE_BYTES = 10 * 2**20
_BYTES_PER_RANKING, _BYTES_PER_TERM = 2000, 6


@dataclass(slots=True)
class Decoded:
    rankings: Sequence[StoredRanking]
    terms: Terms | None
    size: int


class Payloads:
    """Keeps the newest, since in a back-file or a rebuild each label follows its patent closely."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._kept: OrderedDict[int, Decoded] = OrderedDict()
        self._bytes = 0

    def get(self, seq: int) -> Decoded:
        if (decoded := self._kept.get(seq)) is None:
            packed, terms = self._journal.rankings(seq), self._journal.payload(seq).terms
            rankings = unpack(packed) if packed else ()
            decoded = self.keep(seq, Terms.from_bytes(terms) if terms else None, len(rankings))
            decoded.rankings = rankings
        return decoded

    def keep(self, seq: int, terms: Terms | None, ranking_count: int) -> Decoded:
        """Keep a patent's terms, with room for the rankings that follow."""
        size = _BYTES_PER_RANKING * (1 + ranking_count)
        size += 0 if terms is None else _BYTES_PER_TERM * len(terms.ids)
        decoded = self._kept[seq] = Decoded((), terms, size)
        self._bytes += size
        while self._bytes > _CACHE_BYTES:
            self._bytes -= self._kept.popitem(last=False)[1].size
        return decoded

    def add_rankings(self, seq: int, rankings: Sequence[StoredRanking]) -> None:
        if decoded := self._kept.get(seq):
            decoded.rankings = rankings

    def forget(self) -> None:
        self._kept.clear()
        self._bytes = 0
