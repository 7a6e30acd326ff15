"""Tell our own messages from other JSON, and find the records in a wrapper."""

from collections.abc import Iterator
from typing import Any

from daemon.readers.tables.vocabulary import concepts_in
from daemon.records.messages import TEXT_FIELDS, Label, Patent
from daemon.schemes import OFFICIAL

_MESSAGE_KEYS = {*Patent.model_fields, *Label.model_fields}
_CONTENT = {*TEXT_FIELDS, *OFFICIAL}
_OF_OTHERS = {"cited", "citing", "priority", "applicant", "owner", "inventor", *OFFICIAL}
_DEEPEST_WRAPPER = 5


def is_message(fields: dict[str, Any]) -> bool:
    """A faulty one counts too, if it has nothing that a message lacks."""
    if isinstance(fields.get("id"), str) and (
        isinstance(fields.get("labels"), dict)
        or any(isinstance(fields.get(section), str) for section in TEXT_FIELDS)
    ):
        return True
    has_nested_text = any(isinstance(fields.get(section), (list, dict)) for section in TEXT_FIELDS)
    return fields.keys() <= _MESSAGE_KEYS and not has_nested_text


def is_exported_without_content(fields: dict[str, Any]) -> bool:
    """`export` also lists a patent whose text is gone."""
    return "arrived_at" in fields and not any(map(fields.get, (*TEXT_FIELDS, "labels")))


def wrapped_records(fields: dict[str, Any]) -> list[Any] | None:
    """Return the records in an object such as an API's answer, or None if it is a record itself."""
    if _has_content(fields):
        return None
    return max(_lists_of_records(fields, 1), key=len, default=None)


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
