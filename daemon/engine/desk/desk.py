"""The desk's side of the engine. Call it with the engine's lock held; it changes no state."""

import logging
import sqlite3
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from daemon.arrivals import Arrival
from daemon.engine.admin import explain
from daemon.engine.desk import browsing, listings, lookup, patent_view, preconditions
from daemon.engine.desk.index import Index
from daemon.engine.desk.queue import Position, Selection
from daemon.engine.durability.open_state import OpenState
from daemon.records.messages import Patent
from daemon.runtime.errors import Unavailable
from daemon.store.desk_index import delete_index

log = logging.getLogger(__name__)

_BACKLOG_STEP = 500
_RETRY_SECONDS = 30


class Desk:
    """The index is opened at the first `keep_up`, so an engine that serves no one never has it."""

    def __init__(self, state: OpenState) -> None:
        self._state = state
        self._index: Index | None = None
        self._head = 0
        self._opening = ""
        self._retry_at = 0.0

    def keep_up(self) -> int:
        """Index all that is new and a little of any backlog. Return how many events are left."""
        classifier = self._state.classifier
        try:
            if self._index and not self._index.fits(classifier):
                self.close()
            if not self._index:
                if time.monotonic() < self._retry_at:
                    return 0
                self._index, self._head = Index(self._state.store, classifier), classifier.seq
                self._opening = uuid.uuid4().hex[:8]
            self._index.advance(classifier.seq - self._head + _BACKLOG_STEP)
        # Learning must go on, whatever becomes of the index.
        except Exception as error:
            self._give_up(error)
            return 0
        self._head = classifier.seq
        return classifier.seq - self._index.seq

    def close(self) -> None:
        if self._index:
            self._index.close()
        self._index = None

    def review(self, selection: Selection, after: Position | None, limit: int) -> dict[str, Any]:
        with self._indexed() as index:
            page = listings.review(self._state.classifier, index.queue, selection, after, limit)
        return page | {"indexed": self._share_indexed()}

    def overview(self, task: str | None) -> dict[str, Any]:
        """Return the latest predictions and one task's curves."""
        classifier = self._state.classifier
        with self._indexed() as index:
            return {
                "recent": listings.recent(classifier, index),
                "curves": index.curves.of(task) if task and task in classifier.tasks else None,
                "indexed": self._share_indexed(),
            }

    def summary(self) -> dict[str, Any]:
        classifier = self._state.classifier
        stamp = f"{self._opening} {classifier.seq} {self._share_indexed()}"
        return listings.summary(classifier) | {"started": self._opening, "stamp": stamp}

    def label_events(self, patent_id: str) -> dict[str, Any]:
        return patent_view.label_events(self._state.classifier.history(patent_id))

    def precedents(self, patent: Patent | None) -> dict[str, Any]:
        """A classification is still of use without them, so a broken index gives none."""
        with suppress(Unavailable), self._indexed() as index:
            similar, reach = index.precedents.of(patent)
            indexed = self._share_indexed() if reach.by == "words" else 1.0
            return {"similar": similar, "similar_reach": reach._asdict() | {"indexed": indexed}}
        return {"similar": [], "similar_reach": None}

    def precedents_of(self, patent_id: str) -> dict[str, Any] | None:
        classifier = self._state.classifier
        if not classifier.history(patent_id).last_seq:
            return None
        return self.precedents(explain.newest_text(classifier, patent_id))

    def view(self, patent_id: str) -> dict[str, Any] | None:
        view = patent_view.view(self._state.classifier, patent_id)
        return view and view | (self.precedents_of(patent_id) or {})

    def revision(self, patent_id: str) -> int:
        return preconditions.revision(self._state.classifier.history(patent_id))

    def last_seq(self, patent_id: str) -> int:
        return self._state.classifier.history(patent_id).last_seq

    def check(self, arrival: Arrival, revision: int | None) -> None:
        preconditions.check(self._state.classifier, arrival, revision)

    def find(self, number: str) -> list[dict[str, Any]]:
        classifier = self._state.classifier
        ids = lookup.ids_spelled_as(classifier.journal, number)
        return [{"id": each, "title": listings.title_of(classifier, each)} for each in ids]

    def browse(
        self, scheme: str, themes: Sequence[str], parent: str | None, query: str | None
    ) -> dict[str, Any]:
        browser = browsing.Browser(self._state.classifier, scheme, themes)
        return browser.search(query) if query else browser.children(parent)

    def _share_indexed(self) -> float:
        head = self._state.classifier.seq
        return 1000 * self._index.seq // head / 1000 if self._index and head else 1.0

    @contextmanager
    def _indexed(self) -> Iterator[Index]:
        unavailable = Unavailable("the desk's index cannot be used just now; the log says why")
        if not self._index or not self._index.fits(self._state.classifier):
            raise unavailable
        try:
            yield self._index
        except sqlite3.DatabaseError as error:
            self._give_up(error)
            raise unavailable from None

    def _give_up(self, error: Exception) -> None:
        self.close()
        # SQLite's own messages never quote a value, so they hold no patent text.
        cause = error if isinstance(error, sqlite3.Error | OSError) else type(error).__name__
        log.error("the desk's index failed (%s); trying again in %d s", cause, _RETRY_SECONDS)
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        if not isinstance(error, sqlite3.OperationalError):
            with suppress(OSError):
                delete_index(self._state.store.folder)
