"""Excel workbooks: every visible sheet, a row at a time.

No library keeps the limits. calamine holds a whole sheet with its empty cells, and openpyxl holds
the strings, the styles and each row without a bound, so it only lends its dates and cell names.
"""

import posixpath
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from xml.parsers.expat import ExpatError

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape

from daemon.formats.limits import check_parts, check_text
from daemon.formats.streams import Meter
from daemon.formats.tables import Line, Sheet, is_duration
from daemon.formats.workbook_parts import Closed, elements
from daemon.runtime.errors import Rejected

MAX_SHEETS = 1_000

_DAMAGED = "the workbook is damaged; open it in a spreadsheet program and save it again"
# The built-in formats of East Asian locales, such as 2024年1月31日, which openpyxl does not list.
_LOCAL_DATE_FORMATS = frozenset(map(str, (*range(27, 32), 36, *range(50, 59))))
_LONGEST_FORMAT = 255


def read_workbook(archive: zipfile.ZipFile, name: str, meter: Meter) -> Iterator[Sheet]:
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        with _reporting_damage():
            workbook = _Workbook(archive, meter, database)
        for title, part in workbook.sheets.items():
            place = f"{name}[{title}]"
            yield Sheet(place, workbook.rows(part, place))


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (ExpatError, LookupError, ValueError, ArithmeticError, RuntimeError):
        raise Rejected("damaged_file", _DAMAGED) from None


class _Workbook:
    def __init__(
        self, archive: zipfile.ZipFile, meter: Meter, database: sqlite3.Connection
    ) -> None:
        self.sheets: dict[str, str] = {}
        self._archive = archive
        self._meter = meter
        self._database = database
        self._epoch = WINDOWS_EPOCH
        self._date_styles: set[int] = set()
        # The shared strings are all of a workbook's text, so they wait on disk.
        database.execute("CREATE TABLE strings (text)")
        worksheets = {}
        for relation in self._settings("xl/_rels/workbook.xml.rels", "Relationship"):
            kind = relation.attributes["Type"].rpartition("/")[2]
            part = posixpath.normpath(posixpath.join("/xl", relation.attributes["Target"]))[1:]
            if kind == "worksheet":
                worksheets[relation.attributes["Id"]] = part
                if len(worksheets) > MAX_SHEETS:
                    raise Rejected("too_large", f"the workbook has over {MAX_SHEETS:,} sheets")
            elif kind == "styles" and part in archive.NameToInfo:
                self._read_styles(part)
            elif kind == "sharedStrings" and part in archive.NameToInfo:
                database.executemany("INSERT INTO strings VALUES (?)", self._strings(part))
        self._read_sheet_list(worksheets)

    def rows(self, part: str, place: str) -> Iterator[Line]:
        cells: dict[int, object] = {}
        runs: list[str] = []
        number = column = parts = size = 0
        with _reporting_damage():
            for element in self._elements(part):
                parts += 1
                if element.name == "v" or _is_run(element):
                    runs.append(element.text)
                    size += len(element.text)
                elif element.name == "c":
                    letters = element.attributes.get("r", "").rstrip("0123456789")
                    column = column_index_from_string(letters) if letters else column + 1
                    if written := "".join(runs):
                        cells[column] = cell = self._value(written, element.attributes)
                        size += len(str(cell)) - len(written)
                    runs.clear()
                elif element.name == "row":
                    number = int(float(element.attributes.get("r", number + 1)))
                    self._meter.count(size=size, records=1, parts=max(cells, default=0))
                    row = [cells.get(at) for at in range(1, max(cells, default=0) + 1)]
                    yield Line(row, f"{place}:{number}")
                    cells.clear()
                    column = parts = size = 0
                check_parts(parts, "row", "tags")
                check_text(size, "row")

    def _value(self, written: str, cell: dict[str, str]) -> object:
        kind = cell.get("t", "n")
        if kind == "s":
            query = "SELECT text FROM strings WHERE rowid = ?"
            [(written,)] = self._database.execute(query, (int(written) + 1,))
        elif kind == "d":
            return datetime.fromisoformat(written)
        elif kind == "b":
            return written == "1"
        elif kind == "n":
            number = int(written) if written.isdigit() else float(written)
            if int(cell.get("s") or 0) in self._date_styles and not is_duration(number):
                try:
                    return from_excel(number, self._epoch)
                except (OverflowError, ValueError):
                    return number
            return number
        # Excel stores a carriage return as _x000D_.
        return unescape(written)

    def _read_sheet_list(self, worksheets: dict[str, str]) -> None:
        for element in self._settings("xl/workbook.xml", "workbookPr", "sheet"):
            found = {name.rpartition(":")[2]: value for name, value in element.attributes.items()}
            if found.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH
            part = worksheets.pop(found.get("id", ""), None)
            if part and found.get("state", "visible") == "visible":
                self.sheets[found["name"]] = part

    def _read_styles(self, part: str) -> None:
        """A date is a number whose style has a date's format."""
        dates = {str(id) for id, code in BUILTIN_FORMATS.items() if is_date_format(code)}
        dates |= _LOCAL_DATE_FORMATS
        style = 0
        for element in self._settings(part, "numFmt", "xf"):
            id = element.attributes.get("numFmtId", "0")
            if element.parent == "numFmts":
                self._meter.count(records=1)
                is_date = is_date_format(element.attributes["formatCode"][:_LONGEST_FORMAT])
                (dates.add if is_date else dates.discard)(id)
            elif element.parent == "cellXfs":
                if id in dates:
                    self._date_styles.add(style)
                style += 1

    def _strings(self, part: str) -> Iterator[tuple[str]]:
        runs: list[str] = []
        parts = size = 0
        for element in self._elements(part):
            parts += 1
            if _is_run(element):
                runs.append(element.text)
                size += len(element.text)
            elif element.name == "si":
                self._meter.count(records=1)
                yield ("".join(runs),)
                runs.clear()
                parts = size = 0
            check_parts(parts, "cell", "tags")
            check_text(size, "cell")

    def _settings(self, part: str, *names: str) -> Iterator[Closed]:
        for count, element in enumerate(self._elements(part), 1):
            check_parts(count, "workbook", "styles or settings")
            if element.name in names:
                yield element

    def _elements(self, part: str) -> Iterator[Closed]:
        member = self._archive.getinfo(part)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("the format allows no other compression")
        with self._archive.open(member) as stream:
            yield from elements(self._meter.expanding(stream), self._meter)


def _is_run(element: Closed) -> bool:
    # Under <rPh> stand the readings of Japanese text.
    return element.name == "t" and element.parent != "rPh"
