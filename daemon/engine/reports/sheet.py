"""The user's own rows as they came, with each task's labels beside them."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from daemon.engine.durability.recovery import Progress
from daemon.engine.reports.reader import Reader
from daemon.engine.reports.today import RANKED_AT_ONCE, Ask
from daemon.engine.state.history import History
from daemon.output.writers import labels_cell
from daemon.store.folder import Store

_ENDINGS = "", "_status", "_probability"
_WITHOUT_A_ROW = "id", "title"


def sheet(
    store: Store, ask: Ask, task: str | None = None, progress: Progress | None = None
) -> tuple[list[str], Iterator[list[Any]]]:
    """Return the header and rows. Patents that came in no table follow, by id and title."""
    reader, originals = Reader(store, task), store.originals
    headers = originals.headers()
    added = [name + ending for name in reader.chosen for ending in _ENDINGS]
    # A sheet that came back from an export has these columns, with values that are stale now.
    stale = {name + e for name in reader.chosen if f"{name}_status" in headers for e in _ENDINGS}
    kept = [place for place, header in enumerate(headers) if header not in stale]
    own = [f"{headers[at]} (original)" if headers[at] in added else headers[at] for at in kept]

    def without_a_row(progress: Progress | None = None) -> Iterator[History]:
        with_text = (each for each in reader.histories(progress) if each.patents)
        return (each for each in with_text if not (each.erased or originals.has(each.id)))

    if needs_own_fields := next(without_a_row(), None) is not None:
        own += [name for name in _WITHOUT_A_ROW if name not in map(str.lower, own)]

    def with_cells() -> Iterator[tuple[str, list[Any]]]:
        for patent_id, cells in originals.rows(len(headers)):
            yield patent_id, [cells[at] for at in kept] + [None] * (len(own) - len(kept))

    def with_own_fields() -> Iterator[tuple[str, list[Any]]]:
        for history in without_a_row(progress) if needs_own_fields else ():
            text = reader.text(history)
            fields = {"id": history.id, "title": text.title if text else None}
            yield history.id, [fields.get(header.lower()) for header in own]

    def lines() -> Iterator[list[Any]]:
        rows = chain(with_cells(), with_own_fields())
        while some := list(islice(rows, RANKED_AT_ONCE)):
            standings = ask("standings", ids=[patent_id for patent_id, _ in some])
            for (_, cells), by_task in zip(some, standings, strict=True):
                yield cells + [c for name in reader.chosen for c in _cells(by_task.get(name))]

    return own + added, lines()


def _cells(standing: dict[str, Any] | None) -> list[Any]:
    if standing is None:
        return [None] * len(_ENDINGS)
    return [labels_cell(standing["labels"]), standing["status"], standing["probability"]]
