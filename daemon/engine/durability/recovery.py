"""Bring a classifier to a journal position: from a snapshot where one is sound, then by replay."""

import logging
from collections.abc import Callable

from daemon.engine.classifier import Classifier
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.parts import CorruptSnapshot
from daemon.store.snapshots import BaseLost, Snapshot

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]
_MEASURE_EVERY = 250


def usable_snapshots(store: Store, epoch: Epoch) -> list[Snapshot]:
    """Return those of this epoch whose journal tail still has all of its text, newest first."""
    base = store.base_snapshot()
    found = store.snapshots.newest_first()
    first, last = base.seq if base else 0, store.journal.head()
    return [each for each in found if each.epoch == epoch.id and first <= each.seq <= last]


def newest_sound(store: Store) -> Classifier:
    """Load the newest snapshot that passes its checksums, or else start where a replay does."""
    epoch, base = store.metadata.current_epoch(), store.base_snapshot()
    for snapshot in usable_snapshots(store, epoch):
        if snapshot == base:
            break
        try:
            classifier = _loaded(store, epoch, snapshot)
        except CorruptSnapshot as error:
            log.warning("snapshot %s is unusable (%s); going further back", snapshot.path, error)
            continue
        if base and store.writable and (damage := base.damage()):
            log.error("%s; %s takes its place as the base", damage, snapshot.path)
            store.metadata.base = snapshot.path.name
        return classifier
    return start_of_replay(store)


def start_of_replay(store: Store) -> Classifier:
    """Return an empty classifier, or the base snapshot's where text has been dropped."""
    epoch, base = store.metadata.current_epoch(), store.base_snapshot()
    try:
        return _loaded(store, epoch, base) if base else Classifier(store, epoch)
    except CorruptSnapshot as error:
        raise BaseLost(str(error)) from None


def catch_up(classifier: Classifier, until: int, progress: Progress | None = None) -> None:
    for event in classifier.journal.events(classifier.seq, until):
        classifier.apply(event)
        if event.seq % _MEASURE_EVERY == 0:
            classifier.evaluator.measure()
            if progress:
                progress(event.seq, until)
    classifier.evaluator.measure()


def _loaded(store: Store, epoch: Epoch, snapshot: Snapshot) -> Classifier:
    classifier = Classifier(store, epoch)
    try:
        classifier.load(snapshot)
    except (CorruptSnapshot, FileNotFoundError) as error:
        classifier.close()
        # A reader's snapshot may be deleted by the writer while it loads.
        raise CorruptSnapshot(str(error)) from None
    return classifier
