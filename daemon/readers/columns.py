"""Which column of a table holds which field."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from daemon.readers.layouts import HEADERS, LAYOUTS, Layout
from daemon.readers.records import ReadOptions
from daemon.records.messages import TEXT_FIELDS
from daemon.runtime.errors import Rejected

FIELDS = tuple(HEADERS)
MAX_HEADER_LENGTH = 200

# They only help to read the id and the date, so a table is not refused for having two.
_AIDS = ("country", "year")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Column(NamedTuple):
    positions: tuple[int, ...]
    header: str
    """As `header_key` gives it."""


class Header(NamedTuple):
    """A header row, understood."""

    names: list[str]
    layout: Layout
    columns: dict[str, Column]

    def field_at(self, position: int) -> str | None:
        found = (field for field, column in self.columns.items() if position in column.positions)
        return next(found, None)


def header_key(header: object) -> str:
    """Return a header without its case, width, spacing and punctuation."""
    text = _folded(header)
    return _NOT_ALPHANUMERIC.sub("", text) or text.strip()


def header_words(header: object) -> str:
    return _NOT_ALPHANUMERIC.sub(" ", _folded(header))


def find_header(row: Sequence[object], options: ReadOptions) -> Header | None:
    """Return `row` as a header if it is one: it names an id, and text or labels."""
    header = understand(row, options)
    found = header.columns.keys()
    content = {*TEXT_FIELDS, *options.schemes}
    if "id" not in found or not found & content or not found >= options.columns.keys():
        return None
    for field, column in header.columns.items():
        if len(column.positions) > len(column.header.split("+")):
            first, second = (position + 1 for position in column.positions[:2])
            detail = f"columns {first} and {second} both hold {field}; rename one"
            raise Rejected("ambiguous_header", detail)
    return header


def understand(row: Sequence[object], options: ReadOptions) -> Header:
    """Return whatever fields `row` names, however few."""
    places: dict[str, list[int]] = {}
    for position, cell in enumerate(row):
        places.setdefault(header_key(cell), []).append(position)
    layout = next(each for each in LAYOUTS if _fits(each, places))
    named = {field: header_key(header) for field, header in options.columns.items()}
    # A scheme of the user's own takes its column, even if a site has that header too.
    own = [name for name in options.own_schemes if name not in named]
    free = places.keys() - named.values() - set(map(header_key, own))
    asked = {*named, *own}
    columns = {}
    for field in dict.fromkeys((*FIELDS, *options.own_schemes)):
        if field in named:
            positions = places.get(named[field], [])
            exact = [at for at in positions if row[at] == options.columns[field]]
            choices = [Column(tuple(exact or positions), named[field])]
        elif field in own:
            choices = list(_columns(f"{field}|labels.{field}", places.keys(), places))
        else:
            choices = list(_columns(_headers(field, layout), free, places))
        column = next((choice for choice in choices if choice.positions), None)
        if column and (field not in _AIDS or field in asked or len(column.positions) == 1):
            columns[field] = column
    if "country" not in asked and not _holds_numbers(columns, "id" in named):
        columns.pop("country", None)
    if "date" not in columns and "year" not in asked:
        columns.pop("year", None)
    return Header([str(cell or "")[:MAX_HEADER_LENGTH] for cell in row], layout, columns)


def _holds_numbers(columns: dict[str, Column], is_named: bool) -> bool:
    """Beside a firm's own references, a country is no part of the id."""
    return "id" in columns and ("kind" in columns or not (is_named or columns["id"].header == "id"))


def _headers(field: str, layout: Layout) -> str:
    known = (HEADERS[field], layout.headers.get(field, ""))
    # Beside a publication number, a column called "id" only numbers the rows.
    if field == "id":
        return "|".join((known[0], field, known[1]))
    return "|".join((field, *known))


def _columns(headers: str, free: Iterable[str], places: dict[str, list[int]]) -> Iterator[Column]:
    for keys in _choices(headers):
        if all(key in free for key in keys):
            yield Column(tuple(at for key in keys for at in places[key]), "+".join(keys))


def _fits(layout: Layout, places: dict[str, list[int]]) -> bool:
    return all(any(key in places for (key,) in _choices(mark)) for mark in layout.marks)


@cache
def _choices(headers: str) -> list[tuple[str, ...]]:
    return [tuple(map(header_key, each.split("+"))) for each in headers.split("|") if each]


def _folded(header: object) -> str:
    return unicodedata.normalize("NFKC", str(header or "")[:MAX_HEADER_LENGTH]).casefold()
