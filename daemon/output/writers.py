"""Write rows as CSV or xlsx, one at a time, so that a spreadsheet takes no text for a formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import IO, Any, Literal

import orjson

from daemon.output.workbook import write_workbook

Format = Literal["json", "csv", "xlsx"]
Row = Mapping[str, Any]

CELL_CHARACTERS = 32_767
# Japanese Excel also reads the full-width signs. Text that only looks guarded is guarded too,
# so that a reader can take the guard off.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_SPLITS_A_CELL = re.compile("[;；]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)?")


def write_table(out: IO[bytes], form: Format, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """A missing value leaves its cell empty."""
    write_cells(out, form, columns, ([row.get(column) for column in columns] for row in rows))


def write_cells(
    out: IO[bytes], form: Format, header: Sequence[str], lines: Iterable[Sequence[Any]]
) -> None:
    """A list becomes one cell, joined by `; `. In JSON, each line is an object."""
    if form == "json":
        objects = (dict(zip(header, line, strict=True)) for line in lines)
        out.writelines(orjson.dumps(each, option=orjson.OPT_APPEND_NEWLINE) for each in objects)
        return
    plain = ([_plain(value) for value in line] for line in lines)
    (write_workbook if form == "xlsx" else _write_csv)(out, header, plain)


def labels_cell(labels: Iterable[str]) -> str:
    """Quote a label that would read as several."""
    return "; ".join(
        '"{}"'.format(each.replace('"', '""')) if _SPLITS_A_CELL.search(each) else each
        for each in labels
    )


def _guarded(value: Any) -> Any:
    is_risky = isinstance(value, str) and _FORMULA.match(value)
    return f"'{value}" if is_risky and not _NEGATIVE_NUMBER.fullmatch(value) else value


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    return value[:CELL_CHARACTERS] if isinstance(value, str) else value


def _write_csv(out: IO[bytes], header: Sequence[str], lines: Iterable[Sequence[Any]]) -> None:
    # Without the byte order mark, Excel reads the file in the machine's code page.
    text = codecs.getwriter("utf-8-sig")(out)
    plain, quoting = csv.writer(text), csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for line in chain([header], lines):
        # Outside quotes, readers skip a space after the comma.
        has_space = any(isinstance(value, str) and value.startswith(" ") for value in line)
        (quoting if has_space else plain).writerow(map(_guarded, line))
