"""Counts for each label within each row of a report."""

import sqlite3
from collections.abc import Iterable

Mark = tuple[int, str, int, int, int]
"""A row's number, a label, and how often it was correct, true or selected, and wrongly first."""


class LabelCounts:
    """By label at subgroup level there are millions of pairs, so they go to a temporary file."""

    def __init__(self) -> None:
        self._sql = sqlite3.connect("")
        self._sql.execute("""
            CREATE TABLE counts (row, label, correct, either, mistaken, PRIMARY KEY (row, label))
            WITHOUT ROWID""")

    def add(self, marks: Iterable[Mark]) -> None:
        query = """
            INSERT INTO counts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (row, label) DO UPDATE
            SET correct = correct + ?3, either = either + ?4, mistaken = mistaken + ?5"""
        self._sql.executemany(query, marks)

    def macro_f1(self, row: int) -> float:
        query = "SELECT avg(2.0 * correct / either) FROM counts WHERE row = ? AND either"
        return float(self._sql.execute(query, (row,)).fetchone()[0])

    def commonest_mistakes(self, row: int, count: int) -> list[tuple[str, int]]:
        query = """
            SELECT label, mistaken FROM counts WHERE row = ? AND mistaken
            ORDER BY mistaken DESC, label LIMIT ?"""
        return self._sql.execute(query, (row, count)).fetchall()

    def close(self) -> None:
        self._sql.close()
