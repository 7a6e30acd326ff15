"""The journal: every input record and operator action, in the order that it was applied."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter
from typing import Any, NamedTuple, cast

import orjson

from daemon.records.ids import identity, publication_key
from daemon.store.database import Database

_PAGE = 2000
_EVENT = "SELECT seq, kind, at, id, head FROM journal"
_SEQ = attrgetter("seq")


class Kind(StrEnum):
    PATENT = "patent"
    LABEL = "label"
    REPEAT = "repeat"
    REJECTED = "rejected"
    SETTINGS = "settings"
    EDITION = "edition"
    REBUILD = "rebuild"
    REPAIR = "repair"
    PASS = "pass"
    PAUSE = "pause"
    RESUME = "resume"
    PROMOTE = "promote"
    ERASE = "erase"
    SEEK = "seek"


@dataclass(slots=True)
class Event:
    seq: int
    kind: str
    at: float
    id: str
    head: dict[str, Any]


class Payload(NamedTuple):
    """The bulky part of a patent's event, which erasure removes."""

    terms: bytes | None = None
    body: bytes | None = None


_NO_PAYLOAD = Payload()


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._sql = database.sql

    def head(self) -> int:
        return int(self._sql.execute("SELECT max(seq) FROM journal").fetchone()[0] or 0)

    def append(
        self,
        kind: Kind,
        head: dict[str, Any],
        *,
        patent_id: str = "",
        origin: str | None = None,
        payload: Payload = _NO_PAYLOAD,
    ) -> Event:
        """Add an event; with `patent_id` it joins that patent's history."""
        seq, at = self.head() + 1, float(time.time())
        key = publication_key(patent_id) if patent_id else None
        row = seq, str(kind), at, patent_id, key, origin, orjson.dumps(head), *payload
        self._database.insert("journal", row)
        return Event(seq, kind, at, patent_id, head)

    def events(self, after: int, until: int) -> Iterator[Event]:
        """Yield a range in pages, so that no cursor stays open while the caller works."""
        query = f"{_EVENT} WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT {_PAGE}"
        while page := self._select(query, after, until):
            yield from page
            after = page[-1].seq

    def event(self, seq: int) -> Event:
        return self._select(f"{_EVENT} WHERE seq = ?", seq)[0]

    def origin(self, seq: int) -> str | None:
        query = "SELECT origin FROM journal WHERE seq = ?"
        return cast(str | None, self._sql.execute(query, (seq,)).fetchone()[0])

    def history(self, patent_id: str, until: int) -> list[Event]:
        """Return a patent's events, under every spelling of its number."""
        query, own = f"{_EVENT} WHERE key = ? AND seq <= ?", identity(patent_id)
        events = self._select(query, publication_key(patent_id), until)
        return sorted((each for each in events if identity(each.id) == own), key=_SEQ)

    def histories(self, until: int) -> Iterator[list[Event]]:
        """Yield the events of each patent together, in order of its first. Reads in pages too."""
        query = """
            SELECT e.seq, e.kind, e.at, e.id, e.head FROM journal e
            WHERE e.seq <= ? AND e.key IN (SELECT key FROM journal WHERE seq > ? AND seq <= ?)"""
        for after in range(0, until, _PAGE):
            found: defaultdict[str, list[Event]] = defaultdict(list)
            for event in sorted(self._select(query, until, after, after + _PAGE), key=_SEQ):
                found[identity(event.id)].append(event)
            yield from (each for each in found.values() if after < each[0].seq <= after + _PAGE)

    def erased_ids(self) -> list[str]:
        query = "SELECT DISTINCT id FROM journal WHERE kind = 'erase' AND id > ''"
        return [row[0] for row in self._sql.execute(query)]

    def newest_patent_ids(self, count: int) -> list[str]:
        """Look only at the last page, which keeps this quick after a long run of labels."""
        query = "SELECT id FROM journal WHERE seq > ? AND kind = ? ORDER BY seq DESC LIMIT ?"
        arguments = self.head() - _PAGE, Kind.PATENT.value, count
        return [row[0] for row in self._sql.execute(query, arguments)]

    def ids_cited_as(self, citation: str) -> list[str]:
        query = "SELECT DISTINCT id FROM journal WHERE key = ? ORDER BY id LIMIT 8"
        found = self._sql.execute(query, (publication_key(citation),))
        return [*{identity(each): each for (each,) in found}.values()]

    def payload(self, seq: int, *, with_body: bool = False) -> Payload:
        query = f"SELECT terms{', body' if with_body else ''} FROM journal WHERE seq = ?"
        return Payload(*self._sql.execute(query, (seq,)).fetchone())

    def has_text(self, seq: int) -> bool:
        query = "SELECT typeof(body) != 'null' FROM journal WHERE seq = ?"
        return bool(self._sql.execute(query, (seq,)).fetchone()[0])

    def drop_text(self, seq: int) -> None:
        self._database.update("journal", seq, terms=None, body=None)

    def add_rankings(self, seq: int, packed: bytes) -> None:
        self._database.insert("rankings", (seq, packed))

    def rankings(self, seq: int) -> bytes | None:
        row = self._sql.execute("SELECT packed FROM rankings WHERE seq = ?", (seq,)).fetchone()
        return row[0] if row else None

    def _select(self, query: str, *arguments: Any) -> list[Event]:
        return [
            Event(seq, kind, at, patent_id, orjson.loads(head))
            for seq, kind, at, patent_id, head in self._sql.execute(query, arguments)
        ]
