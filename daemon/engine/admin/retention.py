"""Drop the text and the dead letters that have passed their retention."""

import logging
import time
from bisect import bisect_left
from collections.abc import Collection, Sequence
from typing import NamedTuple

from daemon.config.model import Retention
from daemon.engine.admin.erasure import drop_text
from daemon.engine.classifier import Classifier
from daemon.engine.durability.checkpoints import checkpoints
from daemon.engine.durability.open_state import OpenState
from daemon.engine.durability.repairer import Repairer
from daemon.store.journal import Event
from daemon.store.rebuild_lock import unless_rebuilding

log = logging.getLogger(__name__)

_DAY = 86_400
_EVENTS_PER_CALL = 50_000


class _Expired(NamedTuple):
    versions: list[Event]
    reached: int
    """The last `seq` that was looked at."""
    more: bool = False


def apply_retention(state: OpenState, repairer: Repairer, retention: Retention) -> bool:
    """Return whether more is due."""
    store = state.store
    if retention.dead_letter_days:
        store.dead_letters.remove_before(time.time() - retention.dead_letter_days * _DAY)
    # Labels held by a pause still need their text.
    if not retention.text_days or state.classifier.paused:
        return False
    if repairer.holds_back_retention():
        return True
    with unless_rebuilding(store.folder) as is_free:
        return not is_free or _drop_expired(state, repairer, retention, retention.text_days)


def _drop_expired(state: OpenState, repairer: Repairer, retention: Retention, days: float) -> bool:
    metadata, classifier = state.store.metadata, state.classifier
    complete = overdue = _expired(
        classifier, metadata.retained_through, retention.wait_days or days
    )
    if retention.wait_for:
        start = max(metadata.completed_through, overdue.reached)
        complete = _expired(classifier, start, days, retention.wait_for)
    versions = [*{each.seq: each for each in (*overdue.versions, *complete.versions)}.values()]
    earliest = _earliest_start_without(state, versions)
    if repairer.holds_back_retention(earliest):
        return True
    base = state.snapshotter.save() if versions else None
    with state.writing():
        metadata.retained_through, metadata.completed_through = overdue.reached, complete.reached
        if base:
            drop_text(state, versions, base)
            metadata.earliest_start = earliest
            log.info("retention removed the text of %d patent versions", len(versions))
    if base and classifier.epoch.encoder:
        # Every snapshot from before has the models' copies of the vectors.
        base = state.snapshotter.save()
        with state.writing():
            metadata.move_base(base.path.name)
            metadata.earliest_start = base.seq
    if base:
        state.snapshotter.prune()
    return overdue.more or complete.more


def _earliest_start_without(state: OpenState, versions: Sequence[Event]) -> int:
    """Return the oldest checkpoint that has learned all that these patents teach."""
    classifier = state.classifier
    if not versions:
        return state.store.metadata.earliest_start
    if classifier.epoch.encoder:
        return classifier.seq
    needed = max(classifier.history(each.id).last_seq for each in versions)
    # A label that came during a pause was learned at its end.
    if (turn := bisect_left(classifier.pauses, needed)) % 2:
        needed = classifier.pauses[turn]
    state.snapshotter.wait()
    found = checkpoints(state.store, classifier.epoch)
    return min((each.seq for each in found if each.seq >= needed), default=classifier.seq)


def _expired(
    classifier: Classifier, after: int, days: float, schemes: Collection[str] = ()
) -> _Expired:
    """Find labelled patents whose last event is this old, and that have all these schemes."""
    journal, deadline = classifier.journal, time.time() - days * _DAY
    versions, reached = [], after
    for event in journal.events(after, after + _EVENTS_PER_CALL):
        if event.at > deadline:
            break
        reached = event.seq
        if event.id and (history := classifier.history(event.id)).last_seq == event.seq:
            confirmed = {scheme for scheme, _ in history.sets}
            if confirmed and confirmed.issuperset(schemes):
                versions += [each for each in history.patents if journal.has_text(each.seq)]
    return _Expired(versions, reached, reached == after + _EVENTS_PER_CALL)
