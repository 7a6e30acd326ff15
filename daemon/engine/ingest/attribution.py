"""Tell which patent a rejected record is about, even where it is too broken to parse."""

import re
from collections.abc import Collection
from contextlib import suppress

import orjson

from daemon.records.ids import identity

_ID_FIELD = re.compile(rb'"id"\s*:\s*("(?:[^"\\]|\\.){0,2000}"|[0-9]{1,18})')


def is_about(patent_ids: Collection[str], given_id: str | None, raw: bytes | None) -> bool:
    """Go by the record's key or id. One that names no id is about each patent that it mentions."""
    identities = set(map(identity, patent_ids))
    if given_id and identity(given_id) in identities:
        return True
    if not raw or not patent_ids:
        return False
    if named := _ids_named(raw):
        return any({identity(each), identity(each.strip())} & identities for each in named)
    spellings = (each.encode() for each in patent_ids)
    return any(
        re.search(rb"(?<![0-9A-Za-z])%b(?![0-9A-Za-z])" % re.escape(each), raw)
        for each in spellings
        if each in raw
    )


def _ids_named(raw: bytes) -> list[str]:
    with suppress(orjson.JSONDecodeError, TypeError, KeyError):
        if isinstance(own := orjson.loads(raw)["id"], str | int):
            return [str(own)]
    named = []
    for match in _ID_FIELD.finditer(raw):
        with suppress(orjson.JSONDecodeError):
            named.append(str(orjson.loads(match[1])))
    return named
