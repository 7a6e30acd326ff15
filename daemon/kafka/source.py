"""Read the two input topics as one stream."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from kafka import TopicPartition

from daemon.config import Settings
from daemon.kafka import clients, copies
from daemon.kafka.inputs import OVER_HTTP
from daemon.kafka.merge import Fetched, TimestampMerge
from daemon.kafka.upstream import Upstream

BATCH_RECORDS = 1000
_SMALL_BATCH = 100
_CATCH_UP_FETCHES = 3
_SHARE_OF_A_CORE = 0.25
_LONGEST_PERIOD_SECONDS = 0.08


class _Pace:
    """Once the reader has caught up, spaces its batches by what they cost.

    Each batch costs a journal commit and a Kafka transaction, whatever its size. Unpaced, a steady
    trickle makes so many that they take a core, which delays answers more than the pause does.
    """

    def __init__(self) -> None:
        self._cpu_seconds = time.process_time()

    def pause(self, started: float) -> None:
        before, self._cpu_seconds = self._cpu_seconds, time.process_time()
        period = min((self._cpu_seconds - before) / _SHARE_OF_A_CORE, _LONGEST_PERIOD_SECONDS)
        time.sleep(max(0.0, started + period - time.monotonic()))


class Source:
    """Partitions are assigned by hand: the journal, not a consumer group, holds the positions."""

    def __init__(self, settings: Settings, start: Mapping[TopicPartition, int], probe: Any) -> None:
        self._topics = settings.kafka.topics
        self._partitions = list(start)
        self._merge = TimestampMerge(start)
        # A request on the consumer's own connection would wait behind its long poll.
        self._probe = probe
        kafka = settings.kafka
        self._upstream = Upstream(kafka, probe, start) if kafka.use_featurized else None
        self._consumer = clients.consumer(settings.kafka, max_poll_records=BATCH_RECORDS)
        self._consumer.assign(self._partitions)
        for partition, offset in start.items():
            self._consumer.seek(partition, offset)

    def batches(self) -> Iterator[tuple[list[Fetched], dict[TopicPartition, int]]]:
        """Yield records with the positions after them, which also move past transaction markers."""
        reported, blocked, pace = self._positions(), True, _Pace()
        while True:
            self._fetch(timeout_ms=200 if blocked else 0)
            started, caught_up = time.monotonic(), False
            records = self._merge.take((), BATCH_RECORDS)
            if len(records) < _SMALL_BATCH and (records or self._merge):
                at_end, ends = self._catch_up()
                records += self._merge.take(at_end, BATCH_RECORDS, ends)
                caught_up = len(at_end) == len(ends) and len(records) < _SMALL_BATCH
            blocked = not (records and self._merge)
            positions = self._positions()
            if positions != reported:
                yield records, positions
                reported = positions
            if caught_up:
                pace.pause(started)
                blocked = not self._merge

    def _fetch(self, timeout_ms: int) -> None:
        for partition in self._partitions:
            full = self._merge.is_full(partition)
            (self._consumer.pause if full else self._consumer.resume)(partition)
        for partition, records in self._consumer.poll(timeout_ms).items():
            self._merge.add(partition, [self._fetched(record) for record in records])

    def _fetched(self, record: Any) -> Fetched:
        is_label = record.topic == self._topics.labels
        where = record.topic, record.partition, record.offset
        fetched = Fetched(record.timestamp, is_label, *where, record.key, record.value)
        if record.topic == self._topics.featurized:
            return copies.unpacked(fetched, dict(record.headers))
        return fetched._replace(over_http=True) if OVER_HTTP in record.headers else fetched

    def _catch_up(self) -> tuple[set[TopicPartition], dict[TopicPartition, int]]:
        """Ask where the partitions end and fetch that far. Return those done, and all the ends."""
        filling = self._upstream.still_filling() if self._upstream else set()
        ends = self._probe.end_offsets(self._partitions, clients.TIMEOUT_MS)
        for _ in range(_CATCH_UP_FETCHES):
            if all(map(self._merge.is_full, self._behind(ends))):
                break
            self._fetch(timeout_ms=100)
        return ends.keys() - self._behind(ends) - filling, ends

    def _behind(self, ends: Mapping[TopicPartition, int]) -> set[TopicPartition]:
        return {each for each, end in ends.items() if self._consumer.position(each) < end}

    def _positions(self) -> dict[TopicPartition, int]:
        buffered = {each: self._merge.next_offset(each) for each in self._partitions}
        return {
            each: self._consumer.position(each) if offset is None else offset
            for each, offset in buffered.items()
        }
