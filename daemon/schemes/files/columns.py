"""The columns of a tree, a table of units or a concordance."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from daemon.formats.files import Content
from daemon.formats.tables import MAX_ROWS_ABOVE_HEADER
from daemon.schemes.files.source import Row, error, tables_in
from daemon.schemes.scheme import Scheme
from daemon.schemes.spelling import SymbolError

LABEL_HEADERS = "label|symbol|code|記号|分類記号|コード"

_SAMPLE_ROWS = 100
_NEARLY_SYMBOL = re.compile(r"\w ?[0-9]{1,2} ?[A-Za-z] ?[0-9 /]*$|[0-9][A-Z][0-9]{3}")


class Table(NamedTuple):
    fields: list[str]
    """What each column holds, or "" for one that is not read; empty if there is no header."""
    sample: list[list[str]]
    rows: Iterator[Row]
    where: str
    """Of the header, or else of the first row."""
    names: Sequence[str] = ()
    """The header as it is written."""

    def cells_by_field(self, row: Row) -> dict[str, str]:
        if any(row.cells[len(self.fields) :]):
            names = ", ".join(field or "…" for field in self.fields)
            raise error(row.where, f"more cells than {names}; quote a text that holds a comma")
        cells = row.cells + [""] * len(self.fields)
        return dict(reversed(list(zip(self.fields, cells, strict=False))))

    def symbol_columns(self, scheme: Scheme) -> list[int]:
        """Return the columns that mostly hold symbols of an office's scheme."""
        width = max(map(len, self.sample), default=0)
        columns = (
            [row[at] for row in self.sample if row[at : at + 1] not in ([], [""])]
            for at in range(width)
        )
        return [
            at
            for at, cells in enumerate(columns)
            if 2 * sum(is_symbol(cell, scheme) for cell in cells) > len(cells)
        ]


def tables_of(content: Content, scheme: Scheme, headers: Mapping[str, str]) -> Iterator[Table]:
    """`headers` has a pattern for each field, and the first is the field that starts a row."""

    def named(row: Sequence[object]) -> list[str]:
        names = (
            unicodedata.normalize("NFKC", str(cell)[:100]).strip().lower() for cell in row[:100]
        )
        return [
            next((field for field, each in headers.items() if re.fullmatch(each, name)), "")
            for name in names
        ]

    def score(row: Sequence[object]) -> float:
        is_data = any(is_symbol(str(cell), scheme) for cell in row[:100])
        found = set() if is_data else set(named(row)) - {""}
        return math.inf if len(found) > 1 else len(found) * (len(row) > 1)

    for written in tables_in(content, score):
        rows = (Row([cell.strip() for cell in row.cells], row.where) for row in written)
        first = list(islice(rows, MAX_ROWS_ABOVE_HEADER + _SAMPLE_ROWS))
        if first:
            at, start = _header_place(
                first,
                [named(row.cells) for row in first[: MAX_ROWS_ABOVE_HEADER + 1]],
                scheme,
                next(iter(headers)),
            )
            fields = [] if at is None else named(first[at].cells)
            where = first[start if at is None else at].where
            sample = [row.cells for row in first[start:]]
            names = () if at is None else first[at].cells
            yield Table(fields, sample, chain(first[start:], rows), where, names)


def is_symbol(cell: str, scheme: Scheme) -> bool:
    """Any text could be a label of the user's own, so none shows itself to be one."""
    if scheme.is_own:
        return False
    try:
        return bool(scheme.node(re.split(r"[;\n]|, ?(?=[A-HY][0-9])", cell, maxsplit=1)[0]))
    except SymbolError:
        return False


def _header_place(
    rows: list[Row], named: list[list[str]], scheme: Scheme, key: str
) -> tuple[int | None, int]:
    """Return the header's place, if there is one, and that of the first row to read."""
    if not scheme.is_own:
        has_symbol = (
            any(is_symbol(cell, scheme) for cell in row.cells) for row in rows[: len(named)]
        )
        start = next((at for at, found in enumerate(has_symbol) if found), 0)
        # Above the first symbol stand titles and a header, or a row whose symbol is misspelled.
        misspelled = (at for at in range(start) if _NEARLY_SYMBOL.match(rows[at].cells[0]))
        start = next(misspelled, start)
        wide = (at for at in reversed(range(start)) if sum(map(bool, rows[at].cells)) > 1)
        return next(wide, None), start
    for at, fields in enumerate(named):
        filled = sum(map(bool, rows[at].cells))
        is_below_titles = all(sum(map(bool, row.cells)) < max(filled, 2) for row in rows[:at])
        # In a first row such as "Firmware,Code", the second cell is a title and no header.
        others = set(fields[1:]) - {"", key}
        is_header = bool(others) or (fields[0] == key and (filled > 1 or not at))
        if is_header and is_below_titles:
            return at, at + 1
    return None, 0
