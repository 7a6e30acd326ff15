"""Keep the rows of the user's own tables, for `export --original`."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from daemon.engine.durability.open_state import OpenState


def keep_rows(state: OpenState, rows: Sequence[dict[str, Any]]) -> None:
    """A row has its patent's `id`, `headers` and `cells`, a `name` and its `siblings`."""
    originals, journal = state.store.originals, state.store.journal
    columns_of = cache(originals.columns_of)
    with state.writing():
        for row in rows:
            versions = state.classifier.history(row["id"]).patents
            # Erasure and retention reach a row only through its patent's text.
            if versions and journal.has_text(versions[-1].seq):
                places = columns_of(tuple(row["headers"]))
                cells = dict(zip(places, row["cells"], strict=False))
                originals.keep(versions[0].id, row["name"], {*row["siblings"]}, cells)
