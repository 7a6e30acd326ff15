"""Stream rows into an xlsx file.

openpyxl and XlsxWriter first write each sheet to a named temporary file. After a kill that file
keeps patent text where `erase` cannot reach it, so the sheets go straight into the zip here.
"""

import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import cache
from itertools import chain
from typing import IO, Any
from xml.sax.saxutils import escape

SHEET_ROWS = 2**20 - 1
"""What Excel holds under a header."""
_SHEET_BYTES = 2**30
"""A zip member that is streamed must stay under 2 GiB."""
# What XML cannot hold, and what would read as an escape (ECMA-376, ST_Xstring).
_ESCAPED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

_OPEN_XML = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_OPEN_XML}/spreadsheetml/2006/main"'
_RELATION = f"{_OPEN_XML}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_SHEET_START = (
    f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews><sheetData>"
)
# Style 1 shows a day, and style 2 a day with its time.
_STYLES = (
    f'<styleSheet {_MAIN}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="3"><xf/><xf numFmtId="14" applyNumberFormat="1"/>'
    '<xf numFmtId="22" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)


def write_workbook(out: IO[bytes], header: Sequence[str], lines: Iterable[Sequence[Any]]) -> None:
    """Text is always a text cell, never a formula. Rows past a sheet's limit start another."""
    rest, sheets = iter(lines), list[str]()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as book:
        first = next(rest, None)
        while first is not None or not sheets:
            sheets.append(f"worksheets/sheet{len(sheets) + 1}.xml")
            with book.open(f"xl/{sheets[-1]}", "w") as sheet:
                _write_sheet(sheet, chain([header], [] if first is None else [first], rest))
            first = next(rest, None)
        for name, xml in _other_parts(sheets):
            book.writestr(name, xml)


def _write_sheet(sheet: IO[bytes], lines: Iterable[Sequence[Any]]) -> None:
    size = sheet.write(_SHEET_START.encode())
    for row, line in enumerate(lines, 1):
        cells = "".join(_cell(f"{_letters(at)}{row}", value) for at, value in enumerate(line, 1))
        size += sheet.write(f'<row r="{row}">{cells}</row>'.encode())
        if row > SHEET_ROWS or size > _SHEET_BYTES:
            break
    sheet.write(b"</sheetData></worksheet>")


def _cell(place: str, value: Any) -> str:
    if value is None or value == "":
        return ""
    if isinstance(value, bool):
        return f'<c r="{place}" t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float) and math.isfinite(value):
        return f'<c r="{place}"><v>{value}</v></c>'
    # Excel counts days from 1900, and wrongly gives that year a leap day.
    if isinstance(value, date) and value.year > 1900:
        moment = datetime.fromisoformat(value.isoformat()).replace(tzinfo=None)
        days = (moment - datetime(1899, 12, 30)).total_seconds() / 86_400
        return f'<c r="{place}" s="{1 if days.is_integer() else 2}"><v>{days}</v></c>'
    text = escape(_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value)))
    text = text.replace("\r", "&#13;")
    return f'<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


@cache
def _letters(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def _other_parts(sheets: Sequence[str]) -> Iterator[tuple[str, str]]:
    parts = dict.fromkeys(sheets, "worksheet") | {"styles.xml": "styles"}
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{_TYPE}.{kind}+xml"/>'
        for name, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    yield (
        "[Content_Types].xml",
        f'<Types xmlns="{_OPEN_XML}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
    )
    yield "_rels/.rels", _relations({"xl/workbook.xml": "officeDocument"})
    yield "xl/_rels/workbook.xml.rels", _relations(parts)
    yield "xl/styles.xml", _STYLES
    listed = "".join(
        f'<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>' for n in range(1, len(sheets) + 1)
    )
    yield (
        "xl/workbook.xml",
        f'<workbook {_MAIN} xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{listed}</sheets></workbook>",
    )


def _relations(parts: dict[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATION}/{kind}" Target="{name}"/>'
        for n, (name, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_OPEN_XML}/package/2006/relationships">{listed}</Relationships>'
