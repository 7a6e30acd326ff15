"""What the weights still hold of labels that no longer stand, and which repair takes it out."""

import time
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, NamedTuple

from daemon.engine.classifier import Classifier
from daemon.engine.durability.checkpoints import checkpoints
from daemon.engine.state.history import Owed
from daemon.schemes.revisions import Revision, in_order
from daemon.store.epoch import MODEL_VERSION, Epoch, Repair
from daemon.store.folder import Store

PROMPT_EVENTS = 30_000
"""A repair of so few events is never put off."""
_SMALL_STATE_PATENTS = 6000
_RECENT_SECONDS = 3900
_MOST_RECENT_EVENTS = 200_000
_GATHERING_SECONDS_PER_EVENT = 0.02
_LONGEST_GATHERING_SECONDS = 86_400


class Due(NamedTuple):
    repair: Repair
    since: float
    """When the first of its debts was noticed."""

    @property
    def gathered_at(self) -> float:
        """The more a repair costs, the longer it waits for other debts to join it."""
        events = self.repair.horizon - self.repair.after
        return self.since + min(events * _GATHERING_SECONDS_PER_EVENT, _LONGEST_GATHERING_SECONDS)


class Plan(NamedTuple):
    prompt: Due | None
    """Takes out all that can be taken out in about a minute."""
    slow: Due | None
    """Takes out the rest as well."""


def plan(store: Store, classifier: Classifier) -> Plan:
    if not (owed := debts(store, classifier)):
        return Plan(None, None)
    head, journal = classifier.seq, store.journal
    starts = sorted(each.seq for each in checkpoints(store, classifier.epoch))
    if not store.metadata.earliest_start:
        starts.insert(0, 0)
    hour_ago = time.time() - _RECENT_SECONDS
    recent = bisect_left(range(head + 1), hour_ago, 1, key=lambda seq: journal.event(seq).at)
    found: dict[bool, list[tuple[int, float]]] = {True: [], False: []}
    for first_seq, _, noticed_at, _ in owed:
        if earlier := bisect_left(starts, first_seq):
            start = starts[earlier - 1]
            is_recent = first_seq >= recent and head - start <= _MOST_RECENT_EVENTS
            found[is_recent or is_quick(classifier, start)].append((start, noticed_at))

    def due(starts_and_times: list[tuple[int, float]]) -> Due | None:
        if not starts_and_times:
            return None
        starts, times = zip(*starts_and_times, strict=True)
        return Due(Repair(min(starts), head), min(times))

    return Plan(due(found[True]), due(found[False]))


def is_quick(classifier: Classifier, start: int) -> bool:
    is_small = classifier.evaluator.counts["patents"] <= _SMALL_STATE_PATENTS
    return is_small or classifier.seq - start <= PROMPT_EVENTS


def repaired_epoch(store: Store, repair: Repair) -> Epoch:
    epoch = store.metadata.current_epoch().repaired(repair)
    if repair.after:
        return epoch
    edits = (
        each for each in store.metadata.current_editions().revisions if each.seq < repair.horizon
    )
    revisions = in_order(epoch.revisions, edits)
    return epoch.model_copy(update={"model_version": MODEL_VERSION, "revisions": revisions})


def summary(store: Store, classifier: Classifier) -> dict[str, Any]:
    earliest = store.metadata.earliest_start
    owed = [each for each in classifier.owed.values() if each.first_seq > earliest]
    return {
        "owed": len(owed),
        "erased": sum(each.erased for each in owed),
        "oldest_at": min((each.noticed_at for each in debts(store, classifier)), default=None),
        "blocked": len(classifier.owed) - len(owed),
        "label_edits": len(_edits_to_follow(classifier)),
    }


def in_words(status: Mapping[str, Any]) -> str:
    """Word what `status` holds under `repair`; nothing if nothing is owed."""
    sentences = []
    if status["owed"]:
        erased = f", of which erased: {status['erased']:,}" if status["erased"] else ""
        sentences.append(f"Patents that the model has yet to unlearn: {status['owed']:,}{erased}.")
    if status["label_edits"]:
        sentences.append(f"Edits of labels that it has yet to follow: {status['label_edits']:,}.")
    if status["failure"]:
        sentences.append(f"The last repair failed: {status['failure']}.")
    if status["blocked"]:
        sentences.append(
            f"Patents that it cannot unlearn, as retention has dropped text that a repair needs: "
            f"{status['blocked']:,}. `patentd rebuild --forget-expired --dry-run` says what that "
            "would cost."
        )
    return " ".join(sentences)


def debts(store: Store, classifier: Classifier) -> list[Owed]:
    """Return all that is owed and can be repaired. An edit may concern any lesson."""
    edits = [
        Owed(1, each.seq + 1, store.journal.event(each.seq + 1).at, erased=False)
        for each in _edits_to_follow(classifier)
    ]
    earliest = store.metadata.earliest_start
    return [each for each in (*classifier.owed.values(), *edits) if each.first_seq > earliest]


def _edits_to_follow(classifier: Classifier) -> list[Revision]:
    made, followed = classifier.schemes.in_force.revisions, classifier.epoch.revisions
    return [each for each in made if each.changes_lessons and each not in followed]
