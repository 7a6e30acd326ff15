"""The snapshots from which learning can start again, and which of them are worth their disk."""

from collections.abc import Collection, Iterator, Sequence

from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.snapshots import Snapshot

MOST_KEPT = 8
_NEWEST_KEPT = 2
_CHEAP_EVENTS = 2000
"""So few are replayed in seconds, and no checkpoint is kept to save them."""
_SPACING = 4


def checkpoints(store: Store, epoch: Epoch) -> list[Snapshot]:
    """Return those from which a replay under this epoch loses nothing, newest first."""
    first, last = store.metadata.earliest_start, store.journal.head()
    found = store.snapshots.newest_first()
    return [each for each in found if first <= each.seq <= last and each.is_of(epoch)]


def places_for_checkpoints(start: int, head: int) -> Iterator[int]:
    """Yield where a replay of this range should leave them, from the last back to the first."""
    distance = _CHEAP_EVENTS
    while head - distance > start + _CHEAP_EVENTS:
        yield head - distance
        distance *= _SPACING


def surplus(store: Store, epoch: Epoch, *coming: Snapshot) -> list[Snapshot]:
    """Return the snapshots that neither this epoch nor a repair that has begun has use for."""
    metadata, head = store.metadata, store.journal.head()
    kept, base = set[Snapshot](), store.base_snapshot()
    for repair in (None, *metadata.repairs_begun):
        found = checkpoints(store, epoch.repaired(repair)) if repair else checkpoints(store, epoch)
        chain = sorted({*found, *(() if repair else coming)})
        places = thinned([each.seq for each in chain], metadata.earliest_start, head)
        kept.update(each for each in chain if each.seq in places)
    return [each for each in store.snapshots.newest_first() if each not in kept and each != base]


def thinned(places: Sequence[int], earliest_start: int, head: int) -> Collection[int]:
    """Keep ascending places dense near the head, so that a repair costs what its age does."""
    kept = sorted({earliest_start, *places})
    # Retention moves the earliest start from one checkpoint to the next, so no gap may be wide.
    widest = (head - earliest_start) / (_SPACING * _SPACING) if earliest_start else head

    def gap_without(index: int) -> float:
        before, after = kept[index - 1], kept[index + 1]
        return (after - before) / (min(head - after, widest) + _CHEAP_EVENTS / _SPACING)

    while len(kept) > _NEWEST_KEPT + 1:
        gap, index = min((gap_without(at), at) for at in range(1, len(kept) - _NEWEST_KEPT))
        if gap > _SPACING and len(kept) <= MOST_KEPT:
            break
        del kept[index]
    return kept
