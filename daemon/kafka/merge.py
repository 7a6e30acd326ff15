"""Merge partitions by record timestamp, so that labels and patents keep step in a backlog."""

import heapq
import time
from collections import deque
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

Partition = tuple[str, int]

UNDATED = -1
"""The time of a record whose timestamp is missing or lies in the future."""

_CLOCK_SKEW_SECONDS = 60
_FULL_RECORDS = 1000
_FULL_BYTES = 2 * 2**20


class Refusal(NamedTuple):
    """Stands for a record that a featurizer could not pass on."""

    id: str | None
    reason: str
    detail: str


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
    refusal: Refusal | None = None
    vector: tuple[str, bytes] | None = None
    over_http: bool = False

    @property
    def size(self) -> int:
        return len(self.value or b"")


class TimestampMerge:
    """Undated records take turns with the others, so that neither kind can starve the other."""

    def __init__(self, partitions: Iterable[Partition]) -> None:
        self._buffers: dict[Partition, deque[Fetched]] = {each: deque() for each in partitions}
        self._bytes = dict.fromkeys(self._buffers, 0)
        self._turns = 0
        self._last_turn = dict.fromkeys(self._buffers, 0)
        self._undated_is_next = True

    def __bool__(self) -> bool:
        return any(self._buffers.values())

    def add(self, partition: Partition, records: Collection[Fetched]) -> None:
        latest = (time.time() + _CLOCK_SKEW_SECONDS) * 1000
        self._buffers[partition].extend(
            each if 0 < each.timestamp <= latest else each._replace(timestamp=UNDATED)
            for each in records
        )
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
        dated: list[tuple[int, Fetched]] = []
        undated: list[tuple[int, Fetched]] = []

        def line_up(head: Fetched) -> None:
            if head.timestamp == UNDATED:
                heapq.heappush(undated, (self._last_turn[head.topic, head.partition], head))
            else:
                heapq.heappush(dated, (head.timestamp, head))

        for buffer in filter(None, self._buffers.values()):
            line_up(buffer[0])
        taken: list[Fetched] = []
        size = 0
        while (dated or undated) and len(taken) < limit and size < 2 * _FULL_BYTES:
            heads = undated if undated and (self._undated_is_next or not dated) else dated
            _, record = heapq.heappop(heads)
            partition = record.topic, record.partition
            if ends and record.offset >= ends[partition]:
                break
            taken.append(self._pop(partition))
            size += record.size
            if buffer := self._buffers[partition]:
                line_up(buffer[0])
            elif partition not in at_end:
                break
        return taken

    def _pop(self, partition: Partition) -> Fetched:
        record = self._buffers[partition].popleft()
        self._bytes[partition] -= record.size
        self._turns += 1
        self._last_turn[partition] = self._turns
        self._undated_is_next = record.timestamp != UNDATED
        return record
