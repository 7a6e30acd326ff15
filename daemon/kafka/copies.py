"""A patent's copy on the featurized topic: how a featurizer writes it and a learner reads it."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import orjson
from pydantic import TypeAdapter

from daemon.arrivals import Arrival
from daemon.kafka.merge import Fetched, Refusal
from daemon.kafka.sizes import Outbound
from daemon.records.messages import MAX_ID_LENGTH, MAX_RECORD_BYTES
from daemon.runtime.errors import Rejected

# Each pair names what made a thing, and the thing.
_TERMS = "patentd-features", "patentd-terms"
_VECTOR = "patentd-encoder", "patentd-vector"
# Retention goes by a record's own timestamp, so the copy gets a new one.
_TIMESTAMP = "patentd-timestamp"
# Only when the copy has a key of its own: the start of the original's.
_KEY = "patentd-key"
# Only when the value is not the original's.
_FORM = "patentd-form"
_COMPRESSED, _REFUSED = b"zlib", b"refused"
_LONGEST_KEY = 4 * MAX_ID_LENGTH
_REFUSAL = TypeAdapter(Refusal)


def packed(record: Any, arrival: Arrival, to: tuple[str, int], limit: int) -> Outbound:
    """Return the fullest copy that takes at most `limit` bytes in the partition `to`."""
    topic, partition = to
    stamp = (_TIMESTAMP, str(record.timestamp).encode())
    # A compacted topic refuses a record with no key, keeps one of those that share a key, and
    # takes one with no value as an order to delete.
    place = str(arrival.origin).encode()
    key, headers = record.key, [stamp]
    if not key or len(key) > _LONGEST_KEY or record.value is None:
        key, headers = place, [stamp, (_KEY, (key or b"")[:MAX_ID_LENGTH])]
    for value, more in _forms(record.value, arrival):
        copy = Outbound(topic, key, value, headers + more, partition)
        if copy.size <= limit:
            return copy
    note = orjson.dumps(_refusal(arrival, topic, limit)._asdict())
    return Outbound(topic, place, note, [stamp, (_FORM, _REFUSED)], partition)


def unpacked(copy: Fetched, headers: Mapping[str, bytes | None]) -> Fetched:
    """Undo `packed`. A header that is missing or makes no sense is ignored."""
    stamp, value, refusal = copy.timestamp, copy.value, None
    with suppress(ValueError):
        stamp = int(headers.get(_TIMESTAMP) or stamp)
    with suppress(ValueError, zlib.error):
        if value and headers.get(_FORM) == _COMPRESSED:
            value = zlib.decompressobj().decompress(value, MAX_RECORD_BYTES + 1)
        elif value and headers.get(_FORM) == _REFUSED:
            refusal = _REFUSAL.validate_json(value)
    key = headers.get(_KEY, copy.key)
    copy = copy._replace(features=_read(_TERMS, headers), vector=_read(_VECTOR, headers))
    return copy._replace(timestamp=stamp, key=key, value=value, refusal=refusal)


def _read(pair: tuple[str, str], headers: Mapping[str, bytes | None]) -> tuple[str, bytes] | None:
    maker, made = map(headers.get, pair)
    return (maker.decode(errors="replace"), made) if maker and made is not None else None


def _written(pair: tuple[str, str], found: tuple[str, bytes] | None) -> list[tuple[str, bytes]]:
    return [(pair[0], found[0].encode()), (pair[1], found[1])] if found else []


def _forms(
    value: bytes | None, arrival: Arrival
) -> Iterator[tuple[bytes | None, list[tuple[str, bytes]]]]:
    """Learners make what is missing themselves. The original may have arrived compressed."""
    if value and len(value) > MAX_RECORD_BYTES:
        return
    if arrival.features:
        yield value, _written(_TERMS, arrival.features) + _written(_VECTOR, arrival.vector)
    yield value, []
    if value:
        yield zlib.compress(value), [(_FORM, _COMPRESSED)]


def _refusal(arrival: Arrival, topic: str, limit: int) -> Refusal:
    """It holds no text, since only a learner knows whether the patent was erased."""
    rejection = Rejected("too_large", f"{topic} takes at most {limit:,} bytes")
    if arrival.parsed.patent is None:
        rejection = arrival.parsed.rejections[0]
    detail = f"{rejection.detail}; the record is at {arrival.origin}"
    return Refusal(arrival.id, rejection.reason, detail)
