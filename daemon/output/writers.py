"""Write rows as CSV or xlsx, one at a time, so that a spreadsheet takes no text for a formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, islice
from typing import IO, Any, Literal

Format = Literal["json", "csv", "xlsx"]
Row = Mapping[str, Any]

SHEET_ROWS = 2**20 - 1
"""What Excel holds under a header."""
CELL_CHARACTERS = 32_767
# Japanese Excel also reads the full-width signs.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# What XML cannot hold, and what would read as an escape (ECMA-376, ST_Xstring).
_ESCAPED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_table(out: IO[bytes], form: Format, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """A list becomes one cell, joined by `; `. A missing value leaves its cell empty."""
    lines = ([_plain(row.get(column)) for column in columns] for row in rows)
    (_write_xlsx if form == "xlsx" else _write_csv)(out, columns, lines)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(value)
    return value[:CELL_CHARACTERS] if isinstance(value, str) else value


def _write_csv(out: IO[bytes], header: Sequence[str], lines: Iterable[Sequence[Any]]) -> None:
    # Without the byte order mark, Excel reads the file in the machine's code page.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(out))
    for line in chain([header], lines):
        writer.writerow(f"'{v}" if isinstance(v, str) and _FORMULA.match(v) else v for v in line)


def _write_xlsx(out: IO[bytes], header: Sequence[str], lines: Iterable[Sequence[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if not text.startswith(("=", "#")):
            return text or None
        # openpyxl would make these a formula and an error.
        typed = WriteOnlyCell(sheet, text)
        typed.data_type = "s"
        return typed

    book, rest = Workbook(write_only=True), iter(lines)
    for number in count(1):
        first = list(islice(rest, 1))
        if not first and number > 1:
            break
        sheet = book.create_sheet(f"Sheet{number}")
        sheet.freeze_panes = "A2"
        for line in chain([header], first, islice(rest, SHEET_ROWS - 1)):
            sheet.append([cell(value) for value in line])
    book.save(out)
