"""Open the SQLite file, check its format, and run transactions on it."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from daemon.errors import StateError

FORMAT = 1
FILE_NAME = "journal.sqlite"
_APPLICATION_ID = int.from_bytes(b"PATD")

# Small columns come first, so that reading a patent's history never loads its text.
_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE journal (
    seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, at REAL NOT NULL, id TEXT, key TEXT,
    origin TEXT, head BLOB NOT NULL, terms BLOB, body BLOB);
CREATE TABLE rankings (seq INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE INDEX journal_by_patent ON journal (key, id) WHERE key IS NOT NULL;
CREATE TABLE symbols (
    scope TEXT, number INTEGER, symbol TEXT NOT NULL, PRIMARY KEY (scope, number)) WITHOUT ROWID;
CREATE TABLE outbox (seq INTEGER PRIMARY KEY, topic TEXT NOT NULL, key BLOB, value BLOB NOT NULL);
CREATE TABLE dead_letters (
    seq INTEGER PRIMARY KEY, at REAL NOT NULL, role TEXT NOT NULL, id TEXT,
    letter BLOB NOT NULL, raw BLOB);
"""


class Database:
    """One connection. Callers keep it to one thread at a time."""

    def __init__(self, folder: Path, *, writable: bool, durable: bool = True) -> None:
        path = folder / FILE_NAME
        if not path.exists():
            if not writable:
                raise StateError(
                    f"{folder} holds no state; `patentd run` makes one, "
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
            self._check_format(path)
        except sqlite3.DatabaseError as error:
            raise StateError(f"cannot open {path}: {error}") from None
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

    def get(self, name: str, default: Any = None) -> Any:
        row = self.sql.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
        return orjson.loads(row[0]) if row else default

    def put(self, name: str, value: Any) -> None:
        self.sql.execute("REPLACE INTO meta VALUES (?, ?)", (name, orjson.dumps(value)))

    def scrub_log(self) -> bool:
        """Empty the write-ahead log of erased text; False if a reader still holds it."""
        self.sql.execute("PRAGMA busy_timeout = 3000")
        busy = self.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        self.sql.execute("PRAGMA busy_timeout = 30000")
        return not busy

    def close(self) -> None:
        self.sql.close()

    def _check_format(self, path: Path) -> None:
        application = self.sql.execute("PRAGMA application_id").fetchone()[0]
        found = self.sql.execute("PRAGMA user_version").fetchone()[0]
        if application == _APPLICATION_ID and found <= FORMAT:
            return
        self.close()
        if application != _APPLICATION_ID:
            raise StateError(f"{path} is not a patentd journal")
        raise StateError(
            f"{path} has state format {found}, newer than this patentd's {FORMAT}; upgrade patentd"
        )


def _create(path: Path) -> None:
    # Built aside, so that a crash here cannot leave half a schema.
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft, isolation_level=None)) as sql:
        sql.executescript(f"""
            PRAGMA page_size = 16384;
            PRAGMA application_id = {_APPLICATION_ID};
            PRAGMA user_version = {FORMAT};
            BEGIN; {_SCHEMA} COMMIT;
        """)
        for name in ("state_id", "lineage"):
            sql.execute("INSERT INTO meta VALUES (?, ?)", (name, orjson.dumps(uuid.uuid4().hex)))
        sql.execute("PRAGMA journal_mode = WAL")
    draft.chmod(0o600)
    draft.rename(path)
