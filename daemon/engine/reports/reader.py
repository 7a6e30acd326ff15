"""Each patent's history with its stored rankings, read from a store that may have a writer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from daemon.config import Settings
from daemon.engine.durability.recovery import Progress
from daemon.engine.state.history import Confirmed, History
from daemon.engine.state.labels import Labels
from daemon.engine.state.schemes import Schemes
from daemon.engine.state.tasks import Tasks
from daemon.records.messages import Patent
from daemon.runtime.errors import SettingsError
from daemon.store.folder import Store
from daemon.store.journal import Event
from daemon.store.rankings import StoredRanking, unpack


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
        self.chosen = list(self.tasks) if task is None else [task]
        self.labels = Labels(store.database, epoch, self.tasks)
        self._journal = store.journal
        self._head = store.journal.head()

    def histories(self, progress: Progress | None = None) -> Iterator[History]:
        """Yield each id once, in order of its first message."""
        for events in self._journal.histories(self._head):
            if progress:
                progress(events[0].seq, self._head)
            history = History(self.tasks, events)
            if history.patents or history.sets:
                yield history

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
        if not history.patents:
            return None
        body = self._journal.payload(history.patents[-1].seq, with_body=True).body
        return Patent.model_validate_json(body) if body else None

    def _rankings(self, patent: Event) -> Iterator[StoredRanking]:
        """A rebuild may have dropped a ranking's task, or cut it to another level."""
        for ranking in unpack(self._journal.rankings(patent.seq) or b"[]\n"):
            summary = ranking.summary
            task = self.tasks[summary.task] if summary.task in self.chosen else None
            if task and (task.scheme, task.level) == (summary.scheme, summary.level):
                yield ranking


def label_event(history: History, confirmed: Confirmed) -> Event:
    return next(label for label in reversed(history.labels) if label.seq == confirmed.seq)


def confirmation_time(label: Event) -> float:
    return float(label.head.get("confirmed_at", label.at))
