"""Input records on their way into the engine, from Kafka or from files."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from daemon import messages
from daemon.errors import Rejected
from daemon.messages import Parsed
from daemon.readers import Problem, Record

log = logging.getLogger(__name__)

Role = Literal["patent", "label", "either"]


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


def from_bytes(
    raw: bytes | None,
    role: Role,
    origin: Origin,
    key: bytes | None = None,
    features: tuple[str, bytes] | None = None,
) -> Arrival:
    try:
        record = messages.decode(raw)
    except Rejected as rejection:
        patent_id = key[: messages.MAX_ID_LENGTH].decode(errors="replace") if key else None
        return Arrival(Parsed(rejections=(rejection,)), origin, role, raw, patent_id)
    return Arrival(_parse(record, role), origin, role, raw, _id_of(record), features)


def from_files(items: Iterable[Record | Problem], label_delay: int = 0) -> Iterator[Arrival]:
    """Hold each label back until `label_delay` more patents have passed, or the input ends."""
    held: deque[tuple[int, Arrival]] = deque()
    patents = 0
    for item in items:
        origin = Origin(item.where)
        if isinstance(item, Problem):
            rejection = Rejected(item.reason, item.detail)
            yield Arrival(Parsed(rejections=(rejection,)), origin, "either", item.raw)
            continue
        patent, label, rejections = _parse(item.fields, "either")
        patent_id = _id_of(item.fields)
        if patent or rejections:
            patents += patent is not None
            original = item.fields if rejections else None
            yield Arrival(Parsed(patent, None, rejections), origin, "either", original, patent_id)
        if label:
            waiting = Arrival(Parsed(label=label), origin, "label", None, patent_id)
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


def _parse(record: dict[str, Any], role: Role) -> Parsed:
    if role == "label" or (role == "either" and messages.is_label(record)):
        return messages.parse_label(record)
    return messages.parse_patent(record)


def _id_of(record: dict[str, Any]) -> str | None:
    patent_id = record.get("id")
    return patent_id[: messages.MAX_ID_LENGTH] if isinstance(patent_id, str) else None
