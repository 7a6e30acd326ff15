"""A stateless featurizer: pass each patent on unchanged, with its terms in the headers."""

import logging
import threading
import uuid
from contextlib import closing
from typing import Any

from kafka import OffsetAndMetadata
from kafka.errors import KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError

from daemon.arrivals import Origin, from_bytes
from daemon.config import Settings
from daemon.kafka import clients
from daemon.kafka.positions import MustStop
from daemon.kafka.source import FEATURES_HEADER, TERMS_HEADER
from daemon.kafka.upstream import featurizer_group
from daemon.store.epoch import all_definitions
from daemon.text.featurizers import Featurizers, TextRecipe

log = logging.getLogger(__name__)

# A killed replica holds up its partitions, and the readers of its transaction, for this long.
_ABANDONED_AFTER_MS = 10_000
_HEADER_OVERHEAD_BYTES = 1000


class Relay:
    def __init__(self, settings: Settings) -> None:
        clients.options(settings.kafka)
        self._kafka = settings.kafka
        self._group = featurizer_group(settings.kafka)
        self._languages = settings.languages
        self._featurizers = Featurizers(TextRecipe.of(settings, all_definitions(settings)))
        for lang in self._languages:
            self._featurizers.check(lang)
        # The group's generation fences a replica that lost its partitions, so any id will do.
        self._transactional_id = f"{self._group}-{uuid.uuid4().hex}"

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._relay(stop)
            except OffsetOutOfRangeError:
                raise MustStop(
                    f"an offset of the group {self._group} is no longer in the topic. To go on, "
                    "stop all featurizers and run `kafka-consumer-groups.sh --reset-offsets "
                    f"--to-earliest --all-topics --execute --group {self._group}`"
                ) from None
            except KafkaError as error:
                log.warning("%s; trying again", clients.explain_failure(self._kafka, error))
                stop.wait(1)

    def _relay(self, stop: threading.Event) -> None:
        topics = self._kafka.topics
        with closing(clients.admin(self._kafka)) as admin:
            found = clients.ensure_topics(admin, [topics.patents, topics.featurized])
        producer = clients.producer(
            self._kafka,
            transactional_id=self._transactional_id,
            transaction_timeout_ms=_ABANDONED_AFTER_MS,
        )
        consumer = clients.consumer(
            self._kafka,
            group_id=self._group,
            session_timeout_ms=_ABANDONED_AFTER_MS,
            heartbeat_interval_ms=1000,
            metadata_max_age_ms=30_000,
            max_poll_records=200,
        )
        try:
            producer.init_transactions()
            consumer.subscribe([topics.patents])
            log.info("featurizing %s into %s", topics.patents, topics.featurized)
            self._committed: dict[Any, int] = {}
            while not stop.is_set():
                try:
                    batch = consumer.poll(200)
                    self._forward(batch, consumer, producer, found[topics.featurized].partitions)
                except NoOffsetForPartitionError:
                    _start_new_partitions(consumer)
        finally:
            consumer.close(autocommit=False, timeout_ms=2000)
            producer.close(timeout=1)

    def _forward(self, batch: dict[Any, Any], consumer: Any, producer: Any, width: int) -> None:
        # Taken before the slow part, so that a rebalance meanwhile makes the commit fail.
        membership = consumer.group_metadata()
        ready = [(record, self._headers(record)) for each in batch.values() for record in each]
        reached = {each: r[-1].offset + 1 for each, r in batch.items()} or _idle_positions(consumer)
        if not batch and reached.items() <= self._committed.items():
            return
        offsets = {each: OffsetAndMetadata(offset, "", -1) for each, offset in reached.items()}
        producer.begin_transaction()
        sent = [
            producer.send(
                self._kafka.topics.featurized,
                record.value,
                record.key or b"",
                headers,
                partition=record.partition % width,
                timestamp_ms=record.timestamp,
            )
            for record, headers in ready
        ]
        producer.flush()
        for future in sent:
            future.get()
        producer.send_offsets_to_transaction(offsets, membership)
        producer.commit_transaction()
        self._committed |= reached

    def _headers(self, record: Any) -> list[tuple[str, bytes]]:
        """A record without terms is featurized, or dead-lettered, by the learners."""
        patent = from_bytes(record.value, "patent", Origin(record.topic)).parsed.patent
        if patent is None or patent.lang not in self._languages:
            return []
        terms = self._featurizers.terms(patent).to_bytes()
        if len(terms) + len(record.value) + _HEADER_OVERHEAD_BYTES > clients.MAX_MESSAGE_BYTES:
            return []
        fingerprint = self._featurizers.fingerprints[patent.lang]
        return [(FEATURES_HEADER, fingerprint.encode()), (TERMS_HEADER, terms)]


def _start_new_partitions(consumer: Any) -> None:
    """Only a partition that the group never read starts at the beginning."""
    if new := [each for each in consumer.assignment() if consumer.committed(each) is None]:
        consumer.seek_to_beginning(*new)


def _idle_positions(consumer: Any) -> dict[Any, int]:
    """These pass transaction markers, which the learners would otherwise wait for."""
    positions = {each: consumer.position(each, 1000) for each in consumer.assignment()}
    return {each: offset for each, offset in positions.items() if offset is not None}
