"""Retrain a model from the journal, beside the one that serves, and then switch to it."""

from contextlib import closing
from functools import partial
from pathlib import Path

from daemon.config import Settings
from daemon.engine.classifier import Classifier
from daemon.engine.durability.encoding import JournalEncoder, add_vectors
from daemon.engine.durability.open_state import OpenState
from daemon.engine.durability.recovery import Progress, catch_up
from daemon.engine.durability.settings_fit import lasting_promotions
from daemon.engine.durability.snapshotter import write_snapshot
from daemon.runtime.errors import PatentdError
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.journal import Kind
from daemon.store.snapshots import Snapshot, move_into_place

# The writer pauses for as long as it takes to replay what the rebuild left over.
_CLOSE_ENOUGH = 1000


def retrain(
    store: Store,
    epoch: Epoch,
    progress: Progress | None = None,
    encoder: JournalEncoder | None = None,
) -> Path:
    """Train under a new epoch as a reader, and return a snapshot for the writer to adopt."""
    with closing(Classifier(store, epoch)) as classifier:
        for lang in classifier.idf:
            classifier.featurizers.check(lang)
        while True:
            head = store.journal.head()
            if encoder:
                encoder.catch_up(head)
            catch_up(classifier, head, progress)
            if store.journal.head() - classifier.seq <= _CLOSE_ENOUGH:
                break
        path = store.scratch / store.snapshots.path_for(classifier.seq, epoch.id).name
        write_snapshot(classifier, store, path)
    return path


def adopt(state: OpenState, snapshot: Path, epoch: Epoch, replaces: str) -> None:
    """Switch to a retrained model. One commit decides; a crash before it changes nothing.

    The old model is not needed, so this also works where its snapshots are lost.
    """
    store, metadata = state.store, state.store.metadata
    if metadata.current_epoch().id != replaces:
        raise PatentdError("another rebuild finished while this one ran; run this one again")
    old, new = map(Settings.model_validate, (metadata.current_settings(), epoch.settings))
    tail = JournalEncoder(store, epoch, partial(add_vectors, state), Snapshot(snapshot).seq)
    other_encoder = epoch.encoder != metadata.current_epoch().encoder
    # A running daemon that cannot load the new model keeps its old one.
    if tail.encoder and state.sound:
        tail.encoder.check()
    tail.catch_up(store.journal.head())
    state.close()
    move_into_place(snapshot, store.snapshots.folder / snapshot.name)
    with state.writing():
        store.journal.append(Kind.REBUILD, epoch.model_dump(mode="json", exclude={"definitions"}))
        metadata.promoted = lasting_promotions(metadata.promoted, old, new)
        metadata.epoch, metadata.later_settings, metadata.later_editions = epoch, None, None
        store.editions.keep_from(snapshot.parent)
        if other_encoder:
            store.vectors.keep_only(epoch.encoder.digest if epoch.encoder else None)
        # Text erased while the rebuild ran may have been read by it.
        metadata.base = snapshot.name if metadata.erased_at > epoch.since else None
    state.recover()
    state.snapshotter.prune()
