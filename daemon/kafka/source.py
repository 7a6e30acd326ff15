"""Read the two input topics as one stream."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from kafka import TopicPartition

from daemon.config import Settings
from daemon.kafka import clients
from daemon.kafka.merge import Fetched, TimestampMerge
from daemon.kafka.upstream import Upstream

FEATURES_HEADER = "patentd-features"
TERMS_HEADER = "patentd-terms"
BATCH_RECORDS = 1000
_SMALL_BATCH = 100
_SHARE_OF_A_CORE = 0.25
_LONGEST_PAUSE_SECONDS = 0.08


class _Pace:
    """Spaces small batches by what they cost, so that a slow processor makes fewer.

    Each batch costs a journal commit and a Kafka transaction, whatever its size. Unpaced, a steady
    trickle makes so many that they take a core, which delays answers more than the pause does.
    """

    def __init__(self) -> None:
        self._due, self._cpu_seconds = 0.0, time.process_time()

    def note_batch(self, records: int) -> None:
        before, self._cpu_seconds = self._cpu_seconds, time.process_time()
        pause = min((self._cpu_seconds - before) / _SHARE_OF_A_CORE, _LONGEST_PAUSE_SECONDS)
        self._due = time.monotonic() + pause if records < _SMALL_BATCH else 0.0

    def wait(self) -> None:
        time.sleep(max(0.0, self._due - time.monotonic()))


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
            if not self._merge:
                pace.wait()
            self._fetch(timeout_ms=200 if blocked else 0)
            records = self._merge.take((), BATCH_RECORDS)
            if not records and self._merge:
                records = self._merge.take(self._at_end(), BATCH_RECORDS)
            blocked = not (records and self._merge)
            positions = self._positions()
            if positions != reported:
                pace.note_batch(len(records))
                yield records, positions
                reported = positions

    def _fetch(self, timeout_ms: int) -> None:
        for partition in self._partitions:
            full = self._merge.is_full(partition)
            (self._consumer.pause if full else self._consumer.resume)(partition)
        for partition, records in self._consumer.poll(timeout_ms).items():
            self._merge.add(partition, [self._fetched(record) for record in records])

    def _fetched(self, record: Any) -> Fetched:
        features = None
        if record.topic == self._topics.featurized:
            headers = dict(record.headers)
            if headers.get(FEATURES_HEADER) and headers.get(TERMS_HEADER) is not None:
                features = headers[FEATURES_HEADER].decode(errors="replace"), headers[TERMS_HEADER]
        is_label = record.topic == self._topics.labels
        where = record.topic, record.partition, record.offset
        return Fetched(record.timestamp, is_label, *where, record.key, record.value, features)

    def _at_end(self) -> set[TopicPartition]:
        # Asked after the buffered records were fetched, so nothing older can still be unseen.
        filling = self._upstream.still_filling() if self._upstream else set()
        ends = self._probe.end_offsets(self._partitions, clients.TIMEOUT_MS)
        return {p for p, end in ends.items() if self._consumer.position(p) >= end} - filling

    def _positions(self) -> dict[TopicPartition, int]:
        buffered = {each: self._merge.next_offset(each) for each in self._partitions}
        return {
            each: self._consumer.position(each) if offset is None else offset
            for each, offset in buffered.items()
        }
