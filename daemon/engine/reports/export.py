"""Each patent with what was suggested and confirmed, or as the messages that would restore it."""

from collections.abc import Iterator
from typing import Any

from daemon.engine.admin.explain import as_published, iso
from daemon.engine.durability.recovery import Progress
from daemon.engine.reports.periods import ALWAYS, Period
from daemon.engine.reports.reader import Reader, confirmation_time, label_event
from daemon.engine.reports.today import Ask, with_suggestions
from daemon.engine.state.history import History
from daemon.output.prediction_table import task_cells, task_columns
from daemon.output.writers import CELL_CHARACTERS, Row, labels_cell
from daemon.store.folder import Store
from daemon.store.journal import Event


class Export:
    """The patents whose newest set was confirmed in a period or, with no set, that came in it."""

    def __init__(
        self,
        store: Store,
        task: str | None = None,
        period: Period = ALWAYS,
        progress: Progress | None = None,
    ) -> None:
        self._reader = reader = Reader(store, task)
        self._period = period
        self._progress = progress
        self._only = None if task is None else reader.tasks[task].scheme

    def rows(self, ask: Ask) -> Iterator[dict[str, Any]]:
        """Yield a labelled record for each patent, with its suggestions under `tasks`."""
        reader = self._reader
        patents = ((None, history) for history in self._histories() if history.patents)
        for _, history, today in with_suggestions(reader, ask, patents):
            row = self._patent(history) | {"arrived_at": iso(history.patents[0].at)}
            rankings = [each.ranking for each in reader.suggestions(history)]
            published = as_published(reader.labels, rankings)
            row["tasks"] = published | today
            if today:
                row["published"] = published
            row["labels"] = reader.current_sets(history)
            if label := self._newest_label(history):
                row |= _provenance(label) | {"labelled_at": iso(label.at)}
            yield row

    def table(self, ask: Ask) -> tuple[list[str], Iterator[Row]]:
        """Return the columns and rows for a spreadsheet, with a column for each scheme's set."""
        tasks = {name: self._reader.settings.tasks[name] for name in self._reader.chosen}
        schemes = dict.fromkeys(task.scheme for task in tasks.values())
        columns = ["id", "lang", "date", "title", "abstract", *schemes, "source", "confirmed_at"]
        columns += ["arrived_at", "labelled_at", *task_columns(tasks)]
        return columns, map(_cells, self.rows(ask))

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield each patent and its sets, each with its own source and time, in today's symbols."""
        for history in self._histories():
            patent, labels = self._patent(history), self._labels(history)
            if patent.keys() - {"id", "lang"}:
                yield patent | (labels.pop(0) if labels else {})
            for label in labels:
                yield {"id": patent["id"]} | label

    def _histories(self) -> Iterator[History]:
        for history in self._reader.histories(self._progress):
            if self._only:
                own = {k: each for k, each in history.sets.items() if k[0] == self._only}
                history.confirmations.sets = own
                if not (own or self._reader.waiting_tasks(history)):
                    continue
            label = self._newest_label(history)
            if self._period.holds(confirmation_time(label) if label else history.patents[0].at):
                yield history

    def _newest_label(self, history: History) -> Event | None:
        labels = (label_event(history, each) for each in history.sets.values())
        return max(labels, key=confirmation_time, default=None)

    def _patent(self, history: History) -> dict[str, Any]:
        if text := self._reader.text(history):
            return text.model_dump(exclude_none=True)
        if history.patents:
            return {"id": history.id, "lang": history.patents[-1].head["lang"]}
        return {"id": history.id}

    def _labels(self, history: History) -> list[dict[str, Any]]:
        by_event: dict[int, dict[str, Any]] = {}
        for (scheme, _), confirmed in history.sets.items():
            if symbols := self._reader.current(scheme, confirmed):
                new = {"labels": {}, **_provenance(label_event(history, confirmed))}
                labels = by_event.setdefault(confirmed.seq, new)["labels"]
                labels.setdefault(scheme, []).extend(symbols)
        return [by_event[seq] for seq in sorted(by_event)]


def _cells(row: dict[str, Any]) -> Row:
    """Leave out what Excel would cut, since a replay would take the cut text as an amendment."""
    cells = row | {scheme: labels_cell(labels) for scheme, labels in row["labels"].items()}
    whole = {k: v for k, v in cells.items() if isinstance(v, str) and len(v) <= CELL_CHARACTERS}
    return whole | task_cells(row["tasks"])


def _provenance(label: Event) -> dict[str, Any]:
    confirmed_at = iso(label.head.get("confirmed_at", label.head.get("received_at")), "auto")
    fields = {"source": label.head.get("source"), "confirmed_at": confirmed_at}
    return {name: value for name, value in fields.items() if value}
