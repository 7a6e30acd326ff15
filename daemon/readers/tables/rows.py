"""Turn one row of a table into a labelled record or a label message."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from daemon.formats.problems import Problem
from daemon.formats.streams import Meter
from daemon.formats.tables import Line
from daemon.readers import dates, symbols
from daemon.readers.headers import Column, Header
from daemon.readers.records import ReadOptions, Record, Row
from daemon.readers.tables import cells, prose
from daemon.readers.tables.columns import KNOWN, RELATIONS, STATUS
from daemon.readers.tables.row_numbers import id_column, number_of, relatives_of
from daemon.readers.tables.vocabulary import concepts_in, header_key
from daemon.records.ids import names_publication
from daemon.records.messages import TEXT_FIELDS

MAX_LIST_CHARACTERS = 2**20

Found = dict[str, list[tuple[Column, Any]]]
"""For each field, the columns that a row fills, each with its cell."""

_LONGEST_SAMPLED_LIST = 2_000
_DERWENT_PLACES = 4
_SHORT_LISTS = 500
_AIDS = ("country", "kind", "year")
_CONFIRMED, _OFFERED = ("", "confirmed", "corrected"), ("suggested", "family")
_THREE_DATES = header_key("出願日 公知日 登録日")
_ROUNDED_NUMBER = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
_SLASHLESS = re.compile("[A-Z] *[0-9]{3,}+(?![/:])")
_VERSION = re.compile(r"-?[0-9]{1,18}")
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_DATE_LIKE = re.compile(r"[0-9 /.:-]{1,30}")


class RowReader:
    """`sample`, the first rows, shows how a column writes what one cell leaves open."""

    def __init__(
        self, header: Header, sample: Sequence[Sequence[object]], options: ReadOptions, meter: Meter
    ) -> None:
        self._header = header
        self._layout = header.layout
        self._options = options
        self._meter = meter
        self._width = max(at for at, name in enumerate(header.names, 1) if name.strip())
        self._id_header = header.columns["id"][0].header
        self.has_own_ids = self._id_header == self._layout.own_ids
        self._schemes = {
            field: scheme
            for scheme in options.schemes
            for field in (scheme, KNOWN + scheme)
            if field in header.columns
        }
        single = {"id", *_AIDS, *RELATIONS} - self._schemes.keys()
        self._plan = [
            (field, column, field in single)
            for field, each in header.columns.items()
            for column in each
        ]
        self._others = [field for field in header.columns if field not in (*single, *TEXT_FIELDS)]
        self._places = {
            column: symbols.group_places(scheme, _slashless(column, scheme, sample))
            for field, scheme in self._schemes.items()
            for column in header.columns[field]
        }
        # One site pads all of its columns alike.
        shown = set(self._places.values()) - {0}
        if not shown and any("derwent" in concepts_in(name) for name in header.names):
            shown = {_DERWENT_PLACES}
        if len(shown) == 1 and symbols.UNPADDED not in shown:
            self._places = dict.fromkeys(self._places, shown.pop())
        dated = header.columns.get("date", ())
        year = header.columns.get("year", [Column((), "")])[0]
        self._date_orders = dates.common_orders(
            (cells.text_in(_cell(row, column)), cells.text_in(_cell(row, year)))
            for row in sample
            for column in dated
        )

    def read(self, line: Line) -> Iterator[Record | Problem]:
        row, where = line.cells, line.where
        found, lists = self._found(row)
        if len(lists) > MAX_LIST_CHARACTERS:
            detail = f"the row's names and symbols are over {MAX_LIST_CHARACTERS:,} characters"
            yield Problem(where, "too_large", detail)
            return
        if len(lists) > _SHORT_LISTS:
            self._meter.count(parts=sum(map(lists.count, ";|,\n ；、")))
        id = found["id"][0][1] if "id" in found else ""
        # Some writers leave out empty cells at the end of a row, but they do end the line.
        if not line.is_ended and len(row) < self._width and any(map(cells.text_in, row)):
            detail = f"the file is cut short: its last row has {len(row)} of {self._width} cells"
            yield Problem(where, "invalid_row", f"{detail} and no line end")
        # Joined exports repeat their header, and Google's its first line too.
        elif id and not id[-1].isdigit() and header_key(id) in (self._id_header, "searchurl"):
            return
        elif any(map(cells.text_in, row[len(self._header.names) :])):
            width = len(self._header.names)
            detail = f"{len(row)} cells under {width} headers; is a separator not in quotes?"
            yield Problem(where, "invalid_row", detail)
        elif _ROUNDED_NUMBER.fullmatch(id):
            yield Problem(where, "invalid_row", f"a spreadsheet has rounded the id to {id}")
        elif id:
            yield from self._record(found, line)
        elif any(map(cells.text_in, row)):
            yield Problem(where, "no_id", "the row has no id")

    def _found(self, row: Sequence[object]) -> tuple[Found, str]:
        """Return the row's cells, and all in them but its text."""
        found: Found = {}
        lists = ""
        for field, column, is_single in self._plan:
            cell = _cell(row, column, field)
            if is_single:
                is_verbatim = self._layout.is_verbatim and isinstance(cell, str)
                cell = cell if is_verbatim else cells.text_in(cell)
            if cell is not None and cell != "":
                found.setdefault(field, []).append((column, cell))
                if field not in TEXT_FIELDS:
                    lists += ";".join(map(str, cell)) if isinstance(cell, list) else str(cell)
        return found, lists

    def _record(self, found: Found, line: Line) -> Iterator[Record | Problem]:
        where = line.where
        yield from self._drop_unconfirmed(found, where)
        labels, known, unclear = self._labels(found)
        if unclear:
            yield Problem(where, "invalid_symbol", unclear)
        country, kind, year = [found[field][0][1] if field in found else "" for field in _AIDS]
        column, written = id_column(found["id"], kind)
        number = number_of(column, written, country, kind, self._layout)
        fields: dict[str, Any] = {"id": number.id, "kind": number.kind}
        if len(found.get("date", ())) > 1:
            found["date"].sort(key=lambda each: each[0].role != column.role)
        for field in self._others:
            for each in found.get(field, ()):
                value = self._value(field, *each)
                if field == "citations":
                    fields[field] = list(dict.fromkeys(fields.get(field, []) + value))
                elif value or value == 0:
                    fields[field] = value
                    break
        fields |= self._text(found) | relatives_of(number, written, found)
        # An empty cell says nothing; only a message with an empty list retracts.
        fields |= {"labels": labels, "known": known}
        fields = {field: value for field, value in fields.items() if value or value == 0}
        texts = [fields[field] for field in TEXT_FIELDS if field in fields]
        if not texts and not labels:
            # A design has no abstract, and its title is in another table. Ours lists the erased.
            if not unclear and not self._layout.splits_text and not self._layout.is_verbatim:
                yield Problem(where, "invalid_row", "the row has neither text nor symbols")
            return
        if texts and "lang" not in fields and (lang := self._language(number.id, texts)):
            fields["lang"] = lang
        if not self._layout.is_verbatim and (written := fields.pop("date", "")):
            if date := dates.latest_date(written, year, self._date_orders):
                fields["date"] = date
            else:
                yield _bad_date(where, "date", written, "the row is read without it")
        if written := fields.get("confirmed_at", ""):
            fields["confirmed_at"] = dates.iso_moment(written)
            if not fields["confirmed_at"]:
                # Without its time, an old set could replace a newer one.
                yield _bad_date(where, "confirmed_at", written, "the row's labels are left out")
                fields.pop("labels", None)
                if not texts:
                    return
        yield Record(fields, where, Row(self._header.names, line.cells))

    def _drop_unconfirmed(self, found: Found, where: str) -> Iterator[Problem]:
        """A sheet that patentd gave back also holds labels that nobody has confirmed."""
        for field in self._schemes:
            for _, cell in found.pop(field + STATUS, ()):
                status = cells.text_in(cell).lower()
                left_out = [] if status in _CONFIRMED else found.pop(field, [])
                if left_out and status not in _OFFERED:
                    detail = f"{field}{STATUS} is not confirmed, corrected, suggested or family"
                    yield Problem(where, "invalid_row", f"{detail}, so its labels are left out")

    def _labels(self, found: Found) -> tuple[dict[str, list[str]], dict[str, list[str]], str]:
        """Take out the labels and the known symbols, and name one whose slash has no sure place."""
        labels: dict[str, list[str]] = {}
        known: dict[str, list[str]] = {}
        unclear = ""
        for field, scheme in self._schemes.items():
            main: list[str] = []
            whole: list[str] = []
            further: list[str] = []
            for column, cell in found.pop(field, ()):
                if column.role or not whole:
                    good, bad = self._labels_in(cell, column, scheme)
                    (main if column.role == "main" else further if column.role else whole).extend(
                        good
                    )
                    unclear = unclear or bad
            listed = list(dict.fromkeys(main + whole + further)) if main or further else whole
            if listed:
                (labels if field == scheme else known)[scheme] = listed
        return labels, known, unclear

    def _labels_in(self, cell: object, column: Column, scheme: str) -> tuple[list[str], str]:
        if scheme in self._options.own_schemes:
            return cells.own_labels_in(cell, self._options.own_schemes[scheme]), ""
        places = self._places[column]
        written = cells.symbols_in(cell, scheme)
        spelled = symbols.spell_symbols(scheme, written, places, self._layout.drops_zeros)
        bad = [
            each
            for each in spelled
            if "/" not in each and symbols.lacks_slash(scheme, each, places)
        ]
        if not bad:
            return spelled, ""
        detail = (
            f"{scheme}: {bad[0][:40]!r} has no slash, and its column does not show where it belongs"
        )
        return [each for each in spelled if each not in bad], detail

    def _text(self, found: Found) -> dict[str, str]:
        sections = {section: found[section] for section in TEXT_FIELDS if section in found}
        if self._layout.is_verbatim:
            return {section: str(filled[0][1]) for section, filled in sections.items()}
        return prose.text_fields(sections, self._options.languages)

    def _value(self, field: str, column: Column, cell: object) -> Any:
        if field == "inventors" and self._layout.splits_names and isinstance(cell, str):
            return [cells.text_in(cell).replace(";", ",").removesuffix(" et al.")]
        if field in ("applicants", "inventors"):
            return cells.names_in(cell, column.header)
        if field == "citations":
            return [
                id for id in cells.citations_in(cell) if column.is_named or names_publication(id)
            ]
        if field == "themes":
            return cells.themes_in(cell)
        text = cells.text_in(cell)
        if field == "version" and _VERSION.fullmatch(text):
            return int(text)
        if column.header == _THREE_DATES and len(three := text.split()) == 3:
            return cells.text_in(three[1])
        if field == "date" and not column.is_named and text[:2].isalpha():
            return dates.date_within(text) or text
        # BigQuery's date for none.
        return "" if field == "date" and text == "0" else text

    def _language(self, id: str, texts: list[str]) -> str:
        """Name the language where only the office tells Chinese characters from Japanese ones."""
        if self._id_header == "文献番号" and id.startswith("JP"):
            return "ja"
        if not id.startswith(("CN", "TW")):
            return ""
        text = "".join(each[:500] for each in texts[1:] or texts)
        return "zh" if 5 * len(_HAN.findall(text)) > len(text) and not _KANA.search(text) else ""


def _cell(row: Sequence[object], column: Column, field: str = "") -> object:
    if len(column.positions) == 1:
        return row[at] if (at := column.positions[0]) < len(row) else None
    parts = [row[at] if at < len(row) else None for at in column.positions]
    return symbols.from_parts(*map(cells.text_in, parts)) if field == "ipc" else None


def _slashless(column: Column, scheme: str, sample: Sequence[Sequence[object]]) -> Iterator[str]:
    for row in sample if scheme in ("ipc", "cpc") else ():
        text = cells.text_in(_cell(row, column))
        if len(text) <= _LONGEST_SAMPLED_LIST and _SLASHLESS.search(text):
            yield from cells.symbols_in(text, scheme)


def _bad_date(where: str, field: str, written: str, outcome: str) -> Problem:
    shown = f" {written!r}" if _DATE_LIKE.fullmatch(written) else ""
    detail = f"{field}{shown} {dates.why_unread(written)}, so {outcome}; write YYYY-MM-DD"
    return Problem(where, "invalid_date", detail)
