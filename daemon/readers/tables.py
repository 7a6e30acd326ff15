"""Turn the rows of any table into labelled records or label messages."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from daemon.ids import kind_code, spell_id
from daemon.messages import TEXT_FIELDS
from daemon.readers import cells
from daemon.readers.columns import Column, find_columns, header_key, no_header, overlooked
from daemon.readers.dates import iso_date, iso_moment
from daemon.readers.records import Problem, Record
from daemon.readers.streams import Meter
from daemon.readers.symbol_rows import join_symbol_rows, without_kind
from daemon.schemes.spelling import SCHEMES

log = logging.getLogger(__name__)

MAX_ROWS_ABOVE_HEADER = 30
MAX_LIST_CHARACTERS = 2**20

_THREE_DATES = header_key("出願日 公知日 登録日")
_ROUNDED_NUMBER = re.compile(r"[0-9][.,][0-9]+E\+[0-9]+", re.IGNORECASE)
_VERSION = re.compile(r"-?[0-9]{1,18}")
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_DATE_LIKE = re.compile(r"[0-9 /.:-]{1,30}")


class Row(NamedTuple):
    cells: Sequence[object]
    where: str


def read_table(
    rows: Iterator[Row | Problem], mapping: Mapping[str, str], meter: Meter
) -> Iterator[Record | Problem]:
    """Find the header among the first rows, and read the rows under it."""
    rows = _counted(rows, meter)
    above = []
    for row in islice(rows, MAX_ROWS_ABOVE_HEADER + 1):
        if isinstance(row, Problem):
            continue
        if columns := find_columns(row.cells, mapping):
            for field, header in overlooked(row.cells, columns):
                advice = "%r: the column %r is not read; if it holds %s, add --column %s=HEADER"
                log.warning(advice, row.where, header, field, field)
            records = _records(rows, columns, len(row.cells), meter)
            has_symbols = columns.keys() & set(SCHEMES)
            yield from join_symbol_rows(records) if has_symbols else map(without_kind, records)
            return
        above.append(row.cells)
    raise no_header(above, mapping)


def _counted(rows: Iterator[Row | Problem], meter: Meter) -> Iterator[Row | Problem]:
    for row in rows:
        meter.count(records=1, parts=len(row.cells) if isinstance(row, Row) else 0)
        yield row


def _records(
    rows: Iterator[Row | Problem], columns: dict[str, Column], width: int, meter: Meter
) -> Iterator[Record | Problem]:
    for row in rows:
        if isinstance(row, Problem):
            yield row
            continue
        found = {
            field: row.cells[column.position]
            for field, column in columns.items()
            if column.position < len(row.cells)
        }
        lists = "".join(cells.text_in(found[field]) for field in found if field not in TEXT_FIELDS)
        if len(lists) > MAX_LIST_CHARACTERS:
            detail = f"the row's names and symbols are over {MAX_LIST_CHARACTERS:,} characters"
            yield Problem(row.where, "too_large", detail)
            continue
        meter.count(parts=sum(map(lists.count, ";|,\n ")))
        id = cells.text_in(found.get("id"))
        # Joined exports repeat their header, and Google's its first line too.
        if header_key(id) in (columns["id"].header, "searchurl"):
            continue
        if any(map(cells.text_in, row.cells[width:])):
            detail = f"{len(row.cells)} cells under {width} headers; is a separator not in quotes?"
            yield Problem(row.where, "invalid_row", detail)
        elif _ROUNDED_NUMBER.fullmatch(id):
            yield Problem(row.where, "invalid_row", f"a spreadsheet has rounded the id to {id}")
        elif id:
            yield from _record(id, found, columns, row.where)
        elif any(map(cells.text_in, row.cells)):
            yield Problem(row.where, "no_id", "the row has no id")


def _record(
    written_id: str, found: dict[str, object], columns: dict[str, Column], where: str
) -> Iterator[Record | Problem]:
    id = spell_id(written_id)
    fields: dict[str, Any] = {"id": id}
    labels = {}
    for field, cell in found.items():
        header = columns[field].header
        if field in SCHEMES:
            labels[field] = cells.symbols_in(cell, field)
        elif field != "id":
            fields[field] = _value(field, cell, header)
    fields["kind"] = kind_code(written_id) or fields.get("kind")
    # An empty cell says nothing; only a message with an empty list retracts.
    fields["labels"] = {scheme: symbols for scheme, symbols in labels.items() if symbols}
    fields = {field: value for field, value in fields.items() if value or value == 0}
    text = "".join(fields.get(field, "")[:500] for field in TEXT_FIELDS)
    if not text and "labels" not in fields:
        yield Problem(where, "invalid_row", "the row has neither text nor symbols")
        return
    if text and "lang" not in fields and (lang := _language(id, text, columns["id"].header)):
        fields["lang"] = lang
    if written := fields.pop("date", None):
        if date := iso_date(written):
            fields["date"] = date
        else:
            yield _bad_date(where, "date", written, "the row is read without it")
    if written := fields.get("confirmed_at"):
        fields["confirmed_at"] = iso_moment(written)
        if not fields["confirmed_at"]:
            # Without its time, an old set could replace a newer one.
            yield _bad_date(where, "confirmed_at", written, "the row's labels are left out")
            fields.pop("labels", None)
            if not text:
                return
    yield Record(fields, where)


def _value(field: str, cell: object, header: str) -> object:
    if field in TEXT_FIELDS:
        return cells.prose_in(cell, header)
    if field in ("applicants", "inventors"):
        return cells.names_in(cell, header)
    if field == "citations":
        return cells.citations_in(cell)
    if field == "themes":
        return cells.themes_in(cell)
    text = cells.text_in(cell)
    if field == "version" and _VERSION.fullmatch(text):
        return int(text)
    if header == _THREE_DATES and len(dates := text.split()) == 3:
        return cells.text_in(dates[1])
    return text


def _language(id: str, text: str, id_header: str) -> str | None:
    """Name the language where the script of a short title would mislead."""
    if id_header == "文献番号" and id.startswith("JP"):
        return "ja"
    if id.startswith(("CN", "TW")) and _HAN.search(text) and not _KANA.search(text):
        return "zh"
    return None


def _bad_date(where: str, field: str, written: str, outcome: str) -> Problem:
    shown = f" {written!r}" if _DATE_LIKE.fullmatch(written) else ""
    detail = f"{field}{shown} is ambiguous or no date, so {outcome}; write YYYY-MM-DD"
    return Problem(where, "invalid_date", detail)
