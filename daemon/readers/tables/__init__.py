"""Patents from any table: find its header, recognise its columns, and read its rows."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

from daemon.formats.files import Content
from daemon.formats.problems import Problem
from daemon.formats.streams import Meter
from daemon.formats.tables import MAX_ROWS_ABOVE_HEADER, Line, Lines, Sheet
from daemon.readers.documents import Document
from daemon.readers.records import ReadOptions, Record
from daemon.readers.tables.columns import KNOWN, MAX_COLUMNS, RELATIONS
from daemon.readers.tables.header_row import header_place, header_score
from daemon.readers.tables.recognition import questions, recognise
from daemon.readers.tables.rows import RowReader
from daemon.readers.tables.symbol_rows import join_symbol_rows
from daemon.readers.tables.vocabulary import MAX_HEADER_LENGTH
from daemon.readers.versions import Item, Version
from daemon.records.messages import TEXT_FIELDS
from daemon.runtime.errors import Rejected

log = logging.getLogger(__name__)

SAMPLE_ROWS = 200

_SAMPLE_CHARACTERS = 2**22
_SECTIONS = {"id", "kind", "date", *TEXT_FIELDS, *RELATIONS}

T = TypeVar("T")


def read_sheets(content: Content, options: ReadOptions) -> Iterator[Item]:
    """Read a table of text, or each sheet of a workbook that holds patents."""
    refusals = []
    count = 0
    for sheet in content.sheets(partial(header_score, options=options)):
        count += 1
        try:
            for item in _read_sheet(sheet, options, content.meter):
                if isinstance(item, Problem) and item.reason == "unknown_columns":
                    refusals.append(item)
                else:
                    yield item
        except Rejected as rejection:
            if rejection.reason == "expansion_limit":
                raise
            yield Problem(sheet.name, rejection.reason, rejection.detail)
    # Beside a sheet of patents, the others hold notes or charts.
    if len(refusals) == count:
        yield from refusals


def read_body(
    header: Line, sample: Sequence[Line], lines: Lines, options: ReadOptions, meter: Meter
) -> Iterator[Item]:
    """Read `lines`. The `sample` shows what each column holds."""
    where = header.where
    names = [str("" if cell is None else cell)[:MAX_HEADER_LENGTH] for cell in header.cells]
    rows = [line.cells for line in sample]
    survey = recognise(names, rows, options)
    understood = survey.header()
    options.on_header(where, understood)
    if refusal := questions.refusal(survey, where):
        yield refusal
        return
    reader = RowReader(understood, rows, options, meter)
    layout, found = survey.layout, survey.columns.keys()
    for warning in questions.warnings(survey) if options.warns else ():
        log.warning("%r: %s", where, warning)
    if reader.has_own_ids and options.warns:
        message = "%r: these ids are %s's own; export publication numbers to join other sources"
        log.warning(message, where, layout.name)
    items = (
        item for line in lines for item in (reader.read(line) if isinstance(line, Line) else [line])
    )
    is_partial = layout.splits_text and found <= _SECTIONS
    records = labelled = 0
    for item in items if found.isdisjoint(options.schemes) else join_symbol_rows(items):
        if isinstance(item, Record):
            records += 1
            labelled += "labels" in item.fields
        yield _as_version(item) if is_partial and isinstance(item, Record) else item
    is_explained = any(doubt.fields[0] in options.schemes for doubt in survey.doubts)
    is_explained |= any(field.startswith(KNOWN) for field in found)
    if options.warns and options.needs_labels and records and not labelled and not is_explained:
        log.warning("%r: the table gives patents but no label", where)


def look_ahead(items: Iterator[T], count: int) -> tuple[list[T], Iterator[T]]:
    """Return the first items, and the rest. Damage among the first is raised in its place."""
    first: list[T] = []
    size = 0
    try:
        for item in items:
            first.append(item)
            size += _characters(item)
            if len(first) == count or size > _SAMPLE_CHARACTERS:
                break
    except Exception as damage:
        if not first:
            raise
        items = _raising(damage)
    return first, items


def _read_sheet(sheet: Sheet, options: ReadOptions, meter: Meter) -> Iterator[Item]:
    first, rest = look_ahead(sheet.lines, MAX_ROWS_ABOVE_HEADER + 1 + SAMPLE_ROWS)
    lines = [line for line in first if isinstance(line, Line)]
    if not lines:
        yield from chain(first, rest)
        return
    at = header_place([line.cells for line in lines[: MAX_ROWS_ABOVE_HEADER + 1]], options)
    if at is None:
        width = min(max(len(line.cells) for line in lines), MAX_COLUMNS)
        header = Line([f"column {number + 1}" for number in range(width)], lines[0].where)
    else:
        header = lines[at]
        first, lines = first[first.index(header) + 1 :], lines[at + 1 :]
    yield from read_body(header, lines[:SAMPLE_ROWS], chain(first, rest), options, meter)


def _characters(item: object) -> int:
    if isinstance(item, Line):
        return sum(len(cell) for cell in item.cells if isinstance(cell, str))
    values = item.fields.values() if isinstance(item, Record) else ()
    return sum(len(each) if isinstance(each, str) else len(str(each)) for each in values)


def _raising(error: Exception) -> Iterator[T]:
    yield from ()
    raise error


def _as_version(record: Record) -> Version:
    """Let a part of a patent's text wait for the other parts, as an office's versions do."""
    fields = record.fields
    parts = (fields.get(name, "") for name in ("date", "lang", "kind", "family", "application"))
    document = Document(fields["id"], *parts)
    for section in TEXT_FIELDS:
        document.add_text(section, fields.get(section, ""))
    return Version(document, record.where)
