"""Turn one row of a table into a labelled record or a label message."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from daemon.readers import cells, dates, records, symbols
from daemon.readers.columns import Header, header_key
from daemon.readers.numbers import Number, number_in
from daemon.readers.records import Problem, ReadOptions, Record
from daemon.readers.streams import Meter
from daemon.records.messages import TEXT_FIELDS

MAX_LIST_CHARACTERS = 2**20

_AIDS = ("country", "kind", "year")
_THREE_DATES = header_key("出願日 公知日 登録日")
_ROUNDED_NUMBER = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
_VERSION = re.compile(r"-?[0-9]{1,18}")
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_DATE_LIKE = re.compile(r"[0-9 /.:-]{1,30}")


class Row(NamedTuple):
    cells: Sequence[object]
    where: str


class RowReader:
    """`sample`, the first rows, shows how a column writes what one cell leaves open."""

    def __init__(
        self, header: Header, sample: Sequence[Row], options: ReadOptions, meter: Meter
    ) -> None:
        self._header = header
        self._layout = header.layout
        self._names = tuple(header.names)
        self._options = options
        self._meter = meter
        self._id_header = header.columns["id"].header
        self.has_own_ids = self._id_header == header_key(self._layout.own_ids)
        found = [self.cells_of(row) for row in sample]
        self._fixed_width = any(symbols.is_padded(cells.text_in(each.get("ipc"))) for each in found)
        self._date_orders = dates.common_orders(
            (cells.text_in(each.get("date")), cells.text_in(each.get("year"))) for each in found
        )

    def cells_of(self, row: Row) -> dict[str, object]:
        """Return each field's cell."""
        found: dict[str, object] = {}
        for field, (positions, _) in self._header.columns.items():
            parts = [row.cells[at] if at < len(row.cells) else None for at in positions]
            if len(parts) == 1:
                found[field] = parts[0]
            elif field == "ipc":
                found[field] = symbols.from_parts(*map(cells.text_in, parts))
            else:
                found[field] = cells.text_in(parts)
        return found

    def read(self, row: Row) -> Iterator[Record | Problem]:
        found = self.cells_of(row)
        lists = "".join(
            cell if isinstance(cell, str) else cells.text_in(cell)
            for field, cell in found.items()
            if field not in TEXT_FIELDS
        )
        if len(lists) > MAX_LIST_CHARACTERS:
            detail = f"the row's names and symbols are over {MAX_LIST_CHARACTERS:,} characters"
            yield Problem(row.where, "too_large", detail)
            return
        self._meter.count(parts=sum(map(lists.count, ";|,\n ；、")))
        id = cells.text_in(found.pop("id"))
        width = len(self._header.names)
        # Joined exports repeat their header, and Google's its first line too.
        if header_key(id) in (self._id_header, "searchurl"):
            return
        if any(map(cells.text_in, row.cells[width:])):
            detail = f"{len(row.cells)} cells under {width} headers; is a separator not in quotes?"
            yield Problem(row.where, "invalid_row", detail)
        elif _ROUNDED_NUMBER.fullmatch(id):
            yield Problem(row.where, "invalid_row", f"a spreadsheet has rounded the id to {id}")
        elif id:
            for item in self._record(id, found, row.where):
                if isinstance(item, Record):
                    item.row = records.Row(self._names, row.cells)
                yield item
        elif any(map(cells.text_in, row.cells)):
            yield Problem(row.where, "no_id", "the row has no id")

    def _record(
        self, written_id: str, found: dict[str, object], where: str
    ) -> Iterator[Record | Problem]:
        schemes = [field for field in found if field in self._options.schemes]
        labels = {scheme: self._labels(scheme, found.pop(scheme)) for scheme in schemes}
        country, kind, year = (cells.text_in(found.pop(field, None)) for field in _AIDS)
        id, kind = self._number(written_id, country, kind)
        if unclear := list(filter(symbols.is_run_together, labels.get("ipc", ()))):
            labels["ipc"] = [each for each in labels["ipc"] if not symbols.is_run_together(each)]
            detail = f"ipc: {unclear[0]!r} has no slash, and no padding shows where it belongs"
            yield Problem(where, "invalid_symbol", detail)
        fields: dict[str, Any] = {"id": id, "kind": kind}
        fields |= {field: self._value(field, cell) for field, cell in found.items()}
        # An empty cell says nothing; only a message with an empty list retracts.
        fields["labels"] = {scheme: each for scheme, each in labels.items() if each}
        fields = {field: value for field, value in fields.items() if value or value == 0}
        text = "".join(fields.get(field, "")[:500] for field in TEXT_FIELDS)
        if not text and "labels" not in fields:
            # A design has no abstract, and its title is in another table.
            if not unclear and not self._layout.splits_text:
                yield Problem(where, "invalid_row", "the row has neither text nor symbols")
            return
        if text and "lang" not in fields and (lang := self._language(id, text)):
            fields["lang"] = lang
        if written := fields.pop("date", None):
            if date := dates.latest_date(written, year, self._date_orders):
                fields["date"] = date
            else:
                yield _bad_date(where, "date", written, "the row is read without it")
        if written := fields.get("confirmed_at"):
            fields["confirmed_at"] = dates.iso_moment(written)
            if not fields["confirmed_at"]:
                # Without its time, an old set could replace a newer one.
                yield _bad_date(where, "confirmed_at", written, "the row's labels are left out")
                fields.pop("labels", None)
                if not text:
                    return
        yield Record(fields, where)

    def _number(self, written: str, country: str, kind: str) -> Number:
        # Patentscope's own ids are publication numbers only for its own office.
        if self.has_own_ids and not written.startswith("WO"):
            return Number(written, "")
        return number_in(written, country or self._layout.country, kind)

    def _labels(self, scheme: str, cell: object) -> list[str]:
        if scheme in self._options.own_schemes:
            return cells.own_labels_in(cell, self._options.own_schemes[scheme])
        written = cells.symbols_in(cell, scheme)
        return symbols.spell_symbols(scheme, written, self._fixed_width, self._layout.drops_zeros)

    def _value(self, field: str, cell: object) -> object:
        header = self._header.columns[field].header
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
        if header == _THREE_DATES and len(three := text.split()) == 3:
            return cells.text_in(three[1])
        return text

    def _language(self, id: str, text: str) -> str:
        """Name the language where only the office tells Chinese characters from Japanese ones."""
        if self._id_header == "文献番号" and id.startswith("JP"):
            return "ja"
        if id.startswith(("CN", "TW")) and _HAN.search(text) and not _KANA.search(text):
            return "zh"
        return ""


def _bad_date(where: str, field: str, written: str, outcome: str) -> Problem:
    shown = f" {written!r}" if _DATE_LIKE.fullmatch(written) else ""
    detail = f"{field}{shown} {dates.why_unread(written)}, so {outcome}; write YYYY-MM-DD"
    return Problem(where, "invalid_date", detail)
