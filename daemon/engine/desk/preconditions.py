"""Refuse a message while its sender still waits for an answer."""

from daemon.arrivals import Arrival
from daemon.engine.classifier import Classifier
from daemon.engine.ingest.heads import spelled_head
from daemon.engine.ingest.sent_sets import without_deleted
from daemon.engine.state.history import History
from daemon.runtime.errors import Rejected


def revision(history: History) -> int:
    """Return the journal position of a patent's last label, or 0."""
    return history.labels[-1].seq if history.labels else 0


def check(classifier: Classifier, arrival: Arrival, seen: int | None) -> None:
    """`seen` is the revision that the sender's label rests on, if it gave one."""
    patent, label, _ = arrival.parsed
    if patent and classifier.history(patent.id).erased:
        raise Rejected("erased", "id: this patent was erased, so its text is not kept")
    if not label:
        return
    history, head = classifier.history(label.id), spelled_head(classifier.spellings, label)
    if refused := without_deleted(classifier, head["labels"])[1]:
        raise refused
    # The retry of a label that was taken must not conflict with itself.
    if seen not in (None, revision(history)) and not history.repeats(head):
        raise Rejected("conflict", "if_revision: another label has come for this patent since")
