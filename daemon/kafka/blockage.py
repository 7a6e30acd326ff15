"""Input that cannot be read yet, because a producer's transaction before it is still open."""

import time
from collections.abc import Collection
from typing import Any, NamedTuple

from kafka import TopicPartition
from kafka.admin import OffsetSpec


class Ends(NamedTuple):
    readable: dict[TopicPartition, int]
    """Where a `read_committed` consumer has to stop."""
    blocked_records: dict[str, int]
    """By topic, the offsets past that."""
    blocked_seconds: dict[str, float]
    """By topic, the longest that one transaction has been seen to hold a partition."""


class EndWatcher:
    def __init__(self, admin: Any, partitions: Collection[TopicPartition]) -> None:
        self._admin = admin
        self._partitions = list(partitions)
        self._held_since: dict[tuple[TopicPartition, int], float] = {}

    def look(self) -> Ends:
        # In this order, so that records which arrive in between do not count as blocked.
        written, readable = self._ends("read_uncommitted"), self._ends("read_committed")
        now, topics = time.monotonic(), {each.topic for each in self._partitions}
        self._held_since = {
            (each, end): self._held_since.get((each, end), now)
            for each, end in readable.items()
            if end < written[each]
        }
        records, seconds = dict.fromkeys(topics, 0), dict.fromkeys(topics, 0.0)
        for (each, end), since in self._held_since.items():
            records[each.topic] += written[each] - end
            seconds[each.topic] = max(seconds[each.topic], now - since)
        return Ends(readable, records, seconds)

    def _ends(self, isolation: str) -> dict[TopicPartition, int]:
        latest = dict.fromkeys(self._partitions, OffsetSpec.LATEST)
        found = self._admin.list_partition_offsets(latest, isolation)
        return {each: end.offset for each, end in found.items()}
