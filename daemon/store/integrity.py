"""Find damage in the journal's file: in its rows, their sequence and SQLite's own structures."""

import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson
import xxhash

from daemon.runtime.errors import StateError
from daemon.store.database import Database, row_checksum

_MOST_NAMED = 10
_ROW_NAMES = {
    "journal": "event {}",
    "rankings": "the ranking of event {}",
    "vectors": "the vector of event {}",
}


def require_sound(database: Database) -> None:
    if damage := find_damage(database):
        raise StateError(f"{damage}\n`patentd restore` brings back a sound backup.")


def find_damage(database: Database) -> str | None:
    sql = database.sql
    # Damaged text may not be UTF-8.
    sql.text_factory = bytes
    try:
        found = list(islice(_faults(sql), _MOST_NAMED + 1))
    finally:
        sql.text_factory = str
    named = "; ".join(found[:_MOST_NAMED]) + ("; and more" if found[_MOST_NAMED:] else "")
    return f"{database.path} is damaged: {named}" if found else None


def count_events_without_checksum(database: Database) -> int:
    columns = [name for _, name, *_ in database.sql.execute("PRAGMA table_info(journal)")]
    condition = "checksum IS NULL" if "checksum" in columns else "TRUE"
    return int(
        database.sql.execute(f"SELECT count(*) FROM journal WHERE {condition}").fetchone()[0]
    )


def _faults(sql: sqlite3.Connection) -> Iterator[str]:
    try:
        for (table,) in sql.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
        ).fetchall():
            yield from _damaged_rows(sql, table.decode())
        gaps = (
            "SELECT seq - 1 FROM journal WHERE seq > 1 AND seq - 1 NOT IN (SELECT seq FROM journal)"
        )
        yield from (f"event {seq} is missing" for (seq,) in sql.execute(gaps))
        for (verdict,) in sql.execute(f"PRAGMA main.integrity_check({_MOST_NAMED})"):
            if verdict != b"ok":
                yield " ".join(verdict.decode(errors="replace").split())
    except sqlite3.DatabaseError as error:
        yield str(error)


def _damaged_rows(sql: sqlite3.Connection, table: str) -> Iterator[str]:
    rows = sql.execute(f"SELECT * FROM {table}")
    has_checksums = rows.description[-1][0] == "checksum"
    for row in rows:
        if has_checksums and row[-1] is not None:
            sound = row[-1] == row_checksum(row[:-1])
        else:
            sound = table != "journal" or _is_readable_event(*row[6:9])
        if not sound:
            key = row[0].decode(errors="replace") if isinstance(row[0], bytes) else row[0]
            name = _ROW_NAMES.get(table, f"row {{!r}} of the table {table}").format(key)
            yield f"{name} fails its checksum"


def _is_readable_event(head: Any, _terms: Any, body: Any) -> bool:
    """An event of format 1 has no checksum, but its head is JSON and holds its text's digest."""
    try:
        fields = orjson.loads(head)
        return body is None or fields["digest"] == xxhash.xxh3_64_hexdigest(body)
    except (ValueError, KeyError, TypeError):
        return False
