"""Derive from the journal what a snapshot of format 1 or 2 lacks."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path

from daemon.engine.evaluation.evaluator import Evaluator, Seen
from daemon.engine.state.corpus import Corpus
from daemon.engine.state.history import History, Owed
from daemon.engine.state.history_cache import HistoryCache
from daemon.engine.state.patent_vectors import patent_key
from daemon.engine.state.teacher import Teacher
from daemon.neighbours import Neighbours, kept_terms
from daemon.store.journal import Kind


def index_and_find_owed(
    corpus: Corpus,
    teacher: Teacher,
    neighbours: Neighbours,
    snapshot: Path,
    checksums: Mapping[str, str],
    progress: Callable[[], None],
) -> dict[str, Owed]:
    """Where retention has dropped a text, the old models' own neighbours still have its terms."""
    kept, owed = cache(partial(kept_terms, snapshot, checksums)), {}
    for events in corpus.journal.histories(corpus.seq):
        progress()
        history = corpus.history(events[0].id)
        # Two spellings were two patents, so a label may never have met its text.
        if history.patents and len({each.id for each in events}) > 1:
            owed[history.id] = Owed(events[0].seq, events[-1].seq, events[-1].at, history.erased)
        elif history.owed:
            owed[history.id] = history.owed
        if history.given and corpus.stored_example(history):
            teacher.follow(history, {}, new=True)
        elif history.given and (terms := kept().get(key := patent_key(history.id))) is not None:
            labels = teacher.indexed_labels(history, ())
            neighbours.put_kept(key, history.patents[-1].seq, history.lang, terms, labels)
    return owed


def is_joined(history: History) -> bool:
    return len({each.id for each in (*history.patents, *history.labels)}) > 1


def judge_again(corpus: Corpus, evaluator: Evaluator, progress: Callable[[], None]) -> None:
    """Fill a new evaluator. The stored rankings suffice, so no model is used."""
    histories = HistoryCache(corpus.journal, corpus.tasks)
    for event in corpus.journal.events(0, corpus.seq):
        if event.kind in (Kind.PATENT, Kind.LABEL):
            evaluator.note(event, Seen.adding(histories.get(event.id, event.seq - 1), event))
        if event.seq % 250 == 0:
            evaluator.measure()
            progress()
    evaluator.measure()
