"""Remove a withdrawn application's text from the state."""

import base64
from collections.abc import Collection, Sequence
from typing import Any

import orjson

from daemon.engine.admin.explain import spelling_hint
from daemon.engine.durability.open_state import OpenState
from daemon.engine.durability.scrubbing import scrub_snapshots
from daemon.engine.ingest.attribution import is_about
from daemon.runtime.errors import PatentdError
from daemon.store.dead_letters import letter_fields
from daemon.store.folder import Store
from daemon.store.journal import Event, Kind
from daemon.store.snapshots import Snapshot


def erase(state: OpenState, spelling: str) -> dict[str, Any]:
    history = state.classifier.history(spelling)
    patent_id = history.id or spelling
    letters, unsent = _letters(state.store, {spelling, patent_id})
    if not (history.patents or letters or unsent):
        hint = spelling_hint(state.classifier, spelling)
        raise PatentdError(f"the state holds no text of {spelling!r}{hint}")
    versions = len(history.patents)
    erase_all(state, [spelling])
    return {"id": patent_id, "versions": versions, "dead_letters": len(letters)}


def erase_all(state: OpenState, spellings: Collection[str]) -> None:
    """An id that the state has never met is refused from now on too."""
    store, classifier = state.store, state.classifier
    ids = [*dict.fromkeys(classifier.history(each).id or each for each in spellings)]
    letters, unsent = _letters(store, {*spellings, *ids})
    base = state.snapshotter.save()
    with state.writing():
        for patent_id in ids:
            history = classifier.history(patent_id)
            if history.patents and not history.erased:
                store.links.end(history.patents[-1].seq, classifier.seq + 1)
            drop_text(state, history.patents, base, patent_id)
        for seq in letters:
            store.dead_letters.remove(seq)
        for seq, message in unsent.items():
            store.outbox.replace(seq, message)
    scrub_snapshots(state)
    if not store.database.scrub_log():
        raise PatentdError(
            "the text is erased, but a reader such as a backup still holds it in the "
            "write-ahead log; run this again when that has finished"
        )


def erase_other_spellings(state: OpenState) -> None:
    """Formats 1 and 2 erased one spelling of a number, and kept the text of any other."""
    journal = state.store.journal
    histories = map(state.classifier.history, journal.erased_ids())
    if ids := [h.id for h in histories if any(journal.has_text(each.seq) for each in h.patents)]:
        erase_all(state, ids)


def drop_text(
    state: OpenState, versions: Sequence[Event], base: Snapshot, patent_id: str = ""
) -> None:
    """The journal can no longer reproduce the model, so replay starts at `base` from now on."""
    store = state.store
    for version in versions:
        store.journal.drop_text(version.seq)
        store.vectors.drop(version.seq)
        store.originals.drop(version.id)
    head: dict[str, Any] = {"versions": len(versions)}
    if not patent_id:
        head["expired"] = [*dict.fromkeys(version.id for version in versions)]
    store.metadata.erased_at = state.record(Kind.ERASE, head, patent_id).seq
    store.metadata.move_base(base.path.name)


def _letters(store: Store, ids: Collection[str]) -> tuple[list[int], dict[int, bytes]]:
    """Return the dead letters about these patents, and the unsent ones without their text.

    A letter may wait in the outbox after a retry or its retention has removed it.
    """
    kept = [each.seq for each in store.dead_letters.all() if is_about(ids, each.id, each.raw)]
    unsent = {}
    for message in store.outbox.dead_letters():
        letter = orjson.loads(message.value)
        if is_about(ids, letter["id"], base64.b64decode(letter["original_base64"] or "")):
            unsent[message.seq] = orjson.dumps(letter_fields(letter, None))
    return kept, unsent
