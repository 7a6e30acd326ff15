"""A patent's copy on the featurized topic: how a featurizer writes it and a learner reads it."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import orjson
from pydantic import TypeAdapter

from daemon.arrivals import Arrival
from daemon.errors import Rejected
from daemon.kafka.merge import Fetched, Refusal
from daemon.kafka.sizes import Outbound
from daemon.messages import MAX_ID_LENGTH, MAX_RECORD_BYTES

_FEATURES = "patentd-features"
_TERMS = "patentd-terms"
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
    for value, more in _forms(record.value, arrival.features):
        copy = Outbound(topic, key, value, headers + more, partition)
        if copy.size <= limit:
            return copy
    note = orjson.dumps(_refusal(arrival, topic, limit)._asdict())
    return Outbound(topic, place, note, [stamp, (_FORM, _REFUSED)], partition)


def unpacked(copy: Fetched, headers: Mapping[str, bytes | None]) -> Fetched:
    """Undo `packed`. A header that is missing or makes no sense is ignored."""
    stamp, value, features, refusal = copy.timestamp, copy.value, None, None
    with suppress(ValueError):
        stamp = int(headers.get(_TIMESTAMP) or stamp)
    if (fingerprint := headers.get(_FEATURES)) and (terms := headers.get(_TERMS)) is not None:
        features = fingerprint.decode(errors="replace"), terms
    with suppress(ValueError, zlib.error):
        if value and headers.get(_FORM) == _COMPRESSED:
            value = zlib.decompressobj().decompress(value, MAX_RECORD_BYTES + 1)
        elif value and headers.get(_FORM) == _REFUSED:
            refusal = _REFUSAL.validate_json(value)
    key = headers.get(_KEY, copy.key)
    return copy._replace(timestamp=stamp, key=key, value=value, features=features, refusal=refusal)


def _forms(
    value: bytes | None, features: tuple[str, bytes] | None
) -> Iterator[tuple[bytes | None, list[tuple[str, bytes]]]]:
    """Learners make missing terms themselves. The original may have arrived compressed."""
    if value and len(value) > MAX_RECORD_BYTES:
        return
    if features:
        yield value, [(_FEATURES, features[0].encode()), (_TERMS, features[1])]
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
