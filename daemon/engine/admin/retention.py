"""Drop the text and the dead letters that have passed their retention."""

import logging
import time
from collections.abc import Collection
from typing import NamedTuple

from daemon.config.model import Retention
from daemon.engine.admin.erasure import drop_older_snapshots, drop_text
from daemon.engine.classifier import Classifier
from daemon.engine.durability.open_state import OpenState
from daemon.store.journal import Event

log = logging.getLogger(__name__)

_DAY = 86_400
_EVENTS_PER_CALL = 50_000


class _Expired(NamedTuple):
    versions: list[Event]
    reached: int
    """The last `seq` that was looked at."""
    more: bool = False


def apply_retention(state: OpenState, retention: Retention) -> bool:
    """Return whether more is due."""
    store, metadata, classifier = state.store, state.store.metadata, state.classifier
    if retention.dead_letter_days:
        store.dead_letters.remove_before(time.time() - retention.dead_letter_days * _DAY)
    # Labels held by a pause still need their text.
    if not retention.text_days or classifier.paused:
        return False
    limit = retention.wait_days or retention.text_days
    complete = overdue = _expired(classifier, metadata.retained_through, limit)
    if retention.wait_for:
        start = max(metadata.completed_through, overdue.reached)
        complete = _expired(classifier, start, retention.text_days, retention.wait_for)
    versions = [*{each.seq: each for each in (*overdue.versions, *complete.versions)}.values()]
    base = state.snapshotter.save() if versions else None
    with state.writing():
        metadata.retained_through, metadata.completed_through = overdue.reached, complete.reached
        if base:
            drop_text(state, versions, base)
            metadata.retention_removed = True
            log.info("retention removed the text of %d patent versions", len(versions))
    if base:
        drop_older_snapshots(state)
    return overdue.more or complete.more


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
