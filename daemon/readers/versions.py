"""Merge the versions of one patent (A1, A3, B1 ...) into one record."""

import re
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import PurePath
from typing import NamedTuple

import orjson

from daemon.formats.problems import Problem
from daemon.readers.documents import Document
from daemon.readers.records import Record
from daemon.runtime.errors import PatentdError

_NOT_DIGITS = re.compile("[^0-9]")


class Version(NamedTuple):
    """A document that other files may hold other versions of."""

    document: Document
    where: str


Item = Record | Problem | Version


def merge_versions(items: Iterator[Item], languages: Sequence[str]) -> Iterator[Record | Problem]:
    """Pass records through, and hold versions on disk until no other can follow."""
    try:
        # An empty name gives a temporary database, whose file is made only when it outgrows RAM.
        with closing(sqlite3.connect("", check_same_thread=False)) as held:
            yield from _merge(items, languages, held)
    except sqlite3.OperationalError as error:
        raise PatentdError(
            f"cannot hold records in a temporary file ({error}); "
            "set TMPDIR to a folder with more room"
        ) from None


def _merge(
    items: Iterator[Item], languages: Sequence[str], held: sqlite3.Connection
) -> Iterator[Record | Problem]:
    held.execute("PRAGMA journal_mode = OFF")
    held.execute("CREATE TABLE versions (id, date, kind, place, document)")
    held.execute("CREATE INDEX by_id ON versions (id)")
    complete_after_folder = None
    for item in items:
        if not isinstance(item, Version):
            yield item
            continue
        document, where = item
        if complete_after_folder not in (None, document.id):
            yield _take(held, complete_after_folder, languages)
        complete_after_folder = document.id if _has_own_folder(item) else None
        packed = zlib.compress(orjson.dumps(document), 1)
        row = (document.id, document.date, document.kind, where, packed)
        held.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", row)
    while first := held.execute("SELECT id FROM versions ORDER BY rowid LIMIT 1").fetchone():
        yield _take(held, first[0], languages)


def _has_own_folder(version: Version) -> bool:
    """CLEF-IP and MAREC keep all of EP1234567 in EP/000001/23/45/67, so it need not wait."""
    folders = PurePath(version.where).parent.parts[-4:]
    number = _NOT_DIGITS.sub("", version.document.id)
    return all(map(str.isdigit, folders)) and "".join(folders).lstrip("0") == number.lstrip("0")


def _take(held: sqlite3.Connection, id: str, languages: Sequence[str]) -> Record:
    rows = held.execute(
        "SELECT place, document FROM versions WHERE id = ? "
        "ORDER BY date DESC, kind DESC, rowid DESC",
        (id,),
    )
    where, packed = next(rows)
    newest = _unpack(packed)
    for _, older in rows:
        newest.fill_from(_unpack(older))
    held.execute("DELETE FROM versions WHERE id = ?", (id,))
    return Record(newest.fields(languages), where)


def _unpack(packed: bytes) -> Document:
    return Document(**orjson.loads(zlib.decompress(packed)))
