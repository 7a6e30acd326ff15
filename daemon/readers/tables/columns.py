"""The columns that a flag or a standard header names."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from daemon.readers.headers import Column, Layout
from daemon.readers.records import ReadOptions
from daemon.readers.tables.layouts import HEADERS, LAYOUTS
from daemon.readers.tables.vocabulary import header_key
from daemon.records.messages import TEXT_FIELDS
from daemon.runtime.errors import Rejected

MAX_COLUMNS = 500
"""Those beyond are read only under a flag or a standard header."""
RELATIONS = ("family", "application", "related")
KNOWN = "known_"
STATUS = "_status"

# They only help to read the id and the date, so a table is not refused for having two.
_AIDS = ("country", "year")

Places = dict[str, list[int]]
"""Where each header stands, by its key."""


def fields(options: ReadOptions) -> tuple[str, ...]:
    """Return all that a column may be read as."""
    known = (KNOWN + scheme for scheme in options.schemes)
    return tuple(dict.fromkeys((*HEADERS, *RELATIONS, *options.own_schemes, *known)))


def named_columns(row: Sequence[object], options: ReadOptions) -> tuple[Layout, dict[str, Column]]:
    places: Places = {}
    for position, cell in enumerate(row):
        places.setdefault(header_key(cell), []).append(position)
    layout = next(each for each in LAYOUTS if _fits(each, places))
    named = {field: header_key(header) for field, header in options.columns.items()}
    # A scheme of the user's own takes its column, even if a site has that header too.
    own = [name for name in options.own_schemes if name not in named]
    free = places.keys() - named.values() - set(map(header_key, own))
    columns = {}
    for field in fields(options):
        if field in named:
            positions = places.get(named[field], []) if named[field] else []
            exact = [at for at in positions if row[at] == options.columns[field]]
            choices = [Column(tuple(exact or positions), named[field])]
        elif field in own:
            choices = list(_columns(f"{field}|labels.{field}", places.keys(), places))
        else:
            choices = list(_columns(_headers(field, layout), free, places))
        column = next((choice for choice in choices if choice.positions), None)
        if column and (field not in _AIDS or field in (*named, *own) or len(column.positions) == 1):
            columns[field] = column
    for scheme in options.schemes:
        _add_status(scheme, columns, places)
    return layout, columns


def is_enough(found: Collection[str], options: ReadOptions) -> bool:
    """Whether these fields make a table: an id, text or labels, and all that the flags name."""
    asked = (field for field, header in options.columns.items() if header)
    has_content = any(field in found for field in (*TEXT_FIELDS, *options.schemes))
    return "id" in found and has_content and all(field in found for field in asked)


def refuse_doubles(columns: dict[str, Column]) -> None:
    for field, column in columns.items():
        if len(column.positions) > len(column.header.split("+")):
            first, second = (position + 1 for position in column.positions[:2])
            detail = f"columns {first} and {second} both hold {field}; rename one"
            raise Rejected("ambiguous_header", detail)


def _add_status(scheme: str, columns: dict[str, Column], places: Places) -> None:
    """`export --original` adds NAME, NAME_status and NAME_probability to the user's columns."""
    key = header_key(scheme)
    statuses = places.get(f"{key}status", ()) if f"{key}probability" in places else ()
    for at in places.get(key, ()):
        if at + 1 in statuses and scheme in columns and columns[scheme].header == key:
            columns[scheme] = Column((at,), key)
            columns[scheme + STATUS] = Column((at + 1,), f"{key}status")


def _headers(field: str, layout: Layout) -> str:
    # "Family" or "Application" may as well hold a word, which would join all that share it.
    if field in RELATIONS:
        return ""
    known = (HEADERS.get(field, ""), layout.headers.get(field, ""))
    # Beside a publication number, a column called "id" only numbers the rows.
    if field == "id":
        return "|".join((known[0], field, known[1]))
    return "|".join((field, *known))


def _columns(headers: str, free: Collection[str], places: Places) -> Iterator[Column]:
    for keys in _choices(headers):
        if all(key in free for key in keys):
            yield Column(tuple(at for key in keys for at in places[key]), "+".join(keys))


def _fits(layout: Layout, places: Places) -> bool:
    return all(any(key in places for (key,) in _choices(mark)) for mark in layout.marks)


@cache
def _choices(headers: str) -> list[tuple[str, ...]]:
    return [tuple(map(header_key, each.split("+"))) for each in headers.split("|") if each]
