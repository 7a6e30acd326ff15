"""Workbooks in the .xls format of Excel 97-2003, which Patentscope still hands out."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import xlrd
from xlrd.compdoc import CompDoc

from daemon.formats.streams import Meter, Stream
from daemon.formats.tables import Line, Sheet, is_duration
from daemon.runtime.errors import Rejected

MAX_FILE_BYTES = 64 * 2**20


def read_old_workbook(stream: Stream, name: str, meter: Meter) -> Iterator[Sheet]:
    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        detail = f"the .xls file is over {MAX_FILE_BYTES:,} bytes; save it as .xlsx"
        raise Rejected("too_large", detail)
    # xlrd loads a whole sheet, and a cell takes six bytes or more.
    meter.count(parts=len(data) // 6)
    try:
        _check_chains(data)
        book = xlrd.open_workbook(
            file_contents=data, logfile=io.StringIO(), on_demand=True, ragged_rows=True
        )
    except Exception:  # xlrd raises whatever a damaged part happens to cause
        kinds = "a .doc file, or a damaged or password-protected .xls or .xlsx,"
        detail = f"{kinds} is not supported; save it as .xlsx"
        raise Rejected("unsupported_format", detail) from None
    for index, title in enumerate(book.sheet_names()):
        place = f"{name}[{title}]"
        yield Sheet(place, _rows(book, index, place, meter))


def _check_chains(data: bytes) -> None:
    """xlrd follows the sectors of a small stream for ever if they form a loop."""
    container = CompDoc(data, io.StringIO())
    links = [link for link in container.SSAT if link >= 0]
    streams = (entry for entry in container.dirlist if entry.name.lower() in ("workbook", "book"))
    small = container.min_size_std_stream
    starts = {each.first_SID for each in streams if 0 < each.tot_size < small}
    if starts and (len(set(links)) < len(links) or not starts.isdisjoint(links)):
        raise ValueError("two links lead to one sector")


def _rows(book: Any, index: int, place: str, meter: Meter) -> Iterator[Line]:
    try:
        sheet = book.sheet_by_index(index)
        book.unload_sheet(index)
    except Exception:
        raise Rejected("damaged_file", "the workbook is damaged; save it again") from None
    for number in range(0 if sheet.visibility else sheet.nrows):
        cells = [_value(cell, book.datemode) for cell in sheet.row(number)]
        # A string that is stored once may stand in any number of cells.
        size = sum(len(cell) for cell in cells if isinstance(cell, str))
        meter.count(size=size, records=1, parts=len(cells))
        yield Line(cells, f"{place}:{number + 1}")


def _value(cell: Any, date_mode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_DATE and not is_duration(cell.value):
        with suppress(OverflowError, ValueError):
            return xlrd.xldate_as_datetime(cell.value, date_mode)
    return None if cell.ctype == xlrd.XL_CELL_ERROR else cell.value
