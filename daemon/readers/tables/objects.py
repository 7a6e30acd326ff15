"""Objects as the rows of a table: each path to a value is a header."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from daemon.formats.problems import Problem
from daemon.formats.streams import Meter
from daemon.formats.tables import Line, Lines
from daemon.readers.records import ReadOptions, Record
from daemon.readers.tables import SAMPLE_ROWS, look_ahead, read_body
from daemon.readers.tables.columns import MAX_COLUMNS
from daemon.readers.tables.vocabulary import concepts_in
from daemon.readers.versions import Item

MAX_DEPTH = 10

_TEXT_KEYS = ("text", "value", "content", "#text", "$")
_LANGUAGE_KEYS = ("language", "lang", "@lang")


def read_objects(
    objects: Iterable[Record | Problem], options: ReadOptions, meter: Meter
) -> Iterator[Item]:
    """The columns are recognised anew whenever a later object brings a key that may matter."""
    rest: Iterator[Record | Problem] = (
        Record(flattened(each.fields), each.where) if isinstance(each, Record) else each
        for each in objects
    )
    headers: dict[str, None] = {}
    earliest: list[Record] = []
    waiting: list[Record | Problem] = []
    while True:
        first, rest = look_ahead(rest, SAMPLE_ROWS)
        first, waiting = waiting + first, []
        sample = [each for each in first if isinstance(each, Record)]
        if not sample:
            yield from first
            if first:
                continue
            return
        for key in (key for each in sample for key in each.fields):
            if len(headers) < MAX_COLUMNS:
                headers[key] = None
        # The first objects go on showing what the columns hold, so that those keep their fields.
        shown = [_line(each, headers) for each in earliest + sample]
        earliest = earliest or sample
        lines = _lines(chain(first, rest), headers, waiting)
        yield from read_body(Line(list(headers), sample[0].where), shown, lines, options, meter)
        if not waiting:
            return


def flattened(value: dict[str, Any]) -> dict[str, Any]:
    """Return each path with its value, or with the list of its values.

    >>> flattened({"title": [{"text": "Pot", "lang": "en"}], "ipc": [{"code": "A47J"}]})
    {'title': ['[EN] Pot'], 'ipc.code': ['A47J']}
    """
    flat: dict[str, Any] = {}
    for key, each in value.items():
        if isinstance(each, dict) or (isinstance(each, list) and {dict, list} & {*map(type, each)}):
            _add(flat, key, each, is_listed=False, depth=1)
        else:
            flat[key] = each
    return flat


def _add(flat: dict[str, Any], path: str, value: Any, is_listed: bool, depth: int) -> None:
    if isinstance(value, (dict, list)) and depth > MAX_DEPTH:
        return
    if isinstance(value, list):
        # BigQuery marks the main symbol.
        for item in sorted(
            value, key=lambda item: not (isinstance(item, dict) and item.get("first") is True)
        ):
            _add(flat, path, item, True, depth + 1)
    elif isinstance(value, dict) and (text := _in_a_language(value) or _whole_name(value)):
        _add(flat, path, text, is_listed, depth)
    elif isinstance(value, dict):
        for key, each in value.items():
            _add(flat, f"{path}.{key}", each, is_listed, depth + 1)
    elif not is_listed:
        flat[path] = value
    elif isinstance(listed := flat.setdefault(path, []), list):
        listed.append(value)


def _in_a_language(value: dict[str, Any]) -> str:
    text = next((value[key] for key in _TEXT_KEYS if key in value), None)
    lang = next((value[key] for key in _LANGUAGE_KEYS if key in value), None)
    if not text or not isinstance(text, str) or not isinstance(lang, str):
        return ""
    return f"[{lang.upper()}] {text}" if len(lang) == 2 else text


def _whole_name(value: dict[str, Any]) -> str:
    names = {key.lower(): each for key, each in value.items() if "name" in key.lower() and each}
    pairs = ((first, first.replace("first", "last")) for first in names if "first" in first)
    return next((f"{names[first]} {names[last]}" for first, last in pairs if last in names), "")


def _lines(
    objects: Iterator[Record | Problem], headers: dict[str, None], waiting: list[Record | Problem]
) -> Lines:
    """End before an object with a new key of interest, and leave that object `waiting`."""
    for each in objects:
        if isinstance(each, Problem):
            yield each
        elif len(headers) < MAX_COLUMNS and any(
            map(concepts_in, each.fields.keys() - headers.keys())
        ):
            waiting.append(each)
            return
        else:
            yield _line(each, headers)


def _line(record: Record, headers: Iterable[str]) -> Line:
    return Line(list(map(record.fields.get, headers)), record.where)
