"""A stateless featurizer: pass each patent on, with its terms and vector in the headers."""

import logging
import threading
import uuid
from contextlib import ExitStack, closing
from typing import Any

from kafka import OffsetAndMetadata
from kafka.errors import KafkaError, NoOffsetForPartitionError, OffsetOutOfRangeError

from daemon.arrivals import Origin, from_bytes
from daemon.config import Settings
from daemon.encoder.encoder import Encoder
from daemon.encoder.passage import passage
from daemon.kafka import clients, copies
from daemon.kafka.positions import MustStop
from daemon.kafka.sizes import Outbound, TooLarge, send_all, size_limits
from daemon.kafka.topics import ensure_topics
from daemon.kafka.upstream import featurizer_group
from daemon.store.epoch import all_definitions
from daemon.text.featurizers import Featurizers, TextRecipe
from daemon.text.languages import known_language

log = logging.getLogger(__name__)

# A killed replica holds up its partitions, and the readers of its transaction, for this long.
_ABANDONED_AFTER_MS = 10_000


class Relay:
    def __init__(self, settings: Settings) -> None:
        clients.options(settings.kafka)
        self._kafka = settings.kafka
        self._group = featurizer_group(settings.kafka)
        self._languages = settings.languages
        self._featurizers = Featurizers(TextRecipe.of(settings, all_definitions(settings)))
        for lang in self._languages:
            self._featurizers.check(lang)
        model = settings.encoder.model
        self._encoder = Encoder.of(model, settings.encoder.device) if model else None
        # The group's generation fences a replica that lost its partitions, so any id will do.
        self._transactional_id = f"{self._group}-{uuid.uuid4().hex}"
        self._refused: dict[str, int] = {}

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
                self._refused |= error.refused if isinstance(error, TooLarge) else {}
                log.warning("%s; trying again", clients.explain_failure(self._kafka, error))
                stop.wait(1)

    def _relay(self, stop: threading.Event) -> None:
        topics = self._kafka.topics
        with closing(clients.admin(self._kafka)) as admin:
            found = ensure_topics(admin, [topics.patents, topics.featurized])
            limits = size_limits(admin, [topics.featurized], self._refused)
        self._width, self._limit = found[topics.featurized].partitions, limits[topics.featurized]
        with ExitStack() as stack:
            producer = clients.producer(
                self._kafka,
                limits,
                transactional_id=self._transactional_id,
                transaction_timeout_ms=_ABANDONED_AFTER_MS,
            )
            stack.callback(producer.close, timeout=1)
            producer.init_transactions()
            consumer = clients.consumer(
                self._kafka,
                group_id=self._group,
                session_timeout_ms=_ABANDONED_AFTER_MS,
                heartbeat_interval_ms=1000,
                metadata_max_age_ms=30_000,
                # A large encoder must finish these before the group gives up on the replica.
                max_poll_records=50 if self._encoder else 200,
            )
            stack.callback(consumer.close, autocommit=False, timeout_ms=2000)
            consumer.subscribe([topics.patents])
            log.info("featurizing %s into %s", topics.patents, topics.featurized)
            self._committed: dict[Any, int] = {}
            while not stop.is_set():
                try:
                    self._forward(consumer.poll(200), consumer, producer)
                except NoOffsetForPartitionError:
                    _start_new_partitions(consumer)

    def _forward(self, batch: dict[Any, Any], consumer: Any, producer: Any) -> None:
        # Taken before the slow part, so that a rebalance meanwhile makes the commit fail.
        membership = consumer.group_metadata()
        ready = [self._copy(record) for each in batch.values() for record in each]
        reached = {each: r[-1].offset + 1 for each, r in batch.items()} or _idle_positions(consumer)
        if not batch and reached.items() <= self._committed.items():
            return
        offsets = {each: OffsetAndMetadata(offset, "", -1) for each, offset in reached.items()}
        producer.begin_transaction()
        send_all(producer, ready)
        producer.send_offsets_to_transaction(offsets, membership)
        producer.commit_transaction()
        self._committed |= reached

    def _copy(self, record: Any) -> Outbound:
        """A record without terms is featurized, or dead-lettered, by the learners."""
        origin = Origin(record.topic, record.partition, record.offset)
        arrival = from_bytes(record.value, "patent", origin, record.key)
        patent = arrival.parsed.patent
        if patent and (lang := known_language(patent.lang)) in self._languages:
            fingerprint = self._featurizers.fingerprints[lang]
            arrival.features = fingerprint, self._featurizers.terms(patent).to_bytes()
            if encoder := self._encoder:
                arrival.vector = encoder.identity.digest, encoder.vectors([passage(patent)])[0]
        to = self._kafka.topics.featurized, record.partition % self._width
        return copies.packed(record, arrival, to, self._limit)


def _start_new_partitions(consumer: Any) -> None:
    """Only a partition that the group never read starts at the beginning."""
    if new := [each for each in consumer.assignment() if consumer.committed(each) is None]:
        consumer.seek_to_beginning(*new)


def _idle_positions(consumer: Any) -> dict[Any, int]:
    """These pass transaction markers, which the learners would otherwise wait for."""
    positions = {each: consumer.position(each, 1000) for each in consumer.assignment()}
    return {each: offset for each, offset in positions.items() if offset is not None}
