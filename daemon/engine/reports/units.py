"""The work of each examining unit: what was sent to it, what it has done, and what waits."""

from collections import Counter, defaultdict
from typing import Any

from daemon.engine.durability.recovery import Progress
from daemon.engine.reports.periods import DAY, Period
from daemon.engine.reports.reader import Reader, confirmation_time, first_label
from daemon.engine.state.history import History
from daemon.engine.state.unit_tables import UnitTables
from daemon.runtime.errors import SettingsError
from daemon.store.folder import Store

COLUMNS = (
    *("task", "key", "arrivals", "confirmed", "backlog", "days_to_label"),
    *("accuracy", "moved_out", "moved_in"),
)


def unit_report(
    store: Store, task: str | None, period: Period, everything: bool, progress: Progress | None
) -> list[dict[str, Any]]:
    """A patent counts under the unit that its first ranking named."""
    reader = Reader(store, task)
    if not (tasks := [name for name in reader.chosen if reader.settings.tasks[name].units]):
        raise SettingsError("--by unit needs a task with `units`, a table of examining units")
    tally = _Tally(reader, UnitTables(reader.tasks, store.editions), period)
    for history in reader.histories(progress):
        if history.patents and (everything or reader.intake(history) == "live"):
            for name in tasks:
                tally.add(history, name)
    return [_row(*key, counts) for key, counts in sorted(tally.counts.items()) if +counts]


class _Tally:
    def __init__(self, reader: Reader, tables: UnitTables, period: Period) -> None:
        self._reader = reader
        self._tables = tables
        self._period = period
        self.counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def add(self, history: History, task: str) -> None:
        reader, period, arrived_at = self._reader, self._period, history.patents[0].at
        if not reader.tasks[task].takes(history.lang):
            return
        summaries = (each.ranking.summary for each in reader.suggestions(history))
        unit = next((each.unit for each in summaries if each.task == task and each.unit), None)
        counts = self.counts[task, (unit.name if unit else None) or ""]
        counts["arrivals"] += period.holds(arrived_at)
        scheme = reader.tasks[task].scheme
        label = first_label(history, scheme) if reader.is_finished(history, task) else None
        if label is None or confirmation_time(label) >= period.end:
            counts["backlog"] += arrived_at < period.end and not history.erased
        elif period.holds(confirmation_time(label)):
            counts["confirmed"] += 1
            counts["seconds"] += round(max(label.at - arrived_at, 0))
            if unit and unit.name:
                table = self._tables.get(task, unit.table)
                owners = [*map(table.unit_of, reader.current_sets(history)[scheme])]
                counts["right" if unit.name in owners else "moved_out"] += 1
                if unit.name not in owners:
                    self.counts[task, owners[0] or ""]["moved_in"] += 1


def _row(task: str, unit: str, counts: Counter[str]) -> dict[str, Any]:
    confirmed, judged = counts["confirmed"], counts["right"] + counts["moved_out"]
    return {column: counts[column] for column in COLUMNS} | {
        "task": task,
        "key": unit,
        "days_to_label": counts["seconds"] / confirmed / DAY if confirmed else None,
        "accuracy": counts["right"] / judged if judged else None,
    }
