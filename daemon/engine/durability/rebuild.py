"""Learn again under another epoch, beside the model that serves, and then switch to it.

A repair and a rebuild differ only in their epoch, and in the process that does the learning.
"""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from daemon.config import Settings
from daemon.config.stored import stored_form
from daemon.engine.classifier import Classifier
from daemon.engine.durability.checkpoints import checkpoints, places_for_checkpoints
from daemon.engine.durability.encoding import JournalEncoder, add_vectors
from daemon.engine.durability.open_state import OpenState
from daemon.engine.durability.recovery import Progress, catch_up, loaded, loaded_if_sound
from daemon.engine.durability.scrubbing import scrub_snapshots
from daemon.engine.durability.settings_fit import lasting_promotions
from daemon.engine.durability.snapshotter import write_snapshot
from daemon.runtime.errors import PatentdError, StateError
from daemon.store.epoch import MODEL_VERSION, Epoch
from daemon.store.folder import Store
from daemon.store.journal import Kind
from daemon.store.parts import CorruptSnapshot
from daemon.store.snapshots import BaseLost, Snapshot, Snapshots, move_into_place

_CLOSE_ENOUGH = 250
"""The writer pauses for as long as it takes to replay what is left over."""
_SAVE_PROGRESS_SECONDS = 900


class Interrupted(Exception):
    """Raised by a retraining's `progress` to stop it. What it has learned so far is saved."""


def retrain(
    store: Store,
    epoch: Epoch,
    progress: Progress | None = None,
    encoder: JournalEncoder | None = None,
    into: Snapshots | None = None,
) -> Path:
    """Learn up to the journal's head, and return the last of the snapshots that this leaves.

    They go into the store's scratch folder, unless `into` is given.
    """
    snapshots, erased_at = into or Snapshots(store.scratch), store.metadata.erased_at
    with closing(_starting_point(store, epoch)) as classifier:

        def save() -> Snapshot:
            path = snapshots.path_for(classifier.seq, epoch, erased_at)
            write_snapshot(classifier, store, path)
            return Snapshot(path)

        for lang in classifier.idf:
            classifier.featurizers.check(lang)
        head, close_enough = store.journal.head(), _CLOSE_ENOUGH
        watch = _Watch(store, progress, save if into else None)
        try:
            for place in sorted(places_for_checkpoints(classifier.seq, head)):
                catch_up(classifier, place, watch)
                save()
            while True:
                if encoder:
                    encoder.catch_up(head)
                catch_up(classifier, head, watch)
                if (head := store.journal.head()) - classifier.seq <= close_enough:
                    return save().path
                # Input that comes as fast as it is replayed must not put the switch off for ever.
                close_enough *= 2
        except Interrupted:
            save()
            raise


class _Watch:
    """Reports progress against the journal's head, and saves it now and then."""

    def __init__(
        self, store: Store, progress: Progress | None, save: Callable[[], Snapshot] | None
    ) -> None:
        self._journal, self._progress, self._save = store.journal, progress, save
        self._saved_at = time.monotonic()
        self._saved: Snapshot | None = None

    def __call__(self, seq: int, _until: int) -> None:
        if self._save and time.monotonic() - self._saved_at > _SAVE_PROGRESS_SECONDS:
            older, self._saved, self._saved_at = self._saved, self._save(), time.monotonic()
            if older:
                older.delete()
        if self._progress:
            self._progress(seq, self._journal.head())


def _starting_point(store: Store, epoch: Epoch) -> Classifier:
    for snapshot in checkpoints(store, epoch):
        if classifier := loaded_if_sound(store, epoch, snapshot):
            return classifier
    if (earliest := store.metadata.earliest_start) and _goes_on(store, epoch):
        raise BaseLost(f"the snapshot at seq {earliest} is damaged or missing")
    return Classifier(store, epoch)


def _goes_on(store: Store, epoch: Epoch) -> bool:
    return epoch.id == store.metadata.current_epoch().id


def adopt(state: OpenState, snapshot: Path, epoch: Epoch, replaces: str) -> None:
    """Take a rebuild's snapshots from its scratch folder, and switch to the last of them."""
    store, scratch = state.store, snapshot.parent.parent
    if store.metadata.current_epoch().basis != replaces:
        raise PatentdError("another rebuild finished while this one ran; run this one again")
    tail = JournalEncoder(store, epoch, partial(add_vectors, state), Snapshot(snapshot).seq)
    # A running daemon that cannot load the new model keeps its old one.
    if tail.encoder and state.sound:
        tail.encoder.check()
    tail.catch_up(store.journal.head())
    with state.writing():
        store.editions.keep_from(scratch)
    for each in Snapshots(scratch).newest_first():
        move_into_place(each.path, store.snapshots.folder / each.path.name)
    head = epoch.model_dump(mode="json", exclude={"definitions"})
    switch(state, epoch, Snapshot(store.snapshots.folder / snapshot.name), Kind.REBUILD, head)


def switch(
    state: OpenState, epoch: Epoch, snapshot: Snapshot, kind: Kind, head: dict[str, Any]
) -> None:
    """One commit decides; a crash before it changes nothing.

    The old model is not needed, so this also works where its snapshots are lost.
    """
    store = state.store
    if hasattr(state, "snapshotter"):
        state.snapshotter.abandon()
    with ExitStack() as on_failure:
        try:
            classifier = on_failure.enter_context(closing(loaded(store, epoch, snapshot)))
        except CorruptSnapshot as error:
            raise StateError(f"the retrained model cannot be loaded: {error}") from None
        catch_up(classifier, store.journal.head())
        with state.writing():
            classifier.apply(store.journal.append(kind, head))
            classifier.settle()
            _note_switch(store, classifier, snapshot, kind)
        on_failure.pop_all()
    state.replace(classifier, snapshot.seq)
    state.snapshotter.prune()
    scrub_snapshots(state)


def _note_switch(store: Store, classifier: Classifier, snapshot: Snapshot, kind: Kind) -> None:
    metadata, epoch = store.metadata, classifier.epoch
    if not _goes_on(store, epoch):
        metadata.earliest_start = 0
    if metadata.earliest_start:
        # Every replay starts at the base from now on, and this release made that.
        epoch.model_version = MODEL_VERSION
    if epoch.encoder != metadata.current_epoch().encoder:
        store.vectors.keep_only(epoch.encoder.digest if epoch.encoder else None)
    old = Settings.model_validate(metadata.current_settings())
    classifier.promoted = lasting_promotions(metadata.promoted, old, classifier.settings)
    metadata.promoted, metadata.epoch = classifier.promoted, epoch
    metadata.later_settings = stored_form(classifier.settings)
    metadata.later_editions = classifier.schemes.in_force
    begun = metadata.repairs_begun if kind == Kind.REPAIR else []
    metadata.repairs_begun = [r for r in begun if epoch.repaired(r).repairs != epoch.repairs]
    # While the model holds anything of text that is gone, no replay from the start can give it.
    holds_more = metadata.earliest_start or any(each.erased for each in classifier.owed.values())
    metadata.move_base(snapshot.path.name if holds_more else None)
