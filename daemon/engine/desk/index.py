"""Follow the journal, and keep the queue, the labels in use and the curves in step with it."""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import orjson

from daemon.engine.classifier import Classifier
from daemon.engine.desk.curves import Curves
from daemon.engine.desk.queue import Queue
from daemon.engine.desk.unlisted import Unlisted
from daemon.engine.portfolio.standing import own_relatives
from daemon.engine.state.history import History
from daemon.store.desk_index import FROM_THE_JOURNAL, delete_index, open_index
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind
from learners.registry import LEARNERS

log = logging.getLogger(__name__)

_VERSION = 3
"""Raised whenever the same journal would fill the tables otherwise."""
_LATEST_KEPT = 40
# Fewer than the classifier's caches hold, so that no history or ranking is decoded twice.
_EVENTS_AT_ONCE = 500


class Index:
    """A patent is indexed as its whole history stands, so no kind of change needs its own rule."""

    def __init__(self, store: Store, classifier: Classifier, folder: Path) -> None:
        self._classifier = classifier
        self._in_force = classifier.schemes.in_force
        self.made_under = _made_under(classifier)
        made_for = f"{_VERSION} {store.metadata.lineage}"
        self.sql, self.seq = _opened(folder, classifier, made_for, self.made_under)
        self.queue = Queue(self.sql, classifier, store.metadata.state_id)
        self.unlisted = Unlisted(self.sql, classifier)
        self.curves = Curves(self.sql, classifier)

    def fits(self, classifier: Classifier) -> bool:
        return classifier is self._classifier and classifier.schemes.in_force == self._in_force

    def advance(self, most_events: int) -> None:
        until = min(self._classifier.seq, self.seq + most_events)
        while self.seq < until:
            end = min(until, self.seq + _EVENTS_AT_ONCE)
            events = list(self._classifier.journal.events(self.seq, end))
            with self.sql:
                self.sql.execute("BEGIN")
                self._take(events)
                self.sql.execute("UPDATE progress SET seq = ?, at = ?", (end, events[-1].at))
            self.seq = end

    def latest(self, kind: Kind) -> list[str]:
        """Return the ids of the last patents or labels that came, the newest first."""
        query = "SELECT id FROM latest WHERE kind = ? ORDER BY seq DESC"
        return [*dict.fromkeys(row[0] for row in self.sql.execute(query, (kind.value,)))]

    def close(self) -> None:
        self.sql.close()

    def _take(self, events: Sequence[Event]) -> None:
        classifier, end = self._classifier, events[-1].seq
        changed = {each.id: each for each in self._changed(events)}
        relatives = {key: own_relatives(classifier, each) for key, each in changed.items()}
        lost = [classifier.lost_relatives(each, self.seq) for each in changed.values()]
        for each in [each for family in (*relatives.values(), *lost) for each in family]:
            if each.id not in changed:
                changed[each.id], relatives[each.id] = each, own_relatives(classifier, each)
        # A patent that has a later event is left until that one is reached.
        due = [each for each in changed.values() if each.patents and each.last_seq <= end]
        known = [each for each in due if each.patents[0].seq <= self.seq]
        self.queue.remove(known)
        self.queue.add(due, relatives)
        self.curves.remove(known)
        self.curves.add(due)
        self.unlisted.note([event for event in events if event.kind == Kind.LABEL])
        for kind in (Kind.PATENT, Kind.LABEL):
            own = [e for e in events if e.kind == kind and not e.head.get("starter")]
            self._note_latest(kind, own)

    def _changed(self, events: Sequence[Event]) -> Iterator[History]:
        by_id: defaultdict[str, list[Event]] = defaultdict(list)
        for event in events:
            by_id[event.id].append(event)
        for patent_id, own in by_id.items():
            if patent_id and not self._is_only_learned(own):
                yield self._classifier.history(patent_id)

    def _is_only_learned(self, events: Sequence[Event]) -> bool:
        """Tell from its events alone that a new back-file patent has no row in any table."""
        patent, label, tasks = events[0], events[-1], self._classifier.tasks
        if len(events) != 2 or not patent.head.get("unranked") or label.kind != Kind.LABEL:
            return False
        sets = label.head["labels"]
        if not any(sets.values()) or tasks.excludes(label):
            return False
        for name, task in tasks.items():
            # An own scheme's label also settles relatives.
            if tasks.scheme(name).is_own and not patent.head.get("starter"):
                return False
            if (symbols := sets.get(task.scheme)) and not tasks.at_level(
                name, tasks.current(name, symbols[:1], label.seq)
            ):
                return False
        return not self._classifier.journal.history(patent.id, patent.seq - 1)

    def _note_latest(self, kind: Kind, events: Sequence[Event]) -> None:
        rows = [(event.seq, event.kind, event.id) for event in events[-_LATEST_KEPT:]]
        self.sql.executemany("INSERT INTO latest VALUES (?, ?, ?)", rows)
        older = "SELECT seq FROM latest WHERE kind = ? ORDER BY seq DESC LIMIT -1 OFFSET ?"
        self.sql.execute(f"DELETE FROM latest WHERE seq IN ({older})", (kind.value, _LATEST_KEPT))


def _made_under(classifier: Classifier) -> str:
    """Return all that decides which rows there are, besides the journal's events.

    The weights do not, so a repair changes nothing here; nor does a new own label.
    """
    schemes = classifier.schemes
    tasks = {
        name: (task.scheme, task.level, task.languages, task.hierarchical)
        for name, task in classifier.tasks.items()
    }
    editions = {
        name: ("" if each.is_own else each.edition.digest, [r.seq for r in each.revisions])
        for name, each in schemes.items()
    }
    exclusions = [each.model_dump() for each in classifier.epoch.exclusions]
    parts = LEARNERS, tasks, editions, exclusions, schemes.in_force.units
    return orjson.dumps(parts, option=orjson.OPT_SORT_KEYS).decode()


def _opened(
    folder: Path, classifier: Classifier, made_for: str, made_under: str
) -> tuple[sqlite3.Connection, int]:
    """Return the index and its journal position, which is 0 if it had to be started afresh."""
    sql = None
    try:
        sql = open_index(folder)
        for made, *_ in sql.execute("SELECT * FROM progress").fetchall():
            if made == made_for and (seq := _continued(sql, classifier, made_under)) is not None:
                return sql, seq
    except sqlite3.DatabaseError as error:
        log.warning("the desk's index is unusable (%s); it is made again from the journal", error)
    if sql:
        sql.close()
    delete_index(folder)
    sql = open_index(folder)
    sql.execute("INSERT INTO progress VALUES (?, ?, 0, NULL)", (made_for, made_under))
    return sql, 0


def _continued(sql: sqlite3.Connection, classifier: Classifier, made_under: str) -> int | None:
    under, seq, at = sql.execute("SELECT made_under, seq, at FROM progress").fetchone()
    # An older copy of the journal may have been put in its place.
    if seq and [event.at for event in classifier.journal.events(seq - 1, seq)] != [at]:
        return None
    if under == made_under and seq <= classifier.seq:
        return int(seq)
    with sql:
        sql.execute("BEGIN")
        for table in FROM_THE_JOURNAL:
            sql.execute(f"DELETE FROM {table}")
        sql.execute("UPDATE progress SET made_under = ?, seq = 0", (made_under,))
    return 0
