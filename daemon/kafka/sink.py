"""Publish the outbox exactly once: each transaction also commits how far it got."""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import orjson
from kafka import OffsetAndMetadata, TopicPartition, errors

from daemon.config import Settings
from daemon.kafka import clients
from daemon.kafka.positions import Positions, identity
from daemon.store.outbox import Outgoing

_COORDINATOR_STARTING = errors.CoordinatorNotAvailableError, errors.CoordinatorLoadInProgressError


class Mark(NamedTuple):
    """The metadata of the group's offsets: who committed them, and the last `seq` published."""

    state: str
    lineage: str
    run: str
    seq: int = 0


def committed_offsets(admin: Any, settings: Settings, topics: Collection[str]) -> dict[Any, Any]:
    group = identity(settings)
    deadline = time.monotonic() + clients.TIMEOUT_MS / 1000
    while True:
        try:
            offsets = admin.list_group_offsets(group)[group]
            break
        except _COORDINATOR_STARTING:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
    return {each: at for each, at in offsets.items() if each.topic in topics and at.offset >= 0}


def newest_mark(offsets: dict[Any, Any]) -> Mark | None:
    marks = []
    for offset in offsets.values():
        try:
            marks.append(Mark(*orjson.loads(offset.metadata)["patentd"]))
        except (ValueError, KeyError, TypeError):
            continue
    return max(marks, key=lambda mark: mark.seq, default=None)


class Sink:
    def __init__(self, settings: Settings) -> None:
        """Fence any earlier producer of this identity, and settle its open transaction."""
        self._group = identity(settings)
        self._topics = settings.kafka.topics
        self._producer = clients.producer(settings.kafka, transactional_id=self._group)
        self._producer.init_transactions()

    def commit(self, messages: Sequence[Outgoing], positions: Positions, mark: Mark) -> None:
        producer = self._producer
        metadata = orjson.dumps({"patentd": list(mark)}).decode()
        offsets = {
            TopicPartition(topic, int(number)): OffsetAndMetadata(offset, metadata, -1)
            for topic, position in positions.items()
            for number, offset in position["offsets"].items()
        }
        producer.begin_transaction()
        sent = [
            producer.send(getattr(self._topics, message.topic), message.value, message.key)
            for message in messages
        ]
        producer.flush()
        for future in sent:
            future.get()
        producer.send_offsets_to_transaction(offsets, self._group)
        producer.commit_transaction()
