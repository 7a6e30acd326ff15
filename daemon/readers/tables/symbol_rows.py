"""Join the rows of a table that gives one symbol per row; apart, each would undo the last."""

import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import orjson

from daemon.formats.problems import Problem
from daemon.readers.records import Record
from daemon.records.messages import MAX_SYMBOLS_PER_SCHEME, TEXT_FIELDS

# After this many rows that list several symbols, with none joined, a table needs no holding back.
LISTS_THAT_PROVE_WHOLE_ROWS = 100

_IDENTITY = ("id", "kind", "version", "source", "confirmed_at")


def join_symbol_rows(items: Iterator[Record | Problem]) -> Iterator[Record | Problem]:
    """Yield each patent in the place of its first row. Rows wait on disk, since any may follow."""
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        held = _HeldRows(database)
        try:
            for item in items:
                if isinstance(item, Problem):
                    yield item
                    continue
                held.add(item)
                if held.lists >= LISTS_THAT_PROVE_WHOLE_ROWS and not held.joined:
                    break
        except sqlite3.Error:
            raise
        except Exception:
            # What precedes the damage in a file still goes through.
            yield from held.records()
            raise
        yield from held.records()
    yield from items


class _HeldRows:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.lists = 0
        self.joined = False
        self._database = database
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("CREATE TABLE held (key, place, fields, row)")
        database.execute("CREATE INDEX by_key ON held (key)")

    def add(self, row: Record) -> None:
        # A cell that lists several symbols is a whole set, so rows join only if they agree on it.
        sets = {name: each for name, each in row.fields.get("labels", {}).items() if len(each) > 1}
        self.lists += bool(sets)
        key = orjson.dumps([sets, *map(row.fields.get, _IDENTITY)])
        last = self._database.execute(
            "SELECT rowid, fields FROM held WHERE key = ? ORDER BY rowid DESC LIMIT 1", (key,)
        ).fetchone()
        if last and _agree(earlier := orjson.loads(last[1]), row.fields):
            joined = _joined(earlier, row.fields)
            self.joined |= joined != earlier
            self._database.execute(
                "UPDATE held SET fields = ? WHERE rowid = ?", (orjson.dumps(joined), last[0])
            )
        else:
            values = (key, row.where, orjson.dumps(row.fields), pickle.dumps(row.row))
            self._database.execute("INSERT INTO held VALUES (?, ?, ?, ?)", values)

    def records(self) -> Iterator[Record | Problem]:
        for where, fields, row in self._database.execute(
            "SELECT place, fields, row FROM held ORDER BY rowid"
        ):
            yield Record(orjson.loads(fields), where, pickle.loads(row))


def _agree(earlier: dict[str, Any], later: dict[str, Any]) -> bool:
    """Text may be repeated or left blank; other text or another date is another version."""
    both = earlier.keys() & later.keys() & {*TEXT_FIELDS, "date"}
    return all(earlier[field] == later[field] for field in both)


def _joined(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Unite the lists, those under `labels` included."""
    joined = dict(earlier)
    for name, value in later.items():
        old = joined.setdefault(name, value)
        if isinstance(old, dict):
            joined[name] = _joined(old, value)
        # One past the limit is enough for validation to refuse the set.
        elif isinstance(old, list) and len(old) <= MAX_SYMBOLS_PER_SCHEME:
            joined[name] = list(dict.fromkeys(old + value))
    return joined
