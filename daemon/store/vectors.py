"""Each patent version's vector, under the digest of the model that made it."""

from daemon.store.database import Database

_PAGE = 500


class Vectors:
    """While a rebuild changes the model, a patent has a vector of the old and one of the new."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sql = database.sql

    def get(self, seq: int, model: str) -> bytes | None:
        query = "SELECT vector FROM vectors WHERE seq = ? AND model = ?"
        row = self._sql.execute(query, (seq, model)).fetchone()
        return row[0] if row else None

    def add(self, seq: int, model: str, key: int, vector: bytes) -> None:
        """`key` is the number by which the learners know the patent."""
        self._database.insert("vectors", (seq, model, key, vector))

    def newest_seq(self, key: int) -> int | None:
        query = "SELECT max(seq) FROM vectors WHERE key = ?"
        seq: int | None = self._sql.execute(query, (key,)).fetchone()[0]
        return seq

    def drop(self, seq: int) -> None:
        self._sql.execute("DELETE FROM vectors WHERE seq = ?", (seq,))

    def keep_only(self, model: str | None) -> None:
        self._sql.execute("DELETE FROM vectors WHERE model IS NOT ?", (model,))
