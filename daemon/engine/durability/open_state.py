"""A store with its classifier in memory, and the transactions that move both forward."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from daemon.engine.classifier import Classifier
from daemon.engine.durability.recovery import Progress, catch_up, newest_sound
from daemon.engine.durability.snapshotter import Snapshotter
from daemon.engine.durability.upgrading import upgrade_snapshots
from daemon.runtime.fair_lock import FairLock
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind


class OpenState:
    """One thread writes; any other goes through `reading`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.lock = FairLock()
        self.sound = False
        """False until `recover`, and again after a failed write left the model ahead of disk."""

    def recover(self, progress: Progress | None = None) -> None:
        """Load the newest sound snapshot and replay the journal's tail."""
        with self.lock:
            self.close()
            if self.store.writable:
                upgrade_snapshots(self.store)
            classifier = newest_sound(self.store)
            self.snapshotter = Snapshotter(self.store, classifier, classifier.seq)
            self.classifier: Classifier = classifier
            catch_up(classifier, self.store.journal.head(), progress)
            self.sound = True

    def replace(self, classifier: Classifier, saved_seq: int) -> None:
        """Serve another classifier, which stands at the journal's head."""
        with self.lock:
            old = getattr(self, "classifier", None)
            self.snapshotter = Snapshotter(self.store, classifier, saved_seq)
            self.classifier, self.sound = classifier, True
            if old:
                old.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.lock:
            was_sound, self.sound = self.sound, False
            with self.store.database.transaction():
                yield
            self.sound = was_sound

    @contextmanager
    def reading(self, timeout: float) -> Iterator[bool]:
        """Hold the writer off, and yield whether the state may be read."""
        held = self.lock.acquire(timeout)
        try:
            yield held and self.sound
        finally:
            if held:
                self.lock.release()

    def record(self, kind: Kind, head: dict[str, Any], patent_id: str = "") -> Event:
        """Journal and apply an operator's action, inside `writing`."""
        event = self.store.journal.append(kind, head, patent_id=patent_id)
        self.classifier.apply(event)
        self.classifier.settle()
        return event

    def close(self) -> None:
        self.sound = False
        if hasattr(self, "classifier"):
            self.snapshotter.wait()
            self.classifier.close()
            del self.classifier
