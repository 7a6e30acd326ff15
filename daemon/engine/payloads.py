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


class Payloads:
    """Keeps the newest, since in a back-file or a rebuild each label follows its patent closely."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._kept: OrderedDict[int, Decoded] = OrderedDict()
        self._bytes = 0

    def get(self, seq: int) -> Decoded:
        if (decoded := self._kept.get(seq)) is None:
            rankings, terms = self._journal.rankings(seq), self._journal.payload(seq).terms
            decoded = Decoded(
                unpack(rankings) if rankings else (), Terms.from_bytes(terms) if terms else None
            )
            self.keep(seq, decoded)
        return decoded

    def keep(self, seq: int, decoded: Decoded) -> None:
        if replaced := self._kept.get(seq):
            self._bytes -= _size(replaced)
        self._kept[seq] = decoded
        self._bytes += _size(decoded)
        while self._bytes > _CACHE_BYTES:
            self._bytes -= _size(self._kept.popitem(last=False)[1])

    def forget(self) -> None:
        self._kept.clear()
        self._bytes = 0


def _size(decoded: Decoded) -> int:
    terms = 0 if decoded.terms is None else len(decoded.terms.ids)
    return _BYTES_PER_RANKING * (1 + len(decoded.rankings)) + _BYTES_PER_TERM * terms
