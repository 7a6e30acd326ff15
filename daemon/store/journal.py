"""The journal: every input record and operator action, in the order that it was applied."""

import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import orjson

from daemon.ids import publication_key
from daemon.store.database import Database

_PAGE = 2000
_EVENT = "SELECT seq, kind, at, id, head FROM journal"
_INSERT = "INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"


class Kind(StrEnum):
    PATENT = "patent"
    LABEL = "label"
    REPEAT = "repeat"
    REJECTED = "rejected"
    SETTINGS = "settings"
    REBUILD = "rebuild"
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
        self._sql = database.sql
        self._held: list[tuple[Any, ...]] = []
        self._last_seq: int | None = None

    def head(self) -> int:
        return int(self._execute("SELECT max(seq) FROM journal").fetchone()[0] or 0)

    @contextmanager
    def appending(self) -> Iterator[None]:
        """Inside a transaction, hold new events back to insert them together, or before a read."""
        self._last_seq = self.head()
        try:
            yield
            self._insert_held()
        finally:
            self._held, self._last_seq = [], None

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
        seq = 1 + (self.head() if self._last_seq is None else self._last_seq)
        at, key = time.time(), publication_key(patent_id) if patent_id else None
        row = seq, str(kind), at, patent_id, key, origin, orjson.dumps(head), *payload
        if self._last_seq is None:
            self._sql.execute(_INSERT, row)
        else:
            self._held.append(row)
            self._last_seq = seq
        return Event(seq, kind, at, patent_id, head)

    def events(self, after: int, until: int) -> Iterator[Event]:
        """Yield a range in pages, so that no cursor stays open while the caller works."""
        query = f"{_EVENT} WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT {_PAGE}"
        while page := self._select(query, after, until):
            yield from page
            after = page[-1].seq

    def history(self, patent_id: str, until: int) -> list[Event]:
        query = f"{_EVENT} WHERE key = ? AND id = ? AND seq <= ? ORDER BY seq"
        return self._select(query, publication_key(patent_id), patent_id, until)

    def unseen(self, patent_ids: Collection[str]) -> set[str]:
        """Return the ids that have no history."""
        query = "SELECT id FROM journal WHERE key IN (SELECT value FROM json_each(?))"
        keys = orjson.dumps([*map(publication_key, patent_ids)]).decode()
        return set(patent_ids).difference(row[0] for row in self._execute(query, (keys,)))

    def newest_patent_ids(self, count: int) -> list[str]:
        """Look only at the last page, which keeps this quick after a long run of labels."""
        query = "SELECT id FROM journal WHERE seq > ? AND kind = ? ORDER BY seq DESC LIMIT ?"
        arguments = self.head() - _PAGE, Kind.PATENT.value, count
        return [row[0] for row in self._execute(query, arguments)]

    def ids_cited_as(self, citation: str) -> list[str]:
        query = "SELECT DISTINCT id FROM journal WHERE key = ? ORDER BY id LIMIT 8"
        return [row[0] for row in self._execute(query, (publication_key(citation),))]

    def payload(self, seq: int, *, with_body: bool = False) -> Payload:
        query = f"SELECT terms{', body' if with_body else ''} FROM journal WHERE seq = ?"
        return Payload(*self._execute(query, (seq,)).fetchone())

    def add_rankings(self, packed_by_seq: Iterable[tuple[int, bytes]]) -> None:
        self._sql.executemany("INSERT INTO rankings VALUES (?, ?)", packed_by_seq)

    def rankings(self, seq: int) -> bytes | None:
        row = self._execute("SELECT packed FROM rankings WHERE seq = ?", (seq,)).fetchone()
        return row[0] if row else None

    def drop_text(self, seq: int) -> None:
        self._execute("UPDATE journal SET terms = NULL, body = NULL WHERE seq = ?", (seq,))

    def _select(self, query: str, *arguments: Any) -> list[Event]:
        return [
            Event(seq, kind, at, patent_id, orjson.loads(head))
            for seq, kind, at, patent_id, head in self._execute(query, arguments)
        ]

    def _execute(self, query: str, arguments: tuple[Any, ...] = ()) -> sqlite3.Cursor:
        self._insert_held()
        return self._sql.execute(query, arguments)

    def _insert_held(self) -> None:
        if self._held:
            self._sql.executemany(_INSERT, self._held)
            self._held = []
