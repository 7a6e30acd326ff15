"""What a scheme revision would do to the confirmed labels."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from daemon.engine.state.history import History
from daemon.engine.state.tasks import Tasks
from daemon.schemes.revisions import Revision, revise
from daemon.store.epoch import Epoch
from daemon.store.folder import Store
from daemon.store.journal import Kind


class Preview(NamedTuple):
    changes: list[tuple[str, str, str, int]]
    """The kind of change, the old symbol, its successors, and how many patents bear it."""
    to_review: list[tuple[str, str, str]]
    """A patent's id, its symbol in a split class, and the candidates."""


def preview_revision(store: Store, epoch: Epoch, revision: Revision) -> Preview:
    patents: Counter[str] = Counter()
    to_review = []
    for patent_id, symbols in _confirmed_symbols(store, epoch, revision):
        sources = {symbol: source for symbol in symbols if (source := revision.source_of(symbol))}
        patents.update(set(sources.values()))
        for symbol, source in sources.items():
            if len(revision.moves[source]) > 1:
                to_review.append((patent_id, symbol, " ".join(revision.moves[source])))
    inflow = Counter(target for targets in revision.moves.values() for target in targets)
    changes = [
        (_kind(new, inflow), old, " ".join(new), patents[old])
        for old, new in revision.moves.items()
    ]
    return Preview(changes, to_review)


def _kind(targets: tuple[str, ...], inflow: Counter[str]) -> str:
    if len(targets) != 1:
        return "split" if targets else "deletion"
    return "merge" if inflow[targets[0]] > 1 else "rename"


def _confirmed_symbols(
    store: Store, epoch: Epoch, revision: Revision
) -> Iterator[tuple[str, list[str]]]:
    tasks, journal = Tasks(epoch), store.journal
    earlier = [each for each in epoch.revisions if each.scheme == revision.scheme]
    for event in journal.events(0, revision.seq):
        if event.kind != Kind.LABEL or revision.scheme not in event.head["labels"]:
            continue
        sets = History(tasks, journal.history(event.id, revision.seq)).sets
        current = (
            revise(symbol, seq, earlier)
            for (scheme, _), (symbols, seq) in sets.items()
            if scheme == revision.scheme and seq == event.seq
            for symbol in symbols
        )
        yield event.id, list(filter(None, current))
