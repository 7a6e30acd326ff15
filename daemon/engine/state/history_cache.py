"""Patents' histories, folded from the journal once and then kept up to date."""

from collections import OrderedDict
from operator import attrgetter

from daemon.engine.state.history import History, fold
from daemon.engine.state.tasks import Tasks
from daemon.records.ids import identity
from daemon.store.journal import Event, Journal, Kind

_CACHED = 6000
"""Enough for a portfolio, whose whole queue is ranked again after each label."""


class HistoryCache:
    """Whoever applies an event adds it to the history that it got here."""

    def __init__(self, journal: Journal, tasks: Tasks) -> None:
        self._journal = journal
        self._tasks = tasks
        self._kept: OrderedDict[str, History] = OrderedDict()
        self.pauses: list[int] = []
        """The `seq` of each pause and each resume, in turn."""

    def get(self, patent_id: str, seq: int) -> History:
        """Return a history as it stands at `seq`, the last event that was applied."""
        key = identity(patent_id)
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        history = self._kept[key] = self.folded(patent_id, seq)
        if len(self._kept) > _CACHED:
            self._kept.popitem(last=False)
        return history

    def folded(self, patent_id: str, seq: int) -> History:
        """Return a history at any position, of the caller's own."""
        events = self._journal.history(patent_id, max(seq, self._tasks.last_horizon))
        if self.pauses:
            events = sorted([*events, *self._pause_events()], key=attrgetter("seq"))
        return fold(self._tasks, events, seq)

    def clear(self) -> None:
        self._kept.clear()

    def note_pause_or_resume(self, seq: int) -> None:
        self.pauses.append(seq)
        self.clear()

    def _pause_events(self) -> list[Event]:
        kinds = Kind.PAUSE, Kind.RESUME
        return [Event(seq, kinds[turn % 2], 0.0, "", {}) for turn, seq in enumerate(self.pauses)]
