"""Each patent with what was suggested and confirmed, or as the messages that would restore it."""

from collections.abc import Iterator
from typing import Any

from daemon.engine.admin.explain import as_published, iso
from daemon.engine.durability.recovery import Progress
from daemon.engine.reports.periods import ALWAYS, Period
from daemon.engine.reports.reader import Reader, confirmation_time, label_event
from daemon.engine.state.history import History
from daemon.output.prediction_table import task_cells, task_columns
from daemon.output.writers import Row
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

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield a labelled record for each patent, with its first prediction under `tasks`."""
        for history in self._histories():
            if not history.patents:
                continue
            row = self._patent(history) | {"arrived_at": iso(history.patents[0].at)}
            rankings = [each.ranking for each in self._reader.suggestions(history)]
            row["tasks"] = as_published(self._reader.labels, rankings)
            row["labels"] = labels = dict[str, list[str]]()
            for (scheme, _), confirmed in history.sets.items():
                labels.setdefault(scheme, []).extend(confirmed.symbols)
            if label := self._newest_label(history):
                row |= _provenance(label) | {"labelled_at": iso(label.at)}
            yield row

    def table(self) -> tuple[list[str], Iterator[Row]]:
        """Return the columns and rows for a spreadsheet, with a column for each scheme's set."""
        tasks = {name: self._reader.settings.tasks[name] for name in self._reader.chosen}
        schemes = dict.fromkeys(task.scheme for task in tasks.values())
        columns = ["id", "lang", "date", "title", "abstract", *schemes, "source", "confirmed_at"]
        columns += ["arrived_at", "labelled_at", *task_columns(tasks)]
        return columns, (row["labels"] | row | task_cells(row["tasks"]) for row in self.rows())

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
                history.sets = {k: each for k, each in history.sets.items() if k[0] == self._only}
                if not (history.sets or self._reader.suggestions(history)):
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
            return {"id": history.patents[-1].id, "lang": history.patents[-1].head["lang"]}
        return {"id": history.labels[0].id}

    def _labels(self, history: History) -> list[dict[str, Any]]:
        by_event: dict[int, dict[str, Any]] = {}
        for (scheme, _), confirmed in history.sets.items():
            known = self._reader.tasks.schemes.get(scheme)
            if symbols := known.current(*confirmed) if known else confirmed.symbols:
                new = {"labels": {}, **_provenance(label_event(history, confirmed))}
                labels = by_event.setdefault(confirmed.seq, new)["labels"]
                labels.setdefault(scheme, []).extend(symbols)
        return [by_event[seq] for seq in sorted(by_event)]


def _provenance(label: Event) -> dict[str, Any]:
    confirmed_at = iso(label.head.get("confirmed_at"), "auto")
    fields = {"source": label.head.get("source"), "confirmed_at": confirmed_at}
    return {name: value for name, value in fields.items() if value}
