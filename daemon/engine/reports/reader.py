"""Each patent's history with its stored rankings, read from a store that may have a writer."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from daemon.config import Settings
from daemon.engine.durability.recovery import Progress
from daemon.engine.ingest.copies import newest
from daemon.engine.state.history import Confirmed, History
from daemon.engine.state.labels import Labels
from daemon.engine.state.schemes import Schemes
from daemon.engine.state.tasks import Tasks
from daemon.records.messages import Patent
from daemon.runtime.errors import SettingsError
from daemon.store.folder import Store
from daemon.store.journal import Event
from daemon.store.rankings import StoredRanking, unpack

Intake = Literal["live", "replayed", "loaded"]
_SAME_REPLAY_SECONDS = 3600


class Suggestion(NamedTuple):
    """A model's first ranking of a patent, and the version that it ranked."""

    patent: Event
    ranking: StoredRanking


class Reader:
    """Sees the journal as it stood when it was made. It holds no transaction between patents."""

    def __init__(self, store: Store, task: str | None = None) -> None:
        epoch = store.metadata.current_epoch()
        self.settings = Settings.model_validate(store.metadata.current_settings())
        self.tasks = Tasks(epoch, Schemes.latest(store))
        if task is not None and task not in self.tasks:
            raise SettingsError(f"the state has no task {task!r}; it has {', '.join(self.tasks)}")
        self.task = task
        self.chosen = list(self.tasks) if task is None else [task]
        self.labels = Labels(store.database, epoch, self.tasks)
        self._journal = store.journal
        self._head = store.journal.head()

    def histories(self, progress: Progress | None = None) -> Iterator[History]:
        """Yield each patent once, in order of its first message, but none of the starter's."""
        for events in self._journal.histories(self._head):
            if progress:
                progress(events[0].seq, self._head)
            history = History(self.tasks, events)
            if (history.patents or history.sets) and "starter" not in events[0].head:
                yield history

    def intake(self, history: History) -> Intake:
        """Tell live work from a back-file, whose patents came with their labels."""
        if not (history.patents and history.labels):
            return "live"
        patent, label, origin = history.patents[0], history.labels[0], self._journal.origin
        if "backfile" in label.head:
            return "loaded"
        if patent.head["live"] or abs(label.at - patent.at) > _SAME_REPLAY_SECONDS:
            return "live"
        return "replayed" if origin(label.seq) == origin(patent.seq) else "live"

    def current_sets(self, history: History) -> dict[str, list[str]]:
        """Return the sets that stand, by scheme, as revisions and renamings have left them."""
        sets: dict[str, list[str]] = {}
        for (name, _), confirmed in history.sets.items():
            if symbols := self.current(name, confirmed):
                sets.setdefault(name, []).extend(symbols)
        return sets

    def current(self, scheme: str, confirmed: Confirmed) -> list[str]:
        known = self.tasks.schemes.get(scheme)
        return [*dict.fromkeys(known.current(*confirmed) if known else confirmed.symbols)]

    def is_finished(self, history: History, task: str) -> bool:
        themes = (theme for scheme, theme in history.sets if scheme == self.tasks[task].scheme)
        return any(history.is_finished(task, theme) for theme in themes)

    def waiting_tasks(self, history: History) -> list[str]:
        takers = (name for name in self.chosen if self.tasks[name].takes(history.lang))
        waits = history.patents and not history.erased
        return [name for name in takers if waits and not self.is_finished(history, name)]

    def levels(self, task: str) -> Sequence[str]:
        own = self.tasks[task]
        return self.tasks.levels[task] if own.hierarchical else [own.level]

    def suggestions(self, history: History, level: str | None = None) -> list[Suggestion]:
        return [
            Suggestion(patent, each)
            for patent, ranking in history.first_rankings(self._rankings)
            for each in (ranking, *(ranking.upper_levels() if level else ()))
            if level in (None, each.summary.level)
        ]

    def text(self, history: History) -> Patent | None:
        """Return the newest version, unless erasure or retention has removed it."""
        return newest(self._journal, history)

    def _rankings(self, patent: Event) -> Iterator[StoredRanking]:
        """A rebuild may have dropped a ranking's task, or cut it to another level."""
        for ranking in unpack(self._journal.rankings(patent.seq) or b"[]\n"):
            summary = ranking.summary
            task = self.tasks[summary.task] if summary.task in self.chosen else None
            if task and (task.scheme, task.level) == (summary.scheme, summary.level):
                yield ranking


def label_event(history: History, confirmed: Confirmed) -> Event:
    return next(label for label in reversed(history.labels) if label.seq == confirmed.seq)


def first_label(history: History, scheme: str) -> Event:
    return next(label for label in history.labels if label.head["labels"].get(scheme))


def confirmation_time(label: Event) -> float:
    return float(label.head.get("confirmed_at", label.at))
