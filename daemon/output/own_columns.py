"""Give the user's own rows back, with further columns on their right."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import IO, Any

from daemon.output.writers import Format, Row, write_cells

Own = tuple[tuple[str, ...], Sequence[Any]]
"""A row's headers and cells."""
_Column = tuple[str, int]
"""A header, and how many columns before it have the same."""


def write_beside_own(
    out: IO[bytes],
    form: Format,
    fields: Sequence[str],
    added: Sequence[str],
    rows: Iterable[tuple[Own | None, Row]],
) -> None:
    """An own column of that name stands for one of `fields`, and gives way to one of `added`."""
    own_columns: dict[_Column, None] = {}
    # The header needs every table's columns, so the rows wait in a file that has no name.
    with tempfile.TemporaryFile() as waiting:
        count = 0
        for own, row in rows:
            headers, cells = own or ((), ())
            own_columns |= dict.fromkeys(_columns(headers))
            pickle.dump((dict(zip(_columns(headers), cells, strict=False)), row), waiting)
            count += 1
        kept = [column for column in own_columns if column[0] not in added]
        ours = [name for name in fields if all(name != each.lower() for each, _ in kept)]

        def lines() -> Iterator[list[Any]]:
            waiting.seek(0)
            for _ in range(count):
                cells, row = pickle.load(waiting)
                stand_ins = {name: row.get(name) for name in fields}
                own = [cells.get(column, stand_ins.get(column[0].lower())) for column in kept]
                yield [*own, *map(row.get, (*ours, *added))]

        write_cells(out, form, [*(header for header, _ in kept), *ours, *added], lines())


@cache
def _columns(headers: tuple[str, ...]) -> list[_Column]:
    seen: Counter[str] = Counter()
    columns = []
    for header in headers:
        columns.append((header, seen[header]))
        seen[header] += 1
    return columns
