"""How much of each input file a state has taken, by a digest of the file's records."""

from typing import NamedTuple

from daemon.store.database import Database


class Taken(NamedTuple):
    """Two counts of a file's leading records, since their labels may be held back."""

    records: int = 0
    labels: int = 0


class Files:
    def __init__(self, database: Database) -> None:
        self._database = database

    def taken(self, digest: str) -> Taken:
        query = "SELECT records, labels FROM files WHERE digest = ?"
        return Taken(*self._database.sql.execute(query, (digest,)).fetchone() or ())

    def note(self, digest: str, taken: Taken) -> None:
        self._database.insert("files", (digest, *taken), replace=True)
