"""Input records on their way into the engine, from Kafka or from files."""

import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, NamedTuple

import orjson
import xxhash

from daemon.readers import Problem, Record
from daemon.records import messages
from daemon.records.messages import Parsed
from daemon.runtime.errors import Rejected
from daemon.schemes import OFFICIAL, Scheme

log = logging.getLogger(__name__)

_POSITION = re.compile(r":\d+[^:/]*$")

Item = Record | Problem
Role = Literal["patent", "label", "either"]


class Origin(NamedTuple):
    """A Kafka record's coordinates; for a file, `topic` holds the file and position."""

    topic: str
    partition: int | None = None
    offset: int | None = None

    def __str__(self) -> str:
        return self.topic if self.offset is None else f"{self.topic}/{self.partition}/{self.offset}"


class Place(NamedTuple):
    """Which record this is, counting from 1, of the file whose records have this digest."""

    digest: str
    number: int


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
    place: Place | None = None
    vector: tuple[str, bytes] | None = None
    """The digest of a featurizer's encoder, and the vector that it made."""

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
    first_reading: Iterable[Item] | None = None,
    schemes: Mapping[str, Scheme] = OFFICIAL,
) -> Iterator[Arrival]:
    """Hold each label back until `label_delay` more patents have passed, or the input ends.

    With a `first_reading` of the same input, each arrival knows its `Place`.
    """
    held: deque[tuple[int, Arrival]] = deque()
    patents = 0
    placed: Iterable[tuple[Item, Place | None]] = ((item, None) for item in items)
    if first_reading is not None:
        own = {name.lower() for name, scheme in schemes.items() if scheme.is_own}
        placed = _placed(items, first_reading, own)
    for item, place in placed:
        origin = Origin(item.where)
        if isinstance(item, Problem):
            parsed = Parsed(rejections=(Rejected(item.reason, item.detail),))
            yield Arrival(parsed, origin, "either", item.raw, place=place)
            continue
        patent, label, rejections = _parse(item.fields, "either", schemes)
        patent_id = _id_of(item.fields)
        if patent or rejections:
            patents += patent is not None
            parsed, original = Parsed(patent, None, rejections), item.fields if rejections else None
            yield Arrival(parsed, origin, "either", original, patent_id, place=place)
        if label:
            waiting = Arrival(Parsed(label=label), origin, "label", None, patent_id, place=place)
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


def _placed(
    items: Iterable[Item], first_reading: Iterable[Item], own_schemes: set[str]
) -> Iterator[tuple[Item, Place | None]]:
    """The digest is of the records, so a file's name, encoding and compression do not count."""
    files_ahead = groupby(first_reading, _file_of)
    for name, own in groupby(items, _file_of):
        name_ahead, ahead = next(files_ahead, (None, iter(())))
        content, count = xxhash.xxh3_128(), 0
        for item in ahead:
            raw = _as_json(item.fields) if isinstance(item, Record) else item.raw
            content.update(raw or item.where.encode())
            # Labels of a scheme that the settings did not name last time have yet to be taken.
            labels = item.fields.get("labels") if isinstance(item, Record) else None
            if own_schemes and isinstance(labels, dict):
                content.update(" ".join(n for n in labels if n.lower() in own_schemes).encode())
            count += 1
        digest = content.hexdigest()
        for number, item in enumerate(own, 1):
            # The input may have changed between the two readings.
            yield item, Place(digest, number) if name == name_ahead and number <= count else None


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
