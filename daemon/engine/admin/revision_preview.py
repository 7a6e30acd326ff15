"""What a scheme revision would do to the confirmed labels."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from daemon.engine.admin.examples import confirmed_labels
from daemon.engine.state.schemes import Schemes
from daemon.schemes.revisions import Revision
from daemon.store.folder import Store


class Preview(NamedTuple):
    changes: list[tuple[str, str, str, int]]
    """The kind of change, the old symbol, its successors, and how many patents bear it."""
    to_review: list[tuple[str, str, str]]
    """A patent's id, its symbol whose successor is in doubt, and the candidates."""


def preview_revision(store: Store, schemes: Schemes, revision: Revision) -> Preview:
    scheme, patents, to_review = schemes[revision.scheme], Counter[str](), []

    @cache
    def source_of(symbol: str) -> str:
        return scheme.source_of(symbol, revision) or ""

    moved = confirmed_labels(
        store, schemes, scheme.name, revision.seq, lambda s: bool(source_of(s))
    )
    for patent_id, symbols in moved:
        patents.update(set(map(source_of, symbols)))
        for symbol in symbols:
            if scheme.is_in_doubt(symbol, source := source_of(symbol), revision):
                to_review.append((patent_id, symbol, " ".join(revision.moves[source])))
    inflow = Counter(target for targets in revision.moves.values() for target in targets)
    changes = [
        (_kind(old, new, inflow), old, " ".join(new), patents[old])
        for old, new in revision.moves.items()
    ]
    return Preview(changes, to_review)


def _kind(old: str, targets: tuple[str, ...], inflow: Counter[str]) -> str:
    if old in targets:
        return "narrowed" if len(targets) > 1 else "kept"
    if len(targets) != 1:
        return "split" if targets else "deletion"
    return "merge" if inflow[targets[0]] > 1 else "rename"
