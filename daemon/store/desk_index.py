"""The file that finds patents for the desk. It follows from the journal, and holds no text.

Only a serving daemon writes it, and no backup holds it. One that is missing, damaged or made under
other settings is started afresh, so its tables may change with any release.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

FILE_NAME = "desk.sqlite"

_TABLES = """
CREATE TABLE progress (made_for TEXT NOT NULL, made_under TEXT, seq INTEGER NOT NULL, at REAL);
CREATE TABLE queue (
    task TEXT, seq INTEGER, id TEXT NOT NULL, draw INTEGER NOT NULL, invention INTEGER NOT NULL,
    ranked INTEGER NOT NULL, shown TEXT, certainty INTEGER NOT NULL, margin INTEGER NOT NULL,
    place TEXT, unit TEXT, known TEXT NOT NULL, selected TEXT NOT NULL, chances TEXT NOT NULL,
    PRIMARY KEY (task, seq)) WITHOUT ROWID;
CREATE INDEX queue_by_draw ON queue (task, draw, invention);
CREATE INDEX queue_by_ranked ON queue (ranked);
CREATE INDEX queue_by_certainty ON queue (task, certainty);
CREATE INDEX queue_by_place ON queue (task, place, unit, certainty) WHERE place IS NOT NULL;
CREATE INDEX queue_by_unit ON queue (task, unit, certainty) WHERE unit IS NOT NULL;
CREATE TABLE draws (
    task TEXT, seq INTEGER, draw INTEGER NOT NULL, chances TEXT NOT NULL, offered INTEGER NOT NULL,
    learned INTEGER NOT NULL, means BLOB NOT NULL, PRIMARY KEY (task, seq));
CREATE TABLE unlisted (
    scheme TEXT, label TEXT, parent TEXT, PRIMARY KEY (scheme, label)) WITHOUT ROWID;
CREATE INDEX unlisted_by_parent ON unlisted (scheme, parent);
CREATE TABLE samples (task TEXT PRIMARY KEY, one_in INTEGER NOT NULL);
CREATE TABLE cases (
    seq INTEGER, task TEXT, theme TEXT, met INTEGER NOT NULL, draw INTEGER NOT NULL,
    sums BLOB NOT NULL, PRIMARY KEY (seq, task, theme)) WITHOUT ROWID;
CREATE TABLE latest (seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL);
"""
FROM_THE_JOURNAL = "queue", "unlisted", "samples", "cases", "latest"
"""The tables that can be filled again. `draws` has what the queue offered, and cannot."""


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


def copy_index(folder: Path, to: Path) -> None:
    """Let a reader go on from where the daemon left it."""
    if (path := folder / FILE_NAME).exists():
        address = f"{path.resolve().as_uri()}?mode=ro"
        with (
            suppress(sqlite3.DatabaseError),
            closing(sqlite3.connect(address, uri=True)) as source,
            closing(sqlite3.connect(to / FILE_NAME)) as copy,
        ):
            source.backup(copy)


def delete_index(folder: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        (folder / (FILE_NAME + suffix)).unlink(missing_ok=True)
