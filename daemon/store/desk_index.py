"""The file that finds patents for the desk. It follows from the journal, and holds no text.

Only a serving daemon writes it, and no backup holds it. One that is missing, damaged or made under
other settings is started afresh, so its tables may change with any release.
"""

import sqlite3
from pathlib import Path

FILE_NAME = "desk.sqlite"

_TABLES = """
CREATE TABLE progress (made_under TEXT NOT NULL, seq INTEGER NOT NULL, at REAL);
CREATE TABLE queue (
    task TEXT, seq INTEGER, shown TEXT, certainty INTEGER NOT NULL, place TEXT, unit TEXT,
    PRIMARY KEY (task, seq)) WITHOUT ROWID;
CREATE INDEX queue_by_certainty ON queue (task, certainty);
CREATE INDEX queue_by_place ON queue (task, place, unit, certainty) WHERE place IS NOT NULL;
CREATE INDEX queue_by_unit ON queue (task, unit, certainty) WHERE unit IS NOT NULL;
CREATE TABLE precedents (number INTEGER PRIMARY KEY, seq INTEGER UNIQUE, signature BLOB NOT NULL);
CREATE TABLE samples (task TEXT PRIMARY KEY, one_in INTEGER NOT NULL);
CREATE TABLE cases (
    seq INTEGER, task TEXT, theme TEXT, met INTEGER NOT NULL, draw INTEGER NOT NULL,
    sums BLOB NOT NULL, PRIMARY KEY (seq, task, theme)) WITHOUT ROWID;
CREATE TABLE latest (seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL);
"""


def open_index(folder: Path) -> sqlite3.Connection:
    """Raises `sqlite3.DatabaseError` if the file is damaged."""
    path = folder / FILE_NAME
    path.touch(0o600)
    sql = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    try:
        # A power cut may lose the last commits, which are then made again.
        sql.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        sql.executescript("PRAGMA secure_delete = FAST; PRAGMA cache_size = -8000;")
        if not sql.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            sql.executescript(f"BEGIN; {_TABLES} COMMIT;")
    except sqlite3.DatabaseError:
        sql.close()
        raise
    return sql


def delete_index(folder: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        (folder / (FILE_NAME + suffix)).unlink(missing_ok=True)
