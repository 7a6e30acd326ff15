"""Remove text from the state: one withdrawn application's, or all that has passed retention."""

import logging
import time
from typing import Any

import orjson

from daemon.config.model import Retention
from daemon.engine.engine import Engine
from daemon.engine.explain import spelling_hint
from daemon.errors import PatentdError
from daemon.store.dead_letters import letter_fields
from daemon.store.journal import Kind

log = logging.getLogger(__name__)

_DAY = 86_400
_EVENTS_PER_SWEEP = 50_000


def erase(engine: Engine, patent_id: str) -> dict[str, Any]:
    store = engine.store
    versions = [patent.seq for patent in engine.classifier.history(patent_id).patents]
    letters = store.dead_letters.about(patent_id)
    if not versions and not letters:
        hint = spelling_hint(engine, patent_id)
        raise PatentdError(f"the state holds no text of {patent_id!r}{hint}")
    base = engine.snapshotter.save(engine.classifier)
    with engine.writing():
        _drop_text(engine, versions, base.path.name, patent_id)
        for letter in letters:
            store.dead_letters.remove(letter.seq)
            store.outbox.replace(letter.seq, orjson.dumps(letter_fields(letter.letter, None)))
    engine.snapshotter.prune(engine.classifier)
    if not store.database.scrub_log():
        raise PatentdError(
            "the text is erased, but a reader such as a backup still holds it in the "
            "write-ahead log; run this again when that has finished"
        )
    return {"id": patent_id, "versions": len(versions), "dead_letters": len(letters)}


def apply_retention(engine: Engine, retention: Retention) -> bool:
    """Drop old dead letters, and the text of long-labelled patents. True if more is due."""
    store, now = engine.store, time.time()
    if retention.dead_letter_days:
        store.dead_letters.remove_before(now - retention.dead_letter_days * _DAY)
    # Labels held by a pause still need their text.
    if not retention.text_days or engine.classifier.paused_at is not None:
        return False
    start = reached = store.database.get("retained_through", 0)
    expired = []
    for event in store.journal.events(start, start + _EVENTS_PER_SWEEP):
        if event.at > now - retention.text_days * _DAY:
            break
        reached = event.seq
        history = engine.classifier.history(event.id) if event.id else None
        if history and history.sets and history.last_seq == event.seq:
            expired += [patent.seq for patent in history.patents]
    base = engine.snapshotter.save(engine.classifier) if expired else None
    with engine.writing():
        store.database.put("retained_through", reached)
        if base:
            _drop_text(engine, expired, base.path.name)
            store.database.put("retention_removed", True)
            log.info("retention removed the text of %d patent versions", len(expired))
    return bool(reached == start + _EVENTS_PER_SWEEP)


def _drop_text(engine: Engine, versions: list[int], base: str, patent_id: str = "") -> None:
    """The journal can no longer reproduce the model, so replay starts at `base` from now on."""
    for seq in versions:
        engine.store.journal.drop_text(seq)
    event = engine.record(Kind.ERASE, {"versions": len(versions)}, patent_id)
    engine.store.database.put("base", base)
    engine.store.database.put("erased_at", event.seq)
