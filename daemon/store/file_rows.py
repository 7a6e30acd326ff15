"""The digests of what files have given, so that an old row never undoes a later change."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import orjson
import xxhash

from daemon.records.ids import identity, publication_key
from daemon.store.database import Database


class Part(NamedTuple):
    """A row's patent, its set in one scheme, or its faults. `key` keeps a patent's together."""

    key: str
    sort: str
    digest: int

    @classmethod
    def of_patent(cls, patent_id: str, digest: str, states_language: bool) -> Self:
        return cls(publication_key(patent_id), "", int(digest, 16) >> 1 ^ states_language)

    @classmethod
    def of_set(cls, patent_id: str, scheme: str, label: Mapping[str, Any], in_record: bool) -> Self:
        """A label by itself is another row than the record that first held the same set."""
        said = label["labels"][scheme], label.get("source"), label.get("confirmed_at")
        return cls.of(patent_id, scheme, orjson.dumps((identity(patent_id), said, in_record)))

    @classmethod
    def of(cls, patent_id: str, sort: str, content: bytes) -> Self:
        return cls(publication_key(patent_id), sort, xxhash.xxh3_64_intdigest(content) >> 1)


class Count(NamedTuple):
    given: int = 0
    """The most times that one file has held the part."""
    reading: int = 0
    met: int = 0
    """The times that the latest reading has come to it."""
    taken: int = 0
    """1 if that reading took it."""


class FileRows:
    def __init__(self, database: Database) -> None:
        self._database = database

    def counts(self, keys: Sequence[str]) -> dict[Part, Count]:
        query = """SELECT r.key, sort, digest, given, reading, met, taken
            FROM json_each(?) asked CROSS JOIN file_rows r ON r.key = asked.value"""
        rows = self._database.sql.execute(query, (orjson.dumps(keys).decode(),))
        return {Part(*row[:3]): Count(*row[3:]) for row in rows}

    def note(self, counts: Mapping[Part, Count]) -> None:
        for part, count in counts.items():
            self._database.insert("file_rows", (*part, *count), replace=True)
