"""Own labels and sources, each as it was first spelled."""

from daemon.store.database import Database

SOURCE = ""
"""The kind of a source. That of a label is its scheme."""


def held(database: Database, kind: str) -> list[str]:
    query = "SELECT spelling FROM spellings WHERE kind = ? ORDER BY number"
    return [spelling for (spelling,) in database.sql.execute(query, (kind,))]


def hold(database: Database, kind: str, spelling: str) -> None:
    (last,) = database.sql.execute("SELECT max(number) FROM spellings").fetchone()
    database.insert("spellings", ((last or 0) + 1, kind, spelling))
