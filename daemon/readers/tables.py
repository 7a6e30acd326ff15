"""Find the header of any table, read the rows under it, and say what was left unread."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from daemon.readers import advice
from daemon.readers.columns import Header, find_header
from daemon.readers.documents import Document
from daemon.readers.records import Problem, ReadOptions, Record
from daemon.readers.rows import Row, RowReader
from daemon.readers.streams import Meter
from daemon.readers.symbol_rows import join_symbol_rows, without_kind
from daemon.readers.versions import Item, Version
from daemon.records.messages import TEXT_FIELDS
from daemon.runtime.errors import Rejected

log = logging.getLogger(__name__)

MAX_ROWS_ABOVE_HEADER = 30
SAMPLE_ROWS = 200

_SAMPLE_SIZE = 2**20
_SECTIONS = {"id", "kind", "date", *TEXT_FIELDS}


def read_table(rows: Iterator[Row | Problem], options: ReadOptions, meter: Meter) -> Iterator[Item]:
    """Find the header among the first rows, and read the rows under it."""
    rows = _counted(rows, meter)
    above = []
    for row in islice(rows, MAX_ROWS_ABOVE_HEADER + 1):
        if isinstance(row, Problem):
            continue
        if header := find_header(row.cells, options):
            options.on_header(row.where, header)
            yield from _read_body(rows, header, row.where, options, meter)
            return
        above.append(advice.shortened(row.cells))
    raise advice.no_header(above, options)


def read_sheets(
    sheets: Iterable[tuple[str, Iterator[Row]]], options: ReadOptions, meter: Meter
) -> Iterator[Item]:
    """Read each sheet of a workbook, given with its place, that has a known header."""
    refusals = []
    count = 0
    for place, rows in sheets:
        count += 1
        try:
            yield from read_table(rows, options, meter)
        except Rejected as rejection:
            if rejection.reason == "expansion_limit":
                raise
            problem = Problem(place, rejection.reason, rejection.detail)
            if rejection.reason == "unknown_columns":
                refusals.append(problem)
            else:
                yield problem
    # Beside a sheet of patents, the others hold notes or charts.
    if len(refusals) == count:
        yield from refusals


def _read_body(
    rows: Iterator[Row | Problem], header: Header, where: str, options: ReadOptions, meter: Meter
) -> Iterator[Item]:
    sample, rows = _look_ahead(rows)
    reader = RowReader(header, sample, options, meter)
    unread = dict(advice.overlooked(header, [row.cells for row in sample], options))
    for name, field in unread.items() if options.warns else ():
        message = "%r: the column %r is not read; if it holds %s, add %s"
        log.warning(message, where, name, field, advice.flag(field, name))
    if reader.has_own_ids and options.warns:
        message = "%r: these ids are %s's own; export publication numbers to join other sources"
        log.warning(message, where, header.layout.name)
    items = (item for row in rows for item in (reader.read(row) if isinstance(row, Row) else [row]))
    has_labels = header.columns.keys() & set(options.schemes)
    is_partial = header.layout.splits_text and header.columns.keys() <= _SECTIONS
    records = labelled = 0
    for item in join_symbol_rows(items) if has_labels else map(without_kind, items):
        if isinstance(item, Record):
            records += 1
            labelled += "labels" in item.fields
        yield _as_version(item) if is_partial and isinstance(item, Record) else item
    is_unlabelled = options.warns and options.needs_labels and records and not labelled
    if is_unlabelled and set(unread.values()).isdisjoint(options.schemes):
        log.warning("%r: the table gives patents but no label", where)


def _counted(rows: Iterator[Row | Problem], meter: Meter) -> Iterator[Row | Problem]:
    for row in rows:
        meter.count(records=1, parts=len(row.cells) if isinstance(row, Row) else 0)
        yield row


def _look_ahead(rows: Iterator[Row | Problem]) -> tuple[list[Row], Iterator[Row | Problem]]:
    """Return the first rows, and all rows. Damage among the first is raised in its place."""
    first: list[Row | Problem] = []
    size = 0
    try:
        for row in rows:
            first.append(row)
            size += len(str(row))
            if len(first) == SAMPLE_ROWS or size > _SAMPLE_SIZE:
                break
    except Exception as damage:
        rows = _raising(damage)
    return [row for row in first if isinstance(row, Row)], chain(first, rows)


def _raising(error: Exception) -> Iterator[Row]:
    yield from ()
    raise error


def _as_version(record: Record) -> Version:
    """Let a part of a patent's text wait for the other parts, as an office's versions do."""
    fields = record.fields
    document = Document(fields["id"], fields.get("date", ""), fields.get("lang", ""))
    for section in TEXT_FIELDS:
        document.add_text(section, fields.get(section, ""))
    return Version(document, record.where)
