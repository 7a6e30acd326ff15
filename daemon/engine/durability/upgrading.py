"""Write a state's snapshots of an earlier format anew, since loading one reads the journal."""

import logging
from contextlib import closing

from daemon.engine.durability.checkpoints import checkpoints
from daemon.engine.durability.recovery import loaded_if_sound
from daemon.engine.durability.snapshotter import write_snapshot
from daemon.store.folder import Store

log = logging.getLogger(__name__)


def upgrade_snapshots(store: Store) -> None:
    """Each is deleted only once its successor is whole, so a kill loses nothing."""
    epoch, base = store.metadata.current_epoch(), store.base_snapshot()
    found = checkpoints(store, epoch)
    for snapshot in found:
        is_needed = snapshot in (base, found[0]) or snapshot.seq == store.metadata.earliest_start
        if not snapshot.is_of_earlier_format():
            continue
        if is_needed:
            log.info("upgrading the snapshot at seq %d", snapshot.seq)
            if (classifier := loaded_if_sound(store, epoch, snapshot)) is None:
                return
            path = store.snapshots.path_for(snapshot.seq, epoch, snapshot.seq)
            with closing(classifier):
                write_snapshot(classifier, store, path)
            if snapshot == base:
                store.metadata.move_base(path.name)
        snapshot.delete()
