"""Messages that are committed to the journal and not yet to Kafka."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from daemon.store.database import Database

_MESSAGE = "SELECT seq, topic, key, value FROM outbox"
_BATCH_MESSAGES = 5000
_BATCH_BYTES = 8 * 2**20

Destination = Literal["predictions", "dead_letters"]


class Outgoing(NamedTuple):
    seq: int
    topic: Destination
    key: bytes | None
    value: bytes


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._sql = database.sql

    def add(self, message: Outgoing) -> None:
        self._database.insert("outbox", message)

    def after(self, seq: int) -> list[Outgoing]:
        """Return the next messages, as many as suit one Kafka transaction."""
        batch, size = [], 0
        query = f"{_MESSAGE} WHERE seq > ? ORDER BY seq LIMIT ?"
        cursor = self._sql.execute(query, (seq, _BATCH_MESSAGES))
        for row in cursor:
            batch.append(Outgoing(*row))
            size += len(batch[-1].value)
            if size > _BATCH_BYTES:
                break
        cursor.close()
        return batch

    def dead_letters(self) -> Iterator[Outgoing]:
        return map(Outgoing._make, self._sql.execute(f"{_MESSAGE} WHERE topic = 'dead_letters'"))

    def count_after(self, seq: int) -> int:
        query = "SELECT count(*) FROM outbox WHERE seq > ?"
        return int(self._sql.execute(query, (seq,)).fetchone()[0])

    def replace(self, seq: int, value: bytes) -> None:
        self._database.update("outbox", seq, value=value)

    def drop_through(self, seq: int) -> None:
        self._sql.execute("DELETE FROM outbox WHERE seq <= ?", (seq,))
