"""The desk's side of the engine. Call it with the engine's lock held; it changes no state."""

import logging
import sqlite3
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from daemon.arrivals import Arrival
from daemon.engine.classifier import Classifier
from daemon.engine.desk import browsing, listings, lookup, patent_view, preconditions
from daemon.engine.desk.index import Index
from daemon.engine.desk.orders import Orders, Selection
from daemon.engine.desk.overview import Overview, named_task
from daemon.engine.desk.pace import Pace
from daemon.engine.desk.review import Review
from daemon.engine.desk.rows import ANY_TASK
from daemon.engine.durability.open_state import OpenState
from daemon.engine.portfolio import counts, search
from daemon.engine.portfolio.holdings import Holdings
from daemon.records.messages import Patent
from daemon.runtime.errors import Unavailable
from daemon.store.desk_index import copy_index, delete_index

log = logging.getLogger(__name__)

_BACKLOG_STEP = 500
_RETRY_SECONDS = 30
_AWAITED_QUEUE = 10_000
AWAITED_SECONDS = 1.7
"""How long a reader waits for a short queue to be ranked by today's model."""


class Desk:
    """The index is opened at the first `keep_up`, so an engine that serves no one never has it."""

    def __init__(self, state: OpenState) -> None:
        self._state = state
        self._index: Index | None = None
        self._folder = state.store.folder if state.store.writable else state.store.scratch
        self._head = 0
        self._retry_at = 0.0
        self._review, self._pace = Review(), Pace()
        self._holdings, self._holdings_under = Holdings(), ""
        self._opening = ""
        self.hunted = self._review.hunted

    @property
    def _classifier(self) -> Classifier:
        return self._state.classifier

    # Work between batches

    def keep_up(self) -> int:
        """Index all that is new and a little of any backlog. Return how many events are left."""
        classifier = self._classifier
        with self._contained():
            if self._index and not self._index.fits(classifier):
                self.close()
            if not self._index and time.monotonic() >= self._retry_at:
                self._open()
            if self._index:
                self._index.advance(classifier.seq - self._head + _BACKLOG_STEP)
                self._head = classifier.seq
                return classifier.seq - self._index.seq
        return 0

    def rerank(self) -> bool:
        """Rank a few waiting patents with today's model. Return whether to go on at once."""
        index, classifier, pace = self._index, self._classifier, self._pace
        if index and index.fits(classifier) and index.seq == classifier.seq and pace.has_time():
            with self._contained():
                return pace.run(index.queue.rerank, index.queue.stalest(pace.batch))
        return False

    def catch_up(self, selection: Selection, seq: int) -> bool:
        """The same for a reader who waits for the model at `seq`, the top of the order first."""
        with self._indexed() as index:
            orders = Orders(index.sql, self._classifier, index.queue.rows, selection)
            if index.queue.size(orders.task, _AWAITED_QUEUE + 1) > _AWAITED_QUEUE:
                return False
            return self._pace.run(index.queue.rerank, orders.stale(seq, self._pace.batch))

    def read_portfolio(self) -> bool:
        """Read a little more of what the portfolio's figures need. Return whether to go on."""
        with self._indexed() as index:
            if self._holdings_under != index.made_under:
                self._holdings, self._holdings_under = Holdings(), index.made_under
            return self._holdings.advance(self._classifier)

    def close(self) -> None:
        if self._index:
            self._index.close()
        self._index = None

    # The queue, and one patent

    def review(self, selection: Selection, cursor: str | None, limit: int) -> dict[str, Any]:
        self._pace.note_reader()
        with self._indexed() as index:
            page = self._review.page(self._classifier, index, selection, cursor, limit)
            return page | self._shares(index, selection.task or ANY_TASK)

    def overview(self, task: str | None) -> dict[str, Any]:
        """Return the latest predictions and one task's curves."""
        classifier = self._classifier
        with self._indexed() as index:
            return {
                "recent": listings.recent(classifier, index),
                "curves": index.curves.of(task) if task and task in classifier.tasks else None,
                "indexed": _share(index.seq, classifier.seq),
            }

    def summary(self) -> dict[str, Any]:
        """`stamp` changes whenever any answer may, and `started` with the daemon or its model."""
        classifier, waiting, stamp = self._classifier, None, ""
        with suppress(Unavailable), self._indexed() as index:
            waiting = index.queue.size(ANY_TASK)
            ranked = _share(index.queue.ranked_today(ANY_TASK), waiting)
            stamp = f"{classifier.seq} {index.seq} {ranked} {bool(index.queue.stalest(1))}"
        found = {"waiting": waiting, "started": self._opening, "stamp": f"{self._opening} {stamp}"}
        return listings.summary(classifier) | found

    def precedents(self, patent: Patent | None) -> dict[str, Any]:
        return patent_view.similar(self._classifier, patent)

    def precedents_of(self, patent_id: str, task: str | None = None) -> dict[str, Any] | None:
        return patent_view.similar_to_stored(self._classifier, patent_id, task)

    def view(
        self, patent_id: str, task: str | None = None, accepted: Sequence[str] = ()
    ) -> dict[str, Any] | None:
        return patent_view.view(self._classifier, patent_id, task, accepted)

    def label_events(self, patent_id: str) -> dict[str, Any]:
        return patent_view.label_events(self._classifier.history(patent_id))

    def revision(self, patent_id: str) -> int:
        return preconditions.revision(self._classifier.history(patent_id))

    def check(self, arrival: Arrival, revision: int | None) -> None:
        preconditions.check(self._classifier, arrival, revision)

    def find(self, number: str) -> list[dict[str, Any]]:
        ids = lookup.ids_spelled_as(self._classifier, number)
        return [{"id": each, "title": listings.title_of(self._classifier, each)} for each in ids]

    def browse(
        self, scheme: str, themes: Sequence[str], parent: str | None, query: str | None
    ) -> dict[str, Any]:
        with self._indexed() as index:
            browser = browsing.Browser(self._classifier, index.unlisted, scheme, themes)
            return browser.search(query) if query else browser.children(parent)

    # A portfolio

    def task(self, name: str | None) -> str:
        return named_task(self._classifier, name)

    def search(
        self, words: str, task: str | None, waiting: bool, before: int | None, limit: int
    ) -> search.Found:
        task = self.task(task) if task or waiting or len(self._classifier.tasks) == 1 else None
        found = search.search(self._classifier, words, task, waiting, before, limit)
        self._review.note_hunted(each["id"] for each in found.items)
        return found

    def progress(self, task: str | None = None, *, wait: bool = True) -> dict[str, Any]:
        """Where no daemon keeps the queue ranked, this waits for all of it."""
        task, is_served = self.task(task), bool(self._index)
        while wait and self.keep_up() + self.read_portfolio():
            pass
        deadline = time.monotonic() + (AWAITED_SECONDS if is_served else 60)
        while wait and time.monotonic() < deadline:
            if not self.catch_up(Selection(task), self._classifier.seq):
                break
        with self._overview(task) as (overview, common):
            return common | overview.progress()

    def own_labels(self, task: str | None) -> dict[str, Any]:
        with self._overview(task) as (overview, common), self._indexed() as index:
            name = self._classifier.tasks[overview.task].scheme
            browser = browsing.Browser(self._classifier, index.unlisted, name, ())
            return common | browser.own_labels(overview.counts_as_given())

    def portfolio(self, task: str | None) -> dict[str, Any]:
        with self._overview(task) as (overview, common):
            return common | counts.counts(overview.inventions())

    def behind(self, task: str | None, bar: counts.Bar, offset: int, limit: int) -> dict[str, Any]:
        """Return the inventions that one of the portfolio's counts is made of."""
        with self._overview(task) as (overview, _):
            found = [*filter(bar.holds, overview.inventions())]
        items = [listings.invention(self._classifier, each) for each in found[offset:][:limit]]
        self._review.note_hunted(each["id"] for each in items)
        return {"total": len(found), "items": items}

    @contextmanager
    def _overview(self, task: str | None) -> Iterator[tuple[Overview, dict[str, Any]]]:
        task = self.task(task)
        self._pace.note_reader()
        self.read_portfolio()
        with self._indexed() as index:
            read = _share(min(index.seq, self._holdings.seq), self._classifier.seq)
            common = {"task": task, **self._shares(index, task), "indexed": read}
            yield Overview(self._classifier, index, self._holdings, task), common

    # The index

    def _open(self) -> None:
        store, classifier = self._state.store, self._classifier
        if not store.writable:
            copy_index(store.folder, self._folder)
        self._index, self._head = Index(store, classifier, self._folder), classifier.seq
        self._opening = uuid.uuid4().hex[:8]

    def _shares(self, index: Index, task: str) -> dict[str, float]:
        return {
            "indexed": _share(index.seq, self._classifier.seq),
            "ranked": _share(index.queue.ranked_today(task), index.queue.size(task)),
        }

    @contextmanager
    def _indexed(self) -> Iterator[Index]:
        unavailable = Unavailable("the desk's index cannot be used just now; the log says why")
        self.keep_up()
        if not self._index:
            raise unavailable
        try:
            yield self._index
        except sqlite3.DatabaseError as error:
            self._give_up(error)
            raise unavailable from None

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """Learning must go on, whatever becomes of the index."""
        try:
            yield
        except Exception as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        self.close()
        # SQLite's own messages never quote a value, so they hold no patent text.
        cause = error if isinstance(error, sqlite3.Error | OSError) else type(error).__name__
        log.error("the desk's index failed (%s); trying again in %d s", cause, _RETRY_SECONDS)
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        if not isinstance(error, sqlite3.OperationalError):
            with suppress(OSError):
                delete_index(self._folder)


def _share(part: int, whole: int) -> float:
    return 1000 * part // whole / 1000 if whole else 1.0
