"""Take erased patents out of the indexes of the snapshots from before their erasure."""

from contextlib import closing

from daemon.engine.durability.checkpoints import checkpoints
from daemon.engine.durability.open_state import OpenState
from daemon.engine.durability.owed import PROMPT_EVENTS, repaired_epoch
from daemon.engine.durability.recovery import loaded_if_sound
from daemon.engine.durability.snapshotter import write_snapshot
from daemon.store.epoch import Epoch
from daemon.store.erasures import erasures
from daemon.store.snapshots import Snapshot


def scrub_snapshots(state: OpenState) -> None:
    """Delete those that hold an erased patent, or write them anew where they are needed.

    What a kill leaves undone, the next call does.
    """
    store, classifier = state.store, state.classifier
    first_seqs = {each: owed.first_seq for each, owed in classifier.owed.items() if owed.erased}
    erased = {classifier.history(each).id: seq for each, seq in erasures(store.database).items()}
    spans = {each: (first_seqs[each], seq) for each, seq in erased.items() if each in first_seqs}

    def held_in(snapshot: Snapshot) -> list[str]:
        seq, clean = snapshot.seq, snapshot.erased_through
        return [each for each, (first, last) in spans.items() if first <= seq and clean < last]

    if not (holding := [each for each in store.snapshots.newest_first() if held_in(each)]):
        return
    state.snapshotter.wait()
    if store.base_snapshot() in holding:
        store.metadata.move_base(state.snapshotter.save().path.name)
    for snapshot, epoch in _needed(state, holding).items():
        if older := loaded_if_sound(store, epoch, snapshot):
            with closing(older):
                for patent_id in held_in(snapshot):
                    older.forget(patent_id)
                path = store.snapshots.path_for(snapshot.seq, epoch, store.metadata.erased_at)
                write_snapshot(older, store, path)
    for snapshot in store.snapshots.newest_first():
        if held_in(snapshot):
            snapshot.delete()


def _needed(state: OpenState, holding: list[Snapshot]) -> dict[Snapshot, Epoch]:
    """The earliest start, one from which a new label is soon repaired, and a repair's progress."""
    store, epoch = state.store, state.classifier.epoch
    earliest, recent = store.metadata.earliest_start, state.classifier.seq - PROMPT_EVENTS
    own = checkpoints(store, epoch)
    needed = {each: epoch for each in own if each.seq == earliest}
    if earliest < recent:
        needed |= dict.fromkeys([each for each in own if each.seq >= recent][-1:], epoch)
    for repair in store.metadata.repairs_begun:
        coming = repaired_epoch(store, repair)
        needed |= dict.fromkeys(checkpoints(store, coming)[:1], coming)
    return {snapshot: epoch for snapshot, epoch in needed.items() if snapshot in holding}
