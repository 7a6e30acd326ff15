"""Bring a classifier to a journal position: from a snapshot where one is sound, then by replay."""

import logging
from collections.abc import Callable

from daemon.engine.classifier import Classifier
from daemon.engine.durability.checkpoints import checkpoints
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.parts import CorruptSnapshot
from daemon.store.snapshots import BaseLost, Snapshot

log = logging.getLogger(__name__)

Progress = Callable[[int, int], None]
_SETTLE_EVERY = 250


def newest_sound(store: Store) -> Classifier:
    """Load the newest snapshot that passes its checksums, or else start where a replay does."""
    epoch, base = store.metadata.current_epoch(), store.base_snapshot()
    for snapshot in checkpoints(store, epoch):
        if base and snapshot.seq <= base.seq:
            break
        if classifier := loaded_if_sound(store, epoch, snapshot):
            if base and store.writable and (damage := base.damage()):
                log.error("%s; %s takes its place as the base", damage, snapshot.path)
                store.metadata.move_base(snapshot.path.name)
            return classifier
    return start_of_replay(store)


def start_of_replay(store: Store) -> Classifier:
    """Return an empty classifier, or the base snapshot's where text has been dropped."""
    epoch, base = store.metadata.current_epoch(), store.base_snapshot()
    try:
        return loaded(store, epoch, base) if base else Classifier(store, epoch)
    except CorruptSnapshot as error:
        raise BaseLost(str(error)) from None


def catch_up(classifier: Classifier, until: int, progress: Progress | None = None) -> None:
    """The classifier is settled whenever `progress` is called."""
    for event in classifier.journal.events(classifier.seq, until):
        classifier.apply(event)
        if event.seq % _SETTLE_EVERY == 0:
            classifier.settle()
            if progress:
                progress(event.seq, until)
    classifier.settle()


def loaded_if_sound(store: Store, epoch: Epoch, snapshot: Snapshot) -> Classifier | None:
    try:
        return loaded(store, epoch, snapshot)
    except CorruptSnapshot as error:
        log.warning("snapshot %s is unusable (%s); going further back", snapshot.path, error)
        return None


def loaded(store: Store, epoch: Epoch, snapshot: Snapshot) -> Classifier:
    classifier = Classifier(store, epoch)
    try:
        classifier.load(snapshot)
    except (CorruptSnapshot, FileNotFoundError) as error:
        classifier.close()
        # A reader's snapshot may be deleted by the writer while it loads.
        raise CorruptSnapshot(str(error)) from None
    return classifier
