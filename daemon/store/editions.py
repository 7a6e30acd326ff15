"""The schemes' editions and the tasks' unit tables, so that a replay needs none of their files."""

from pathlib import Path

import orjson
from pydantic import BaseModel

from daemon.runtime.errors import StateError
from daemon.schemes.edition import Edition
from daemon.schemes.edits import MadeLabel
from daemon.schemes.revisions import Revision
from daemon.schemes.units import Units
from daemon.store.database import Database

_PREFIX = "edition-"


class InForce(BaseModel):
    """The digest of each scheme's edition and of each task's units, and the edits of labels."""

    schemes: dict[str, str] = {}
    units: dict[str, str] = {}
    labels: dict[str, list[MadeLabel]] = {}
    revisions: list[Revision] = []
    """Those that edits have made since the last rebuild."""


class Editions:
    """Nothing is ever removed. A reader keeps what it adds in its scratch folder."""

    def __init__(self, database: Database, scratch: Path, *, writable: bool) -> None:
        self._database = database
        self._scratch = scratch
        self._writable = writable

    def __contains__(self, digest: str) -> bool:
        query = "SELECT 1 FROM editions WHERE digest = ?"
        return self._database.sql.execute(query, (digest,)).fetchone() is not None

    def keep(self, digest: str, packed: bytes) -> None:
        if not self._writable:
            (self._scratch / (_PREFIX + digest)).write_bytes(packed)
        elif digest not in self:
            self._database.insert("editions", (digest, packed))

    def keep_from(self, scratch: Path) -> None:
        """Take over what a reader has added."""
        for path in scratch.glob(f"{_PREFIX}*"):
            self.keep(path.name.removeprefix(_PREFIX), path.read_bytes())

    def edition(self, digest: str) -> Edition:
        try:
            return Edition.from_bytes(digest, self._packed(digest))
        except ValueError:
            raise self._damaged(digest) from None

    def units(self, digest: str) -> Units:
        try:
            return Units(orjson.loads(self._packed(digest)))
        except ValueError:
            raise self._damaged(digest) from None

    def of_scheme(self, name: str) -> list[Edition]:
        """Return an official scheme's editions, in the order that they first came."""
        rows = self._database.sql.execute("SELECT digest FROM editions ORDER BY rowid").fetchall()
        return [self.edition(digest) for (digest,) in rows if digest.startswith(f"{name}-")]

    def _packed(self, digest: str) -> bytes:
        query = "SELECT packed FROM editions WHERE digest = ?"
        if row := self._database.sql.execute(query, (digest,)).fetchone():
            return bytes(row[0])
        if (path := self._scratch / (_PREFIX + digest)).exists():
            return path.read_bytes()
        raise self._damaged(digest)

    def _damaged(self, digest: str) -> StateError:
        return StateError(
            f"{self._database.path} is damaged: the edition {digest} cannot be read\n"
            "`patentd restore` brings back a sound backup."
        )
