"""Publish the outbox exactly once: each transaction also commits how far it got."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from kafka import OffsetAndMetadata, TopicPartition

from daemon.config import Settings
from daemon.kafka import clients
from daemon.kafka.marks import Mark, Offsets
from daemon.kafka.positions import identity
from daemon.kafka.sizes import Outbound, send_all
from daemon.store.metadata import Positions
from daemon.store.outbox import Outgoing

_SHORTER_RANKINGS = 50, 20, 10, 5, 3, 1, 0


class Sink:
    def __init__(self, settings: Settings, limits: Mapping[str, int]) -> None:
        """Fence any earlier producer of this identity, and settle its open transaction."""
        self._group = identity(settings)
        self._topics = settings.kafka.topics
        self._limits = limits
        self._lock = threading.Lock()
        self._offsets: Offsets = {}
        self._producer = clients.producer(
            settings.kafka,
            limits,
            transactional_id=self._group,
            transaction_timeout_ms=1000 * settings.kafka.transaction_timeout_seconds,
        )
        self._producer.init_transactions()

    def commit(self, messages: Sequence[Outgoing], positions: Positions, mark: Mark) -> None:
        records = [self._fitted(message) for message in messages]
        metadata = mark.as_metadata()
        offsets = {
            TopicPartition(topic, int(number)): OffsetAndMetadata(offset, metadata, -1)
            for topic, position in positions.items()
            for number, offset in position["offsets"].items()
        }
        with self._lock:
            self._transact(records, offsets)
            self._offsets = offsets

    def renew(self) -> None:
        """Commit the last offsets and mark again."""
        with self._lock:
            self._transact([], self._offsets)

    def _transact(self, records: Sequence[Outbound], offsets: Offsets) -> None:
        self._producer.begin_transaction()
        send_all(self._producer, records)
        self._producer.send_offsets_to_transaction(offsets, self._group)
        self._producer.commit_transaction()

    def _fitted(self, message: Outgoing) -> Outbound:
        """One message that its topic refuses would hold up all the others. The state has it all."""
        record = Outbound(getattr(self._topics, message.topic), message.key, message.value)
        limit = self._limits[record.topic]
        if record.size <= limit:
            return record
        fields = orjson.loads(message.value)
        if message.topic == "dead_letters":
            return record._replace(value=orjson.dumps(fields | {"original_base64": None}))
        for length in _SHORTER_RANKINGS:
            _cut_rankings(fields, length)
            record = record._replace(value=orjson.dumps(fields | {"shortened": True}))
            if record.size <= limit:
                break
        return record


def _cut_rankings(entry: dict[str, Any], length: int) -> None:
    for name, value in entry.items():
        if isinstance(value, dict):
            _cut_rankings(value, length)
        elif name == "ranking":
            del value[length:]
