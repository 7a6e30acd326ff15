"""Give a snapshot of format 1, which has no routers, those that its journal's end implies."""

from daemon.engine.evaluation.evaluator import Evaluator, Seen
from daemon.engine.state.history_cache import HistoryCache
from daemon.store.journal import Journal, Kind
from daemon.store.parts import State

_LABELS = 10_000
"""Twice a threshold's memory, and few enough to read in seconds."""


def routing_from_journal(
    journal: Journal, until: int, evaluator: Evaluator, histories: HistoryCache
) -> dict[str, State]:
    """Feed a new evaluator, and return its parts. Stored rankings suffice, so no model is used."""
    for event in journal.events(journal.before_labels(_LABELS, until), until):
        if event.kind in (Kind.PATENT, Kind.LABEL):
            evaluator.note(event, Seen.adding(histories.get(event.id, event.seq - 1), event))
    return evaluator.routing_states()
