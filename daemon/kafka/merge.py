"""Merge partitions by record timestamp, so that labels and patents keep step in a backlog."""

import heapq
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

Partition = tuple[str, int]

_FULL_RECORDS = 1000
_FULL_BYTES = 2 * 2**20


class Fetched(NamedTuple):
    timestamp: int
    is_label: bool
    """Second in the sort order, so that a tie goes to the patent."""
    topic: str
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    features: tuple[str, bytes] | None = None

    @property
    def size(self) -> int:
        return len(self.value or b"")


class TimestampMerge:
    def __init__(self, partitions: Iterable[Partition]) -> None:
        self._buffers: dict[Partition, deque[Fetched]] = {each: deque() for each in partitions}
        self._bytes = dict.fromkeys(self._buffers, 0)

    def __bool__(self) -> bool:
        return any(self._buffers.values())

    def add(self, partition: Partition, records: Collection[Fetched]) -> None:
        self._buffers[partition].extend(records)
        self._bytes[partition] += sum(record.size for record in records)

    def is_full(self, partition: Partition) -> bool:
        return (
            len(self._buffers[partition]) >= _FULL_RECORDS or self._bytes[partition] >= _FULL_BYTES
        )

    def next_offset(self, partition: Partition) -> int | None:
        buffer = self._buffers[partition]
        return buffer[0].offset if buffer else None

    def take(
        self, at_end: Collection[Partition], limit: int, ends: Mapping[Partition, int] | None = None
    ) -> list[Fetched]:
        """Take the oldest records while every partition has one buffered or is at its end.

        A record that came after the `ends` were asked for waits, as an older one may be unseen.
        """
        if any(not buffer and each not in at_end for each, buffer in self._buffers.items()):
            return []
        heads = sorted(buffer[0] for buffer in self._buffers.values() if buffer)
        taken: list[Fetched] = []
        size = 0
        while heads and len(taken) < limit and size < 2 * _FULL_BYTES:
            record = heapq.heappop(heads)
            partition = record.topic, record.partition
            if ends and record.offset >= ends[partition]:
                break
            buffer = self._buffers[partition]
            taken.append(buffer.popleft())
            size += record.size
            self._bytes[partition] -= record.size
            if buffer:
                heapq.heappush(heads, buffer[0])
            elif partition not in at_end:
                break
        return taken
