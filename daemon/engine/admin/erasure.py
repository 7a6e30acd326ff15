"""Remove a withdrawn application's text from the state."""

import base64
from collections.abc import Sequence
from typing import Any

import orjson

from daemon.engine.admin.explain import spelling_hint
from daemon.engine.durability.open_state import OpenState
from daemon.engine.ingest.attribution import is_about
from daemon.runtime.errors import PatentdError
from daemon.store.dead_letters import letter_fields
from daemon.store.journal import Event, Kind
from daemon.store.outbox import Outbox
from daemon.store.snapshots import Snapshot


def erase(state: OpenState, patent_id: str) -> dict[str, Any]:
    store = state.store
    versions = state.classifier.history(patent_id).patents
    letters = [e.seq for e in store.dead_letters.all() if is_about([patent_id], e.id, e.raw)]
    unsent = _unsent_letters_without_text(store.outbox, patent_id)
    if not (versions or letters or unsent):
        hint = spelling_hint(state.classifier, patent_id)
        raise PatentdError(f"the state holds no text of {patent_id!r}{hint}")
    base = state.snapshotter.save()
    with state.writing():
        drop_text(state, versions, base, patent_id)
        for seq in letters:
            store.dead_letters.remove(seq)
        for seq, message in unsent.items():
            store.outbox.replace(seq, message)
    drop_older_snapshots(state)
    if not store.database.scrub_log():
        raise PatentdError(
            "the text is erased, but a reader such as a backup still holds it in the "
            "write-ahead log; run this again when that has finished"
        )
    return {"id": patent_id, "versions": len(versions), "dead_letters": len(letters)}


def drop_text(
    state: OpenState, versions: Sequence[Event], base: Snapshot, patent_id: str = ""
) -> None:
    """The journal can no longer reproduce the model, so replay starts at `base` from now on."""
    for version in versions:
        state.store.journal.drop_text(version.seq)
        state.store.vectors.drop(version.seq)
    head: dict[str, Any] = {"versions": len(versions)}
    if state.classifier.epoch.encoder and not patent_id:
        head["expired"] = [*dict.fromkeys(version.id for version in versions)]
    event = state.record(Kind.ERASE, head, patent_id)
    state.store.metadata.base, state.store.metadata.erased_at = base.path.name, event.seq


def drop_older_snapshots(state: OpenState) -> None:
    if state.classifier.epoch.encoder:
        # The snapshot from before the text was dropped still has the models' copies of its vectors.
        state.store.metadata.base = state.snapshotter.save().path.name
    state.snapshotter.prune()


def _unsent_letters_without_text(outbox: Outbox, patent_id: str) -> dict[int, bytes]:
    """A letter may wait in the outbox after a retry or its retention has removed it."""
    found = {}
    for message in outbox.dead_letters():
        letter = orjson.loads(message.value)
        if is_about([patent_id], letter["id"], base64.b64decode(letter["original_base64"] or "")):
            found[message.seq] = orjson.dumps(letter_fields(letter, None))
    return found
