"""Rejected records, kept until they are retried or their retention ends."""

import base64
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import orjson

from daemon.store.database import Database

_LETTER = "SELECT seq, at, role, id, letter, raw FROM dead_letters"


class DeadLetter(NamedTuple):
    seq: int
    at: float
    role: Literal["patent", "label", "either"]
    id: str | None
    letter: dict[str, Any]
    raw: bytes | None


def letter_fields(letter: dict[str, Any], raw: bytes | None) -> dict[str, Any]:
    return letter | {"original_base64": None if raw is None else base64.b64encode(raw).decode()}


class DeadLetters:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._sql = database.sql

    def add(self, entry: DeadLetter) -> None:
        self._database.insert("dead_letters", (*entry[:4], orjson.dumps(entry.letter), entry.raw))

    def get(self, seq: int) -> DeadLetter | None:
        return next(self._select("seq = ?", seq), None)

    def all(self) -> Iterator[DeadLetter]:
        return self._select("TRUE")

    def remove(self, seq: int) -> None:
        self._sql.execute("DELETE FROM dead_letters WHERE seq = ?", (seq,))

    def remove_before(self, moment: float) -> None:
        self._sql.execute("DELETE FROM dead_letters WHERE at < ?", (moment,))

    def _select(self, condition: str, *arguments: Any) -> Iterator[DeadLetter]:
        query = f"{_LETTER} WHERE {condition} ORDER BY seq"
        for seq, at, role, patent_id, letter, raw in self._sql.execute(query, arguments):
            yield DeadLetter(seq, at, role, patent_id, orjson.loads(letter), raw)
