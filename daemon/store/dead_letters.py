"""Rejected records, kept until they are retried or their retention ends."""

import base64
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from daemon.store.database import Database


class DeadLetter(NamedTuple):
    seq: int
    at: float
    role: str
    id: str | None
    letter: dict[str, Any]
    raw: bytes | None


def letter_fields(letter: dict[str, Any], raw: bytes | None) -> dict[str, Any]:
    return letter | {"original_base64": None if raw is None else base64.b64encode(raw).decode()}


class DeadLetters:
    def __init__(self, database: Database) -> None:
        self._sql = database.sql

    def add(self, entry: DeadLetter) -> None:
        row = (*entry[:4], orjson.dumps(entry.letter), entry.raw)
        self._sql.execute("INSERT INTO dead_letters VALUES (?, ?, ?, ?, ?, ?)", row)

    def get(self, seq: int) -> DeadLetter | None:
        return next(self._select("seq = ?", seq), None)

    def all(self) -> Iterator[DeadLetter]:
        return self._select("TRUE")

    def about(self, patent_id: str) -> list[DeadLetter]:
        """Find a patent's letters, also those too broken to have given an id."""
        quoted = orjson.dumps(patent_id)
        return list(self._select("id = ? OR (id IS NULL AND instr(raw, ?))", patent_id, quoted))

    def remove(self, seq: int) -> None:
        self._sql.execute("DELETE FROM dead_letters WHERE seq = ?", (seq,))

    def remove_before(self, moment: float) -> None:
        self._sql.execute("DELETE FROM dead_letters WHERE at < ?", (moment,))

    def _select(self, condition: str, *arguments: Any) -> Iterator[DeadLetter]:
        query = f"SELECT * FROM dead_letters WHERE {condition} ORDER BY seq"
        for seq, at, role, patent_id, letter, raw in self._sql.execute(query, arguments):
            yield DeadLetter(seq, at, role, patent_id, orjson.loads(letter), raw)
