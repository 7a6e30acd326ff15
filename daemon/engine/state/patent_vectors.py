"""The vectors of an epoch's model: journalled ones, and new ones for text that has none."""

import xxhash

from daemon.encoder.encoder import Encoder
from daemon.encoder.passage import passage
from daemon.encoder.vectors import unit_vector
from daemon.records.messages import Patent
from daemon.store.folder import Store
from daemon.store.journal import Event
from learners.arrays import Floats


def patent_key(patent_id: str) -> int:
    """The number by which the learners know a patent."""
    return xxhash.xxh3_64_intdigest(patent_id.encode()) >> 1


class PatentVectors:
    """Every vector is None in an epoch without an encoder."""

    def __init__(self, store: Store) -> None:
        self.encoder: Encoder | None = None
        self._journal = store.journal
        self._table = store.vectors
        self._last: tuple[bytes, Floats] | None = None
        self._encoded: tuple[object, bytes] | None = None

    def of(self, patent: Patent) -> Floats | None:
        """The model is loaded only for a text that the journal has no vector of."""
        if self.encoder is None:
            return None
        if known := self.known(patent):
            return self.decoded(known)
        # A classification asks twice: to rank, and to find precedents.
        asked = self.encoder.identity.digest, xxhash.xxh3_128_digest(passage(patent).encode())
        if self._encoded is None or self._encoded[0] != asked:
            self._encoded = asked, self.encoder.vectors([passage(patent)])[0]
        return self.decoded(self._encoded[1])

    def known(self, patent: Patent) -> bytes | None:
        """Return the vector of this patent's newest version, if its passage is the same."""
        seq = self.newest_seq(patent_key(patent.id))
        body = self._journal.payload(seq, with_body=True).body if seq else None
        if seq and body and passage(Patent.model_validate_json(body)) == passage(patent):
            return self._stored(seq)
        return None

    def stored(self, patent: Event) -> Floats | None:
        return self.decoded(self._stored(patent.seq))

    def newest_seq(self, key: int) -> int | None:
        return self._table.newest_seq(key)

    def add(self, patent: Event, vector: bytes | None) -> None:
        if self.encoder and vector:
            self._table.add(patent.seq, self.encoder.identity.digest, patent_key(patent.id), vector)

    def decoded(self, vector: bytes | None) -> Floats | None:
        """Twice the same vector gives one object, so that learning can share a ranking's scores."""
        if vector is None:
            return None
        if self._last is None or self._last[0] != vector:
            self._last = vector, unit_vector(vector)
        return self._last[1]

    def _stored(self, seq: int) -> bytes | None:
        return self._table.get(seq, self.encoder.identity.digest) if self.encoder else None
