"""Input records on their way into the engine, from Kafka or from files."""

import logging
import re
import secrets
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, NamedTuple

import orjson

from daemon.readers import Problem, Record, Row
from daemon.records import messages
from daemon.records.messages import Parsed
from daemon.runtime.errors import Rejected
from daemon.schemes import OFFICIAL, Scheme

log = logging.getLogger(__name__)

_POSITION = re.compile(r":\d+[^:/]*$")

Item = Record | Problem
Role = Literal["patent", "label", "either"]
Intake = Literal["stream", "backfile", "starter"]


class Origin(NamedTuple):
    """A Kafka record's coordinates; for a file, `topic` holds the file and position."""

    topic: str
    partition: int | None = None
    offset: int | None = None

    def __str__(self) -> str:
        return self.topic if self.offset is None else f"{self.topic}/{self.partition}/{self.offset}"


@dataclass(slots=True)
class Arrival:
    parsed: Parsed
    origin: Origin
    role: Role
    original: bytes | dict[str, Any] | None
    """Kept for a dead letter."""
    id: str | None = None
    features: tuple[str, bytes] | None = None
    """A featurizer's fingerprint and terms."""
    reading: int | None = None
    """Names one reading of one file, if the state is to remember that a file gave this."""
    vector: tuple[str, bytes] | None = None
    """The digest of a featurizer's encoder, and the vector that it made."""
    intake: Intake = "stream"
    ranked: bool = True
    received_at: float | None = None
    """When it came over HTTP."""
    row: Row | None = None
    """The user's own cells, once for each row of a table."""

    def original_bytes(self) -> bytes | None:
        raw = _as_json(self.original) if isinstance(self.original, dict) else self.original
        return raw if raw is not None and len(raw) <= messages.MAX_RECORD_BYTES else None


def from_bytes(
    raw: bytes | None,
    role: Role,
    origin: Origin,
    key: bytes | None = None,
    features: tuple[str, bytes] | None = None,
    schemes: Mapping[str, Scheme] = OFFICIAL,
) -> Arrival:
    keyed_as = key[: messages.MAX_ID_LENGTH].decode(errors="replace") if key else None
    try:
        record = messages.decode(raw)
    except Rejected as rejection:
        return Arrival(Parsed(rejections=(rejection,)), origin, role, raw, keyed_as)
    parsed = _parse(record, role, schemes)
    return Arrival(parsed, origin, role, raw, _id_of(record) or keyed_as, features)


def from_files(
    items: Iterable[Item],
    label_delay: int = 0,
    *,
    schemes: Mapping[str, Scheme] = OFFICIAL,
) -> Iterator[Arrival]:
    """Hold each label back until `label_delay` more patents have passed, or the input ends."""
    held: deque[tuple[int, Arrival]] = deque()
    patents = 0
    for item, reading in _with_readings(items):
        origin = Origin(item.where)
        if isinstance(item, Problem):
            parsed = Parsed(rejections=(Rejected(item.reason, item.detail),))
            yield Arrival(parsed, origin, "either", item.raw, reading=reading)
            continue
        patent, label, rejections = _parse(item.fields, "either", schemes)
        patent_id, row = _id_of(item.fields), item.row
        if patent or rejections:
            patents += patent is not None
            parsed, original = Parsed(patent, None, rejections), item.fields if rejections else None
            yield Arrival(parsed, origin, "either", original, patent_id, reading=reading, row=row)
        if label:
            waiting = Arrival(
                Parsed(label=label), origin, "label", None, patent_id, reading=reading
            )
            waiting.row = None if patent else row
            held.append((patents + label_delay, waiting))
        while held and held[0][0] <= patents:
            yield held.popleft()[1]
    if held and 0 < patents <= label_delay:
        log.warning("--label-delay holds every label until all %d patents are ranked", patents)
    yield from (arrival for _, arrival in held)


def batched(arrivals: Iterable[Arrival], size: int = 1000) -> Iterator[list[Arrival]]:
    """Group arrivals; a batch of long descriptions closes early, to bound its memory."""
    batch: list[Arrival] = []
    characters = 0
    for arrival in arrivals:
        batch.append(arrival)
        if patent := arrival.parsed.patent:
            characters += len(patent.description or "") + len(patent.claims or "")
        if len(batch) >= size or characters > 8_000_000:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _with_readings(items: Iterable[Item]) -> Iterator[tuple[Item, int]]:
    for _, own in groupby(items, _file_of):
        reading = secrets.randbits(62)
        yield from ((item, reading) for item in own)


def _file_of(item: Item) -> str:
    return _POSITION.sub("", item.where)


def _as_json(fields: dict[str, Any]) -> bytes | None:
    try:
        return orjson.dumps(fields, default=str)
    except orjson.JSONEncodeError:
        return None


def _parse(record: dict[str, Any], role: Role, schemes: Mapping[str, Scheme]) -> Parsed:
    if role == "label" or (role == "either" and messages.is_label(record)):
        return messages.parse_label(record, schemes)
    return messages.parse_patent(record, schemes)


def _id_of(record: dict[str, Any]) -> str | None:
    patent_id = record.get("id")
    return patent_id[: messages.MAX_ID_LENGTH] if isinstance(patent_id, str) else None
