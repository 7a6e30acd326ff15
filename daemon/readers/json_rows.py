"""Tell our own messages from other JSON, and find the records in a wrapper."""

from collections.abc import Iterator
from typing import Any

from daemon.readers.tables.vocabulary import concepts_in
from daemon.records.ids import names_publication
from daemon.records.messages import TEXT_FIELDS, Label, Patent
from daemon.schemes import OFFICIAL

_MESSAGE_KEYS = {*Patent.model_fields, *Label.model_fields}
_CONTENT = {*TEXT_FIELDS, *OFFICIAL}
_OF_OTHERS = {"cited", "citing", "priority", "applicant", "owner", "inventor", *OFFICIAL}
_DEEPEST_WRAPPER = 5


def is_message(fields: dict[str, Any]) -> bool:
    """A faulty one counts too, if it has nothing that a message lacks."""
    if isinstance(fields.get("id"), str):
        if isinstance(fields.get("labels"), dict):
            return True
        if any(isinstance(fields.get(section), str) for section in TEXT_FIELDS):
            others = fields.keys() - _MESSAGE_KEYS
            return "known" in fields or not any(concepts_in(e) & OFFICIAL.keys() for e in others)
    has_nested_text = any(isinstance(fields.get(section), (list, dict)) for section in TEXT_FIELDS)
    return fields.keys() <= _MESSAGE_KEYS and not has_nested_text


def is_exported_without_content(fields: dict[str, Any]) -> bool:
    """`export` also lists a patent whose text is gone."""
    return "arrived_at" in fields and not any(map(fields.get, (*TEXT_FIELDS, "labels")))


def wrapped_records(fields: dict[str, Any]) -> list[Any] | None:
    """Return the records in an object such as an API's answer, or None if it is a record itself."""
    if rows := _data_frame(fields):
        return rows
    if _has_content(fields):
        return None
    if fields and all(map(_is_record, fields.values())):
        if all(key.isdigit() for key in fields):
            return [*fields.values()]
        if all(map(names_publication, fields)):
            return [{"publication": key} | each for key, each in fields.items()]
    if not (lists := [*_lists_of_records(fields, 1)]):
        return None
    # Hits may come in groups, and beside lists of something else.
    keys = max(lists, key=len)[0].keys()
    return [each for own in lists if 2 * len(keys & own[0].keys()) > len(keys) for each in own]


def _data_frame(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the rows of a table that was saved by columns, or split into header and data."""
    names, data = fields.get("columns"), fields.get("data")
    if isinstance(names, list) and isinstance(data, list):
        is_split = all(isinstance(row, list) for row in data)
        return [dict(zip(map(str, names), row, strict=False)) for row in data] if is_split else []
    columns = []
    for each in fields.values():
        if isinstance(each, dict) and all(key.isdigit() for key in each):
            columns.append([*each.values()])
        elif isinstance(each, list) and len(each) > 1 and not isinstance(each[0], dict):
            columns.append(each)
        else:
            return []
    if len(columns) < 2 or len({*map(len, columns)}) > 1:
        return []
    return [dict(zip(fields, row, strict=True)) for row in zip(*columns, strict=True)]


def _lists_of_records(wrapper: dict[str, Any], depth: int) -> Iterator[list[Any]]:
    for key, value in wrapper.items():
        if concepts_in(key) & (_OF_OTHERS | _CONTENT):
            continue
        if isinstance(value, dict) and depth < _DEEPEST_WRAPPER:
            yield from _lists_of_records(value, depth + 1)
        elif isinstance(value, list) and value and _is_record(value[0]):
            yield value


def _is_record(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return ("id" in value and is_message(value)) or _has_content(value, nested=True)


def _has_content(fields: dict[str, Any], nested: bool = False) -> bool:
    """Whether a key names text or symbols. A record may keep them one level down."""
    if any(value and concepts_in(key) & _CONTENT for key, value in fields.items()):
        return True
    return nested and any(isinstance(each, dict) and _has_content(each) for each in fields.values())
