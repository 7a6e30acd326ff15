"""The journal's tables, and the migration from each format to the next.

A new journal is made in format 1 and migrated, so old and new states have one shape. Every table
ends in `checksum`, which is null in a row that was written in format 1.
"""

import sqlite3

FORMAT = 2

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


def migrate(sql: sqlite3.Connection) -> None:
    """Raise format 1 to 2 in one transaction, so a kill leaves one or the other."""
    changes = ";".join(_CHANGES_IN_2)
    sql.executescript(f"BEGIN IMMEDIATE; {changes}; PRAGMA user_version = 2; COMMIT;")


def stand_in_for_migration(sql: sqlite3.Connection) -> None:
    """A reader changes nothing, so it sees the tables that format 1 lacks as empty ones."""
    for name, row in _TABLES_OF_2.items():
        sql.execute(f"CREATE TEMP TABLE {name} ({row}, checksum INTEGER)")
