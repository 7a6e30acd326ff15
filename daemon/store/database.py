"""Open the SQLite file, check its format, and write checksummed rows in transactions."""

import sqlite3
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import orjson
import xxhash

from daemon.runtime.errors import StateError
from daemon.store import schema

FILE_NAME = "journal.sqlite"
_APPLICATION_ID = int.from_bytes(b"PATD")


def row_checksum(row: Sequence[Any]) -> int:
    values = [value if type(value) is bytes else str(value).encode() for value in row]
    return xxhash.xxh3_64_intdigest(b"\x1f".join(values)) >> 1


class Database:
    """One connection. Callers keep it to one thread at a time."""

    def __init__(
        self,
        folder: Path,
        *,
        writable: bool,
        durable: bool = True,
        fill: Callable[["Database"], None] = lambda _: None,
    ) -> None:
        """`fill` gives the tables that a migration adds their rows."""
        self.path = path = folder / FILE_NAME
        if not path.exists():
            if not writable:
                raise StateError(
                    f"{folder} holds no state; `patentd run` or `serve` makes one, "
                    "and `replay` and `demo` keep theirs with --state"
                )
            _create(path)
        try:
            self.sql = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode=rw",
                uri=True,
                isolation_level=None,
                check_same_thread=False,
                timeout=30,
            )
            found = self._checked_format()
        except sqlite3.DatabaseError as error:
            raise StateError(f"cannot open {path}: {error}") from None
        if found < schema.FORMAT and writable:
            schema.migrate(self.sql, found, lambda: fill(self))
        elif found < schema.FORMAT:
            schema.stand_in_for_migration(self.sql, found)
        self.sql.executescript(f"""
            PRAGMA query_only = {not writable};
            PRAGMA synchronous = {"FULL" if durable else "OFF"};
            PRAGMA secure_delete = ON;
            PRAGMA cache_size = -24000;
            PRAGMA journal_size_limit = {64 * 2**20};
        """)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit on success. For a reader this pins one view of the journal."""
        self.sql.execute("BEGIN")
        try:
            yield
            self.sql.execute("COMMIT")
        finally:
            if self.sql.in_transaction:
                self.sql.execute("ROLLBACK")

    def insert(self, table: str, row: Sequence[Any], *, replace: bool = False) -> None:
        """Write a row, given as SQLite will return it, with its checksum."""
        self.sql.execute(_insertion(table, len(row) + 1, replace), (*row, row_checksum(row)))

    def update(self, table: str, seq: int, **changes: Any) -> None:
        """Change a row. One that failed its checksum still fails it afterwards."""
        cursor = self.sql.execute(f"SELECT * FROM {table} WHERE seq = ?", (seq,))
        *names, _ = (column[0] for column in cursor.description)
        for *old, checksum in cursor.fetchall():
            new = [changes.get(name, value) for name, value in zip(names, old, strict=True)]
            checksum = row_checksum(new) if checksum == row_checksum(old) else checksum
            self.sql.execute(_insertion(table, len(new) + 1, True), (*new, checksum))

    def scrub_log(self) -> bool:
        """Empty the write-ahead log of erased text; False if a reader still holds it."""
        self.sql.execute("PRAGMA busy_timeout = 3000")
        busy = self.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        self.sql.execute("PRAGMA busy_timeout = 30000")
        return not busy

    def close(self) -> None:
        self.sql.close()

    def _checked_format(self) -> int:
        application = self.sql.execute("PRAGMA application_id").fetchone()[0]
        found: int = self.sql.execute("PRAGMA user_version").fetchone()[0]
        if application == _APPLICATION_ID and found <= schema.FORMAT:
            return found
        self.close()
        if application != _APPLICATION_ID:
            raise StateError(f"{self.path} is not a patentd journal")
        raise StateError(
            f"{self.path} has state format {found}, newer than this patentd's {schema.FORMAT}; "
            "upgrade patentd"
        )


@cache
def _insertion(table: str, columns: int, replace: bool) -> str:
    return f"{'REPLACE' if replace else 'INSERT'} INTO {table} VALUES ({', '.join('?' * columns)})"


def _create(path: Path) -> None:
    # Built aside, so that a crash here cannot leave half a schema.
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft, isolation_level=None)) as sql:
        sql.executescript(f"""
            PRAGMA page_size = 16384;
            PRAGMA application_id = {_APPLICATION_ID};
            BEGIN; {schema.FORMAT_1} COMMIT;
        """)
        schema.migrate(sql, 1)
        for name in ("state_id", "lineage"):
            row = name, orjson.dumps(uuid.uuid4().hex)
            sql.execute("INSERT INTO meta VALUES (?, ?, ?)", (*row, row_checksum(row)))
        sql.execute("PRAGMA journal_mode = WAL")
    draft.chmod(0o600)
    draft.rename(path)
