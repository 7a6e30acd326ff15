"""Excel workbooks: every visible sheet that has a known header."""

import sqlite3
import warnings
from collections.abc import Iterator
from contextlib import closing
from typing import IO, Any

from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import SHARED_STRINGS

from daemon.errors import Rejected
from daemon.readers.records import Problem, ReadOptions, Record
from daemon.readers.tables import Row, read_table

_DAMAGED = "the workbook is damaged; open it in a spreadsheet program and save it again"

# It warns about styles and extensions that have no bearing on the cells.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record | Problem]:
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        reader = _Reader(file, database)
        try:
            reader.read()
        except Exception:  # openpyxl raises whatever a damaged part happens to cause
            raise Rejected("damaged_file", _DAMAGED) from None
        sheets = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
        refusals = []
        for sheet in sheets:
            place = f"{name}[{sheet.title}]"
            try:
                yield from read_table(_rows(sheet, place), options.columns)
            except Rejected as rejection:
                problem = Problem(place, rejection.reason, rejection.detail)
                if rejection.reason == "unknown_columns":
                    refusals.append(problem)
                else:
                    yield problem
        # Beside a sheet of patents, the others hold notes or charts.
        if len(refusals) == len(sheets):
            yield from refusals


def _rows(sheet: Any, place: str) -> Iterator[Row]:
    # Some writers state a size of one cell, whatever the sheet holds.
    sheet.reset_dimensions()
    try:
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            # Excel stores a carriage return as _x000D_.
            cells = [unescape(cell) if isinstance(cell, str) else cell for cell in row]
            yield Row(cells, f"{place}:{number}")
    except Exception:
        raise Rejected("damaged_file", _DAMAGED) from None


class _Reader(ExcelReader):
    """Keeps the shared strings, which are all of a workbook's text, on disk rather than in RAM."""

    def __init__(self, file: IO[bytes], database: sqlite3.Connection) -> None:
        super().__init__(file, read_only=True, data_only=True, keep_links=False)
        self._database = database

    def read_strings(self) -> None:
        self._database.execute("CREATE TABLE strings (text)")
        if part := self.package.find(SHARED_STRINGS):  # type: ignore[no-untyped-call]
            with self.archive.open(part.PartName[1:]) as source:
                self._database.executemany("INSERT INTO strings VALUES (?)", _strings(source))
        self.shared_strings = _Strings(self._database)  # type: ignore[assignment]


class _Strings:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def __getitem__(self, index: int) -> str:
        found = self._database.execute("SELECT text FROM strings WHERE rowid = ?", (index + 1,))
        return str(found.fetchone()[0])


def _strings(source: IO[bytes]) -> Iterator[tuple[str]]:
    for _, item in etree.iterparse(source, tag="{*}si", resolve_entities=False):
        # Not every <t>: those under <rPh> are the readings of Japanese text.
        runs = item.findall("{*}t") + item.findall("{*}r/{*}t")
        yield ("".join(run.text or "" for run in runs),)
        item.clear()
        while item.getprevious() is not None:
            del item.getparent()[0]
