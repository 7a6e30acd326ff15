"""The review queue: patents that have no confirmed label and were not routed `auto`.

A patent has a row for each task that waits for its label, and one more, under `ANY_TASK`, for as
long as none of its tasks has one.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple

from daemon.engine.classifier import Classifier
from daemon.engine.state.history import History
from daemon.engine.state.tasks import THEME_LENGTH
from daemon.runtime.errors import Rejected
from daemon.schemes.spelling import SymbolError, normalise_theme
from daemon.store.rankings import Scope, StoredRanking

ANY_TASK = ""
_STEP, _AFTER_STEP = "\x1e", "\x1f"
"""Ends each step of a place. No label holds either character."""
_CACHED_PLACES = 2**14

Order = Literal["oldest", "newest", "uncertainty"]
_ORDERS = {
    "oldest": ("seq", "seq > :seq"),
    "newest": ("seq DESC", "seq < :seq"),
    "uncertainty": ("certainty, seq", "(certainty, seq) > (:certainty, :seq)"),
}


class Position(NamedTuple):
    """Where a patent stands in any order. `seq` is that of its first version."""

    certainty: int
    seq: int


class Selection(NamedTuple):
    task: str | None = None
    unit: str | None = None
    within: str | None = None
    """A place in the scheme, at or below which the first suggestion lies."""
    order: Order = "oldest"


class Page(NamedTuple):
    positions: list[Position]
    total: int
    more: bool


class Suggested(NamedTuple):
    """What a row shows of one task's ranking. Only `task` is known if it ranked nothing."""

    task: str | None
    certainty: int = 0
    place: str | None = None
    unit: str | None = None


class Queue:
    def __init__(self, sql: sqlite3.Connection, classifier: Classifier) -> None:
        self._sql = sql
        self._classifier = classifier
        self._located = lru_cache(_CACHED_PLACES)(self._locate)

    def remove(self, histories: Sequence[History]) -> None:
        tasks = ANY_TASK, *self._classifier.tasks
        keys = [(task, history.patents[0].seq) for history in histories for task in tasks]
        self._sql.executemany("DELETE FROM queue WHERE task = ? AND seq = ?", keys)

    def add(self, histories: Sequence[History]) -> None:
        rows = [
            (task, history.patents[0].seq, *suggested)
            for history in histories
            for task, suggested in self.waiting(history).items()
        ]
        self._sql.executemany("INSERT INTO queue VALUES (?, ?, ?, ?, ?, ?)", rows)

    def waiting(self, history: History) -> dict[str, Suggested]:
        """Return a patent's rows, by task."""
        if history.erased:
            return {}
        tasks, rankings = self._classifier.tasks, self._rankings(history)
        labelled = {s for s in rankings if (tasks[s.task].scheme, s.theme) in history.sets}
        auto = {s for s, ranking in rankings.items() if ranking and ranking.summary.route == "auto"}
        found = [self._suggested(s, rankings[s]) for s in rankings if s not in labelled | auto]
        # Of an F-term task's themes, the least certain one is kept.
        rows = {each.task or "": each for each in sorted(found, key=lambda each: -each.certainty)}
        if labelled or (history.sets and not rankings):
            return rows
        # A task that has yet to learn its first label does not hold back what another routed.
        if ranked := [each for each in found if each.place]:
            rows[ANY_TASK] = min(ranked, key=lambda each: (not each.unit, each.certainty))
        elif not auto:
            rows[ANY_TASK] = found[0] if found else Suggested(None)
        return rows

    def page(self, selection: Selection, after: Position | None, limit: int) -> Page:
        if selection.task and selection.task not in self._classifier.tasks:
            tasks = ", ".join(self._classifier.tasks)
            raise Rejected("invalid_query", f"task: there is no such task; the tasks are {tasks}")
        order, beyond = _ORDERS[selection.order]
        rows, found, total = _rows_of(selection), list[Position](), 0
        query = f"SELECT certainty, seq {rows} AND {beyond if after else 'TRUE'} ORDER BY {order}"
        values = {"task": selection.task or ANY_TASK, "unit": selection.unit}
        for place in self._places(selection) if selection.within else [""]:
            given = values | {"first": place, "end": place[:-1] + _AFTER_STEP}
            total += self._sql.execute(f"SELECT count(*) {rows}", given).fetchone()[0]
            more = self._sql.execute(
                f"{query} LIMIT {limit + 1}", given | (after._asdict() if after else {})
            )
            found += map(Position._make, more)
        by_age = None if selection.order == "uncertainty" else lambda each: each.seq
        found.sort(key=by_age, reverse=selection.order == "newest")
        return Page(found[:limit], total, len(found) > limit)

    def _rankings(self, history: History) -> dict[Scope, StoredRanking | None]:
        """Return the newest version's. A task that a rebuild added since has none."""
        tasks, patent = self._classifier.tasks, history.patents[-1]
        found: dict[Scope, StoredRanking | None]
        found = dict.fromkeys(tasks.scopes_to_rank(patent.head["lang"], ()))
        for ranking in self._classifier.payloads.get(patent.seq).rankings:
            summary = ranking.summary
            if summary.task in tasks and tasks[summary.task].scheme == summary.scheme:
                found[summary.scope] = ranking
        return found

    def _suggested(self, scope: Scope, ranking: StoredRanking | None) -> Suggested:
        if not ranking or not ranking.summary.probabilities:
            return Suggested(scope.task)
        summary, table = ranking.summary, self._classifier.labels.symbols(scope)
        first = table.names[ranking.order[summary.served, 0]]
        place, unit = self._located(scope.task, first)
        # The unit that was published holds until its table is replaced.
        table_now = self._classifier.schemes.in_force.units.get(scope.task)
        if summary.unit and summary.unit.table == table_now:
            unit = summary.unit.name
        return Suggested(scope.task, summary.probabilities[0], place, unit)

    def _locate(self, task: str, label: str) -> tuple[str, str | None]:
        """Return a label's place, which starts with that of each ancestor, and its unit."""
        scheme = self._classifier.tasks.scheme(task)
        theme = [label[:THEME_LENGTH]] if scheme.by_theme else []
        steps = dict.fromkeys([*theme, *scheme.ancestors(label), label])
        units = self._classifier.schemes.units.get(task)
        return "".join(step + _STEP for step in steps), units.of(scheme, label) if units else None

    def _places(self, selection: Selection) -> set[str]:
        tasks = [selection.task] if selection.task else self._classifier.tasks
        if found := {p for task in tasks for p in self._place_of(task, selection.within or "")}:
            return found
        raise Rejected("invalid_query", "class: this is no symbol of the tasks' schemes")

    def _place_of(self, task: str, text: str) -> Iterator[str]:
        scheme, text = self._classifier.tasks.scheme(task), text.strip()
        with suppress(SymbolError):
            is_theme = scheme.by_theme and len(text) == THEME_LENGTH
            yield self._locate(task, normalise_theme(text) if is_theme else scheme.node(text))[0]


def _rows_of(selection: Selection) -> str:
    """Name the index, as SQLite would rather scan in order than sort the few that match."""
    rows = "FROM queue WHERE task = :task"
    if selection.within:
        rows = rows.replace("queue", "queue INDEXED BY queue_by_place")
        rows += " AND place >= :first AND place < :end"
    elif selection.unit:
        rows = rows.replace("queue", "queue INDEXED BY queue_by_unit")
    return rows + (" AND unit = :unit" if selection.unit else "")
