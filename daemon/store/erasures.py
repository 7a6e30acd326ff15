"""What the journal says of text that has been dropped."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from daemon.runtime.errors import StateError
from daemon.store.database import FILE_NAME, Database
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
    with closing(Database(backup, writable=False)) as database:
        metadata, known = Metadata(database), erasures(database)
        state_id, lineage, origin = metadata.state_id, metadata.lineage, metadata.copied_from
    home = Path(origin) if origin else None
    beside = {destination.resolve().parent, *([home.parent] if home else [])}
    # Only a writer leaves a lock, so other backups are not taken for the state.
    states = sorted(lock.parent for folder in beside for lock in folder.glob("*/lock"))
    found, is_complete = dict[Path, dict[str, int]](), bool(named)
    for folder in [named] if named else states:
        if not named and not os.access(folder / FILE_NAME, os.R_OK):
            continue
        with (
            suppress(*(() if named else (StateError, sqlite3.DatabaseError, ValueError))),
            closing(Database(folder, writable=False)) as database,
        ):
            other = Metadata(database)
            if named and other.state_id != state_id:
                raise StateError(f"{named} is no copy of the state that {backup} came from")
            # An earlier restore may have taken the state's place, and have erased more.
            if other.state_id == state_id and (other.lineage == lineage or folder in (home, named)):
                found[folder] = erasures(database)
                is_complete |= other.lineage == lineage
    ids = {each: None for erased in found.values() for each in erased if each not in known}
    return LaterErasures(list(ids), list(found), is_complete)
