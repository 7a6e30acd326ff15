"""Hold a back-file on disk, and give its records back in an order that its rows do not decide."""

import pickle
import re
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import groupby
from typing import Any, Self

import xxhash

from daemon.arrivals import Arrival, Intake
from daemon.backfile.class_order import ClassOrder, main_class
from daemon.backfile.sample import is_ranked
from daemon.config import Settings
from daemon.records.ids import identity
from daemon.store.originals import to_json

_NOT_DIGITS = re.compile(r"\D")
_DATES_FOLLOW_CLASS = 0.25
_MOST_SIBLINGS = 50
"""Where a table has more rows of one patent, they are not matched with the stored ones."""


class Spool(ExitStack):
    """Its files have no name, so that no text is left behind after a kill."""

    def __init__(self, settings: Settings, intake: Intake = "backfile") -> None:
        super().__init__()
        self._intake = intake
        self._schemes = settings.task_schemes
        # A portfolio's ranking at the start says nothing of the model that its user then teaches.
        self._ranks_unlabelled = not settings.is_portfolio
        # The temporary folder may be in memory, and the state's disk must have room anyway.
        state = settings.state.absolute()
        folder = next(each for each in (state, *state.parents) if each.is_dir())
        self._file = self.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
        self._sql = self.enter_context(closing(sqlite3.connect("")))
        self._sql.execute(
            "CREATE TABLE records (offset INTEGER PRIMARY KEY, hash, date, class, text, file, row)"
        )
        self.count = 0
        self.labelled = 0
        """Patents with a label in the scheme of a task."""

    def __enter__(self) -> Self:
        return self

    def fill(self, arrivals: Iterable[Arrival]) -> None:
        self._sql.executemany(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", map(self._add, arrivals)
        )
        self._sql.executescript("""
            CREATE INDEX by_patent ON records (hash);
            CREATE TABLE patents AS
            SELECT hash, max(date) date, min(class) class FROM records GROUP BY hash""")
        (self.labelled,) = self._sql.execute("SELECT count(class) FROM patents").fetchone()

    def arrivals(self) -> Iterator[Arrival]:
        """Yield the labelled patents, and then those that wait for a label."""
        query = f"""
            SELECT hash, offset FROM patents JOIN records USING (hash)
            ORDER BY patents.class IS NULL, {self._order()}, offset"""
        patents = groupby(self._sql.execute(query), lambda found: found[0])
        for number, (_, found) in enumerate(patents):
            is_labelled = number < self.labelled
            ranked = is_ranked(number, self.labelled) if is_labelled else self._ranks_unlabelled
            for arrival in _in_teaching_order([self._read(offset) for _, offset in found]):
                arrival.intake, arrival.ranked, arrival.row = self._intake, ranked, None
                yield arrival

    def patent_ids(self) -> Iterator[str]:
        """Yield one spelling of each patent that has text."""
        for (offset,) in self._sql.execute(
            "SELECT min(offset) FROM records WHERE text GROUP BY hash"
        ):
            yield self._read(offset).id or ""

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield the rows of tables in their own order, as `Engine.keep_rows` takes them."""
        self._sql.executescript("""
            CREATE TABLE rows AS
            SELECT offset, hash, file, count(*) OVER (PARTITION BY hash, file) siblings,
                row || '.' || row_number() OVER (PARTITION BY hash, file, row ORDER BY offset) name
            FROM records WHERE row IS NOT NULL;
            CREATE INDEX rows_by_patent ON rows (hash, file)""")
        query = """
            SELECT offset, name, iif(siblings > ?, '',
                (SELECT group_concat(name, ' ') FROM rows
                    WHERE hash = own.hash AND file = own.file))
            FROM rows own ORDER BY offset"""
        for offset, name, siblings in self._sql.execute(query, (_MOST_SIBLINGS,)):
            arrival = self._read(offset)
            headers, cells = arrival.row or ((), ())
            yield {
                "id": arrival.id,
                "name": name,
                "siblings": siblings.split(),
                "headers": headers,
                "cells": [*map(to_json, cells)],
            }

    def _add(self, arrival: Arrival) -> tuple[object, ...]:
        patent, offset = arrival.parsed.patent, self._file.tell()
        self._file.write(pickle.dumps(arrival))
        self.count += 1
        return (
            offset,
            xxhash.xxh3_64_intdigest(identity(arrival.id or "").encode(errors="replace")) >> 1,
            _NOT_DIGITS.sub("", patent.date or "") if patent else "",
            main_class(arrival, self._schemes),
            bool(patent),
            arrival.reading,
            _digest(*arrival.row) if patent and arrival.row else None,
        )

    def _order(self) -> str:
        """Oldest first, as they would have come, unless the dates sort them by class."""
        by_date, classes = "patents.date, hash", ClassOrder()
        query = f"SELECT class FROM patents WHERE class IS NOT NULL ORDER BY {by_date}"
        for (label,) in self._sql.execute(query):
            classes.add(label)
        return "hash" if classes.sortedness() > _DATES_FOLLOW_CLASS else by_date

    def _read(self, offset: int) -> Arrival:
        self._file.seek(offset)
        arrival: Arrival = pickle.load(self._file)
        return arrival


def _digest(headers: Sequence[str], cells: Sequence[object]) -> str:
    filled = [pair for pair in zip(headers, cells, strict=False) if pair[1] not in (None, "")]
    return xxhash.xxh3_64_hexdigest(ascii(filled).encode())


def _in_teaching_order(own: list[Arrival]) -> list[Arrival]:
    """Several labels go first, as a set that is replaced before its patent comes is not taught."""
    labels = [each for each in own if each.role == "label"]
    others = [each for each in own if each.role != "label"]
    return labels + others if len(labels) > 1 else others + labels
