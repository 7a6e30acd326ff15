"""Bring a classifier to a journal position: from a snapshot where one is sound, then by replay."""

import logging
from collections.abc import Callable, Iterable

from daemon.engine.classifier import Classifier
from daemon.engine.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.parts import CorruptSnapshot
from daemon.store.snapshots import Snapshot

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]
_SETTLE_EVERY = 250


def usable_snapshots(store: Store, epoch: Epoch) -> list[Snapshot]:
    """Return those of this epoch whose journal tail still has all of its text, newest first."""
    base = base_snapshot(store)
    found = store.snapshots.newest_first()
    first, last = base.seq if base else 0, store.journal.head()
    return [each for each in found if each.epoch == epoch.id and first <= each.seq <= last]


def base_snapshot(store: Store) -> Snapshot | None:
    """Return the snapshot that stands in for the journal's start since text was erased."""
    name = store.database.get("base")
    return Snapshot(store.snapshots.folder / name) if name else None


def first_sound(store: Store, epoch: Epoch, snapshots: Iterable[Snapshot]) -> Classifier:
    """Load the first snapshot that passes its checksums, or else start from nothing."""
    for snapshot in snapshots:
        classifier = Classifier(store, epoch)
        try:
            classifier.load(snapshot)
        except (CorruptSnapshot, FileNotFoundError) as error:
            log.warning("snapshot %s is unusable (%s); going further back", snapshot.path, error)
            classifier.close()
        else:
            return classifier
    return Classifier(store, epoch)


def catch_up(
    classifier: Classifier, store: Store, until: int, progress: Progress | None = None
) -> None:
    for event in store.journal.events(classifier.seq, until):
        classifier.apply(event)
        if event.seq % _SETTLE_EVERY == 0:
            classifier.settle()
            if progress:
                progress(event.seq, until)
    classifier.settle()
