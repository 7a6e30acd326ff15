"""With the mark gone, the output topics themselves say how much of the outbox reached them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import orjson
from kafka.admin import OffsetSpec

from daemon.config.kafka import Kafka
from daemon.kafka import clients
from daemon.kafka.topics import describe, partitions_of
from daemon.store.folder import Store

# These tell messages apart, and neither an erasure nor a topic's size limit changes them.
_IDENTIFYING = "id", "seq", "shard", "reason", "topic", "partition", "offset"
_CLOCK_SKEW_SECONDS = 3600


class InDoubt(NamedTuple):
    """The outbox. A kill may have left messages in it that were already published."""

    published: int
    """The `seq` up to which there is no doubt."""
    since: float
    messages: list[tuple[int, str, bytes]]
    """The `seq`, the topic and the identifying fields of each."""


def in_doubt(store: Store, settings: Kafka) -> InDoubt:
    messages: list[tuple[int, str, bytes]] = []
    while batch := store.outbox.after(messages[-1][0] if messages else 0):
        messages += [
            (each.seq, getattr(settings.topics, each.topic), _identifying(each.value))
            for each in batch
        ]
    if not messages:
        return InDoubt(store.journal.head(), 0, [])
    first = messages[0][0]
    (event,) = store.journal.events(first - 1, first)
    return InDoubt(first - 1, event.at, messages)


def last_published(settings: Kafka, admin: Any, doubt: InDoubt, alive: Callable[[], None]) -> int:
    """Return the `seq` before the first message that Kafka lacks. The outbox is sent in order."""
    wanted = Counter((topic, fields) for _, topic, fields in doubt.messages)
    seen: Counter[tuple[str, bytes]] = Counter()
    since = doubt.since - _CLOCK_SKEW_SECONDS
    for records in _read_since(settings, admin, {topic for topic, _ in wanted}, since):
        alive()
        names = ((each.topic, _identifying(each.value)) for each in records)
        seen.update(name for name in names if name in wanted)
        if seen >= wanted:
            break
    published = doubt.published
    for seq, topic, fields in doubt.messages:
        if not seen[topic, fields]:
            break
        seen[topic, fields] -= 1
        published = seq
    return published


def _read_since(settings: Kafka, admin: Any, topics: set[str], since: float) -> Iterator[list[Any]]:
    if not topics:
        return
    partitions = partitions_of(describe(admin, topics))
    # Asked of the admin client, which sees past another producer's open transaction.
    starts = admin.list_partition_offsets(dict.fromkeys(partitions, int(since * 1000)))
    ends = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.LATEST))
    wanted = [each for each in partitions if starts[each].offset >= 0]
    with closing(clients.consumer(settings)) as consumer:
        consumer.assign(wanted)
        for each in wanted:
            consumer.seek(each, starts[each].offset)
        while any(consumer.position(each) < ends[each].offset for each in wanted):
            yield [record for records in consumer.poll(200).values() for record in records]


def _identifying(value: bytes | None) -> bytes:
    try:
        fields = orjson.loads(value or b"")
        return orjson.dumps([fields.get(name) for name in _IDENTIFYING])
    except (ValueError, AttributeError):
        return b""
