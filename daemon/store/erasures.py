"""What the journal says of text that has been dropped."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from daemon.runtime.errors import StateError
from daemon.store.backup import origin_of
from daemon.store.database import Database
from daemon.store.metadata import Metadata


class LaterErasures(NamedTuple):
    ids: list[str]
    read_from: list[Path]
    is_complete: bool
    """Whether the backup's own state was among them, or the folder that the user named."""


def erasures(database: Database) -> dict[str, int]:
    """Return the position at which each erased id was first erased."""
    query = "SELECT id, min(seq) FROM journal WHERE kind = 'erase' AND id > '' GROUP BY id"
    return dict(database.sql.execute(query))


def count_expired(database: Database) -> int:
    """Count the patents whose text retention has dropped. This reads the whole journal."""
    query = """
        SELECT count(*) FROM (
            SELECT id FROM journal WHERE kind = 'patent' AND typeof(body) = 'null'
            EXCEPT SELECT id FROM journal WHERE kind = 'erase' AND id > '')"""
    return int(database.sql.execute(query).fetchone()[0])


def later_erasures(backup: Path, destination: Path, named: Path | None) -> LaterErasures:
    """Ask the backup's state which patents it has erased since.

    It is sought where it was, and beside that and the destination, as it is often moved aside.
    """
    own, home = _read(backup), origin_of(backup)
    if named:
        copies = {named: _read(named)}
        if copies[named].state_id != own.state_id:
            raise StateError(f"{named} is no copy of the state that {backup} came from")
    else:
        copies = {
            folder: copy
            for folder, copy in _states_beside(destination.resolve(), home)
            # An earlier restore may have taken the state's place, and have erased more.
            if copy.state_id == own.state_id and (copy.lineage == own.lineage or folder == home)
        }
        _refuse_rivals({at: e for at, e in copies.items() if e.lineage == own.lineage}, home)
    ids = [each for copy in copies.values() for each in copy.erased if each not in own.erased]
    is_complete = bool(named) or any(each.lineage == own.lineage for each in copies.values())
    return LaterErasures([*dict.fromkeys(ids)], list(copies), is_complete)


class _Copy(NamedTuple):
    state_id: str
    lineage: str
    erased: dict[str, int]


def _refuse_rivals(copies: Mapping[Path, _Copy], home: Path | None) -> None:
    """One may be a trial on a copied folder, and an erasure can be neither skipped nor undone."""
    every = {each for copy in copies.values() for each in copy.erased}
    asked = [copies[home]] if home and home in copies else copies.values()
    if any(copy.erased.keys() != every for copy in asked):
        raise StateError(
            f"{', '.join(map(str, copies))} are copies of the backup's state, and have erased "
            "different patents; name the right one with --erasures-from"
        )


def _read(folder: Path) -> _Copy:
    with closing(Database(folder, writable=False)) as database:
        metadata = Metadata(database)
        return _Copy(metadata.state_id, metadata.lineage, erasures(database))


def _states_beside(*folders: Path | None) -> Iterator[tuple[Path, _Copy]]:
    for parent in sorted({each.parent for each in folders if each}):
        # Only a writer leaves a lock, so other backups are not taken for the state.
        for lock in sorted(parent.glob("*/lock")):
            with suppress(StateError, OSError, sqlite3.DatabaseError, ValueError):
                yield lock.parent, _read(lock.parent)
