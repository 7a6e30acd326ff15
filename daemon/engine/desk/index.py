"""Follow the journal, and keep the queue, the precedents and the curves in step with it."""

import logging
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import orjson

from daemon.engine.classifier import Classifier
from daemon.engine.desk.curves import Curves
from daemon.engine.desk.precedents import Precedents
from daemon.engine.desk.queue import Queue
from daemon.engine.state.history import History
from daemon.store.desk_index import delete_index, open_index
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind
from learners.registry import LEARNERS

log = logging.getLogger(__name__)

_VERSION = 1
"""Raised whenever the same journal would fill the tables otherwise."""
_LATEST_KEPT = 40
# Fewer than the classifier's caches hold, so that no history or ranking is decoded twice.
_EVENTS_AT_ONCE = 500


class Index:
    """A patent is indexed as its whole history stands, so no kind of change needs its own rule."""

    def __init__(self, store: Store, classifier: Classifier) -> None:
        self._store = store
        self._classifier = classifier
        self._in_force = classifier.schemes.in_force
        self._sql, self.seq = _opened(store.folder, classifier, _made_under(store, classifier))
        self.queue = Queue(self._sql, classifier)
        self.precedents = Precedents(self._sql, classifier)
        self.curves = Curves(self._sql, classifier)

    def fits(self, classifier: Classifier) -> bool:
        return classifier is self._classifier and classifier.schemes.in_force == self._in_force

    def advance(self, most_events: int) -> None:
        until = min(self._classifier.seq, self.seq + most_events)
        while self.seq < until:
            end = min(until, self.seq + _EVENTS_AT_ONCE)
            events = list(self._classifier.journal.events(self.seq, end))
            with self._sql:
                self._sql.execute("BEGIN")
                self._take(events)
                self._sql.execute("UPDATE progress SET seq = ?, at = ?", (end, events[-1].at))
            self.seq = end

    def latest(self, kind: Kind) -> list[str]:
        """Return the ids of the last patents or labels that came, the newest first."""
        query = "SELECT id FROM latest WHERE kind = ? ORDER BY seq DESC"
        return [*dict.fromkeys(row[0] for row in self._sql.execute(query, (kind.value,)))]

    def close(self) -> None:
        self._sql.close()

    def _take(self, events: Sequence[Event]) -> None:
        changed = self._changed(events)
        known = [history for history in changed if history.patents[0].seq <= self.seq]
        for part in (self.queue, self.precedents, self.curves):
            part.remove(known)
            part.add(changed)
        if any(event.kind == Kind.ERASE and not event.id for event in events):
            metadata = self._store.metadata
            self.precedents.drop_textless(
                max(metadata.retained_through, metadata.completed_through)
            )
        for kind in (Kind.PATENT, Kind.LABEL):
            self._note_latest(kind, [event for event in events if event.kind == kind])

    def _changed(self, events: Sequence[Event]) -> list[History]:
        """A patent that has a later event is left until that one is reached."""
        histories = map(self._classifier.history, {e.id: None for e in events if e.id})
        return [each for each in histories if each.patents and each.last_seq <= events[-1].seq]

    def _note_latest(self, kind: Kind, events: Sequence[Event]) -> None:
        rows = [(event.seq, event.kind, event.id) for event in events[-_LATEST_KEPT:]]
        self._sql.executemany("INSERT INTO latest VALUES (?, ?, ?)", rows)
        older = "SELECT seq FROM latest WHERE kind = ? ORDER BY seq DESC LIMIT -1 OFFSET ?"
        self._sql.execute(f"DELETE FROM latest WHERE seq IN ({older})", (kind.value, _LATEST_KEPT))


def _made_under(store: Store, classifier: Classifier) -> str:
    """Return all that decides the index, besides the journal's events."""
    editions = classifier.schemes.in_force.model_dump()
    parts = _VERSION, store.metadata.lineage, classifier.epoch.id, LEARNERS, editions
    return orjson.dumps(parts, option=orjson.OPT_SORT_KEYS).decode()


def _opened(
    folder: Path, classifier: Classifier, made_under: str
) -> tuple[sqlite3.Connection, int]:
    """Return the index and its journal position, which is 0 if it had to be started afresh."""
    sql = None
    try:
        sql = open_index(folder)
        for under, seq, at in sql.execute("SELECT made_under, seq, at FROM progress").fetchall():
            # An older copy of the journal may have been put in its place.
            times = [event.at for event in classifier.journal.events(seq - 1, seq)]
            if under == made_under and times == [at]:
                return sql, seq
    except sqlite3.DatabaseError as error:
        log.warning("the desk's index is unusable (%s); it is made again from the journal", error)
    if sql:
        sql.close()
    delete_index(folder)
    sql = open_index(folder)
    sql.execute("INSERT INTO progress VALUES (?, 0, NULL)", (made_under,))
    return sql, 0
