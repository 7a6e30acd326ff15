"""The journal's tables, and the migration from each format to the next.

A new journal is made in format 1 and migrated, so old and new states have one shape. Every table
ends in `checksum`, which is null in a row that was written in format 1.
"""

import sqlite3
from collections.abc import Callable

FORMAT = 3

# Small columns come first, so that reading a patent's history never loads its text.
FORMAT_1 = """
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

_TABLES_OF_2 = {
    "editions": "digest TEXT PRIMARY KEY, packed BLOB NOT NULL",
    "vectors": "seq INTEGER, model TEXT, key INTEGER NOT NULL, vector BLOB NOT NULL",
    "files": "digest TEXT PRIMARY KEY, records INTEGER NOT NULL, labels INTEGER NOT NULL",
}
_CHANGES_IN_2 = (
    *(
        f"ALTER TABLE {table} ADD COLUMN checksum INTEGER"
        for table in ("meta", "journal", "rankings", "symbols", "outbox", "dead_letters")
    ),
    *(f"CREATE TABLE {name} ({row}, checksum INTEGER)" for name, row in _TABLES_OF_2.items()),
    "CREATE UNIQUE INDEX vectors_by_seq ON vectors (seq, model)",
    "CREATE INDEX vectors_by_patent ON vectors (key, seq)",
    "CREATE INDEX erasures ON journal (id) WHERE kind = 'erase'",
)


_TABLES_OF_3 = {
    "file_rows": "key TEXT, sort TEXT, digest INT, given INT, reading INT, met INT, taken INT",
    "spellings": "number INTEGER PRIMARY KEY, kind TEXT NOT NULL, spelling TEXT NOT NULL",
    "links": "seq INTEGER, name TEXT, patent TEXT NOT NULL, until INTEGER",
    "originals": "seq INTEGER PRIMARY KEY, id TEXT NOT NULL, names TEXT NOT NULL, cells BLOB",
    "original_columns": "seq INTEGER PRIMARY KEY, header TEXT NOT NULL",
}
_KEYS_IN_3 = {"file_rows": "key, sort, digest", "links": "seq, name"}
_CHANGES_IN_3 = (
    *(
        f"CREATE TABLE {name} ({row}, checksum INTEGER, PRIMARY KEY ({key})) WITHOUT ROWID"
        if (key := _KEYS_IN_3.get(name))
        else f"CREATE TABLE {name} ({row}, checksum INTEGER)"
        for name, row in _TABLES_OF_3.items()
    ),
    "CREATE INDEX links_by_name ON links (name)",
    "CREATE INDEX links_by_patent ON links (patent)",
    "CREATE INDEX originals_by_patent ON originals (id)",
    "DROP TABLE files",
)


def migrate(sql: sqlite3.Connection, found: int, fill: Callable[[], None] = lambda: None) -> None:
    """Raise the format in one transaction, so a kill leaves the old one or today's."""
    sql.execute("BEGIN IMMEDIATE")
    for change in (*(_CHANGES_IN_2 if found < 2 else ()), *_CHANGES_IN_3):
        sql.execute(change)
    fill()
    sql.execute(f"PRAGMA user_version = {FORMAT}")
    sql.execute("COMMIT")


def stand_in_for_migration(sql: sqlite3.Connection, found: int) -> None:
    """A reader changes nothing, so it sees the tables that an old format lacks as empty ones."""
    for name, row in ((_TABLES_OF_2 if found < 2 else {}) | _TABLES_OF_3).items():
        sql.execute(f"CREATE TEMP TABLE {name} ({row}, checksum INTEGER)")
