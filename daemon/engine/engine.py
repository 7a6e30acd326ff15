"""The engine: one classifier on one store, and the transactions that move both forward."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from daemon.arrivals import Arrival
from daemon.config import Settings
from daemon.engine.classifier import Classifier
from daemon.engine.epoch import Epoch, require_fit, stored_form
from daemon.engine.intake import Intake
from daemon.engine.ledger import Scored
from daemon.engine.predictor import Predictor
from daemon.engine.recovery import Progress, catch_up, first_sound, usable_snapshots
from daemon.engine.snapshotter import Snapshotter
from daemon.errors import StateError
from daemon.messages import Patent
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind
from daemon.text.workers import Workers
from learners.features.terms import Terms


class Engine:
    """One thread writes; any other goes through `reading`.

    `live` marks rankings for the `live` window, and `queue` puts messages in the outbox. Without
    `messages`, rankings are stored and measured but not worded.
    """

    def __init__(
        self,
        store: Store,
        *,
        live: bool = False,
        queue: bool = False,
        messages: bool = True,
        workers: int = 0,
    ) -> None:
        self.store = store
        self.lock = threading.RLock()
        self.sound = False
        """False until `recover`, and again after a failed write left the model ahead of disk."""
        self.on_scored: Callable[[Scored], None] | None = None
        self._modes = {"live": live, "queue": queue, "messages": messages}
        self._worker_count = workers
        self._workers: Workers | None = None

    def start(self, settings: Settings, progress: Progress | None = None) -> None:
        self.claim(settings)
        self.recover(progress)
        for lang in self.classifier.idf:
            self.classifier.featurizers.check(lang)
        self._take_settings(settings)

    def claim(self, settings: Settings) -> None:
        """Give a new state these settings, or check that they fit an existing one."""
        database = self.store.database
        if database.get("epoch") is None and self.store.writable:
            with database.transaction():
                database.put("epoch", Epoch.of(settings).model_dump(mode="json"))
        require_fit(
            stored_epoch(self.store), settings, self.store.folder, reread=self.store.writable
        )

    def recover(self, progress: Progress | None = None) -> None:
        """Load the newest sound snapshot and replay the journal's tail."""
        with self.lock:
            self.close()
            store, epoch = self.store, stored_epoch(self.store)
            classifier = first_sound(store, epoch, usable_snapshots(store, epoch))
            self.snapshotter = Snapshotter(store, classifier.seq)
            if store.writable and not classifier.seq and store.database.get("base"):
                # With its base lost, the model is again a function of the journal alone.
                store.database.put("base", None)
            self.classifier: Classifier = classifier
            catch_up(classifier, store, store.journal.head(), progress)
            self.promoted: dict[str, str] = store.database.get("promoted", {})
            self.predictor = Predictor(classifier, store.journal, self.promoted)
            self._intake = Intake(store, classifier, self.predictor, **self._modes)
            self.sound = True

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.lock:
            self.sound = False
            with self.store.database.transaction():
                yield
            self.sound = True

    @contextmanager
    def reading(self, timeout: float) -> Iterator[bool]:
        """Hold the writer off, and yield whether the engine may be read."""
        held = self.lock.acquire(timeout=timeout)
        try:
            yield held and self.sound
        finally:
            if held:
                self.lock.release()

    def ingest(
        self, arrivals: Sequence[Arrival], meta: Mapping[str, Any] | None = None
    ) -> list[bytes]:
        """Commit a batch, with `meta` such as its source positions; return its predictions."""
        terms = self.featurize(arrivals)
        with self.writing():
            predictions = self.take(arrivals, terms)
            for name, value in (meta or {}).items():
                self.store.database.put(name, value)
        return predictions

    def take(self, arrivals: Sequence[Arrival], terms: Sequence[Terms | None]) -> list[bytes]:
        self.classifier.ledger.listener = self.on_scored
        return self._intake.take(arrivals, terms)

    def featurize(self, arrivals: Sequence[Arrival]) -> list[Terms | None]:
        terms = [self._received_terms(arrival) for arrival in arrivals]
        wanted = {
            index: patent
            for index, arrival in enumerate(arrivals)
            if (patent := arrival.parsed.patent)
            and terms[index] is None
            and patent.lang in self.classifier.idf
        }
        for index, made in zip(wanted, self._make_terms(list(wanted.values())), strict=True):
            terms[index] = made
        return terms

    def record(self, kind: Kind, head: dict[str, Any], patent_id: str = "") -> Event:
        """Journal and apply an operator's action, inside `writing`."""
        event = self.store.journal.append(kind, head, patent_id=patent_id)
        self.classifier.apply(event)
        self.classifier.settle()
        return event

    def terms_of(self, patent: Patent) -> Terms | None:
        known = patent.lang in self.classifier.idf
        return self.classifier.featurizers.terms(patent) if known else None

    def classify(self, patent: Patent) -> dict[str, Any]:
        """Return the message that this patent would get now, changing nothing."""
        asked = self.predictor.ask(patent, self.terms_of(patent))
        self.classifier.settle()
        (answers,) = self.predictor.answers([asked])
        return self.predictor.message(asked, answers, self.classifier.seq)

    def close(self) -> None:
        self.sound = False
        if self._workers:
            self._workers.close()
            self._workers = None
        if hasattr(self, "classifier"):
            self.snapshotter.wait(self.classifier)
            self.classifier.close()
            del self.classifier

    def drop_promotions(self, old: Settings, new: Settings) -> None:
        """A change of `serve` is the later decision, so it ends a promotion."""
        for name in list(self.promoted):
            if name not in new.tasks or new.tasks[name].serve != old.tasks[name].serve:
                del self.promoted[name]

    def _take_settings(self, settings: Settings) -> None:
        stored = stored_form(settings)
        if stored == stored_form(self.classifier.settings):
            return
        self.drop_promotions(self.classifier.settings, settings)
        if not self.store.writable:
            self.classifier.configure(stored)
            return
        with self.writing():
            self.record(Kind.SETTINGS, stored)
            self.store.database.put("settings", stored)
            self.store.database.put("promoted", self.promoted)

    def _received_terms(self, arrival: Arrival) -> Terms | None:
        if arrival.features and (patent := arrival.parsed.patent):
            lang, (fingerprint, packed) = patent.lang or "", arrival.features
            expected = self.classifier.featurizers.fingerprints.get(lang)
            if lang in self.classifier.idf and fingerprint == expected:
                with suppress(ValueError):
                    return Terms.from_bytes(packed)
        return None

    def _make_terms(self, patents: Sequence[Patent]) -> Sequence[Terms]:
        featurizers = self.classifier.featurizers
        if not self._worker_count or not patents:
            with self.lock:
                return featurizers.terms_of_many(patents)
        self._workers = self._workers or Workers(featurizers.recipe, self._worker_count)
        return self._workers.terms(patents)


def stored_epoch(store: Store) -> Epoch:
    epoch = store.database.get("epoch")
    if epoch is None:
        raise StateError(f"{store.folder} holds no model yet")
    return Epoch.model_validate(epoch)


def stored_settings(store: Store) -> dict[str, Any]:
    """Return the settings that the state last ran with."""
    return dict(store.database.get("settings") or stored_epoch(store).settings)
