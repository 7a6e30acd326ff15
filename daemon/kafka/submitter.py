"""Publish what came over HTTP to the input topics, so that Kafka stays the one source."""

import queue
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

from kafka import TopicPartition
from kafka.errors import KafkaError

from daemon.arrivals import Arrival
from daemon.config.kafka import Kafka
from daemon.kafka import clients
from daemon.kafka.inputs import OVER_HTTP, ByPatent, as_sent
from daemon.kafka.positions import stored_offset
from daemon.kafka.sizes import SIZE_ERRORS, Outbound, TooLarge, size_limits
from daemon.records.ids import identity
from daemon.records.messages import Label, Patent, encode
from daemon.runtime.errors import PatentdError, Rejected, Unavailable
from daemon.service.vitals import Vitals

_SECONDS = 8


class _Sent(NamedTuple):
    decision: bytes
    partition: TopicPartition
    offset: int


class Submitter:
    """Has a thread of its own, as a Kafka call can wait without limit."""

    def __init__(self, settings: Kafka, vitals: Vitals) -> None:
        self._settings = settings
        self._vitals = vitals
        self._waiting: queue.SimpleQueue[tuple[Arrival, int | None, Future[None]] | None]
        self._waiting = queue.SimpleQueue()
        self._producer: Any = None
        self._admin: Any = None
        self._in_flight: dict[str, _Sent] = {}
        """By patent, the last label that was published, until the journal has it."""
        self._thread = threading.Thread(target=self._work, daemon=True)

    def submit(self, arrival: Arrival, revision: int | None) -> Future[None]:
        # Only now, so that a daemon which takes no writes has no thread for them.
        if self._thread.ident is None:
            self._thread.start()
        durable = Future[None]()
        self._waiting.put((arrival, revision, durable))
        return durable

    def close(self) -> None:
        self._waiting.put(None)

    def _work(self) -> None:
        while waiting := self._waiting.get():
            arrival, revision, durable = waiting
            if durable.set_running_or_notify_cancel():
                try:
                    self._check(arrival, revision)
                    self._publish(arrival)
                    durable.set_result(None)
                except Exception as error:
                    durable.set_exception(error)
        self._disconnect()

    def _check(self, arrival: Arrival, revision: int | None) -> None:
        engine, label = self._vitals.engine, arrival.parsed.label
        self._vitals.read_at = time.monotonic()
        with engine.reading(_SECONDS) as readable:
            if not readable:
                raise Unavailable(self._vitals.problem or "the engine is busy; try again")
            engine.desk.check(arrival, revision)
            positions = engine.store.metadata.positions
        self._in_flight = {
            patent: sent
            for patent, sent in self._in_flight.items()
            if (stored_offset(positions, sent.partition) or 0) <= sent.offset
        }
        # A colleague's label may be on its way through Kafka, and not in the journal yet.
        if label and revision is not None:
            sent = self._in_flight.get(identity(label.id))
            if sent and sent.decision != _decision(label):
                raise Rejected("conflict", "if_revision: another label is on its way")

    def _publish(self, arrival: Arrival) -> None:
        topics, (patent, label, _) = self._settings.topics, arrival.parsed
        records = [_record(topics.patents, patent)] if patent else []
        records += [_record(topics.labels, label, OVER_HTTP)] if label else []
        try:
            if len(records) > 1:
                records = self._fitting(records)
            places = {each.topic: self._send(each) for each in records}
        except (KafkaError, PatentdError) as error:
            # Else the message could still be delivered much later, after a correction.
            # A producer that has had a record refused also fails all later ones.
            self._disconnect()
            if isinstance(error, (*SIZE_ERRORS, TooLarge)):
                cause = "the broker refuses a message of this size; raise max.message.bytes"
                raise Rejected("too_large", cause) from None
            raise Unavailable(clients.explain_failure(self._settings, error)) from None
        if label:
            self._in_flight[identity(label.id)] = _Sent(_decision(label), *places[topics.labels])

    def _fitting(self, records: list[Outbound]) -> list[Outbound]:
        """Refuse both halves of a labelled record if one is too large, and put them in order."""
        self._admin = self._admin or clients.admin(self._settings)
        limits = size_limits(self._admin, [each.topic for each in records], {})
        for each in records:
            if each.size > limits[each.topic]:
                raise TooLarge(each)
        # Where the limits may not be read, the larger half is the one that could be refused.
        return sorted(records, key=lambda each: limits[each.topic] - each.size)

    def _send(self, record: Outbound) -> tuple[TopicPartition, int]:
        if not self._producer:
            self._producer = clients.producer(self._settings, linger_ms=0, partitioner=ByPatent())
        future = self._producer.send(record.topic, record.value, record.key, list(record.headers))
        sent = future.get(_SECONDS)
        return TopicPartition(sent.topic, sent.partition), sent.offset

    def _disconnect(self) -> None:
        producer, admin, self._producer, self._admin = self._producer, self._admin, None, None
        with suppress(KafkaError):
            if producer:
                producer.close(timeout=0)
        with suppress(KafkaError):
            if admin:
                admin.close()


def _record(topic: str, message: Patent | Label, *headers: tuple[str, bytes]) -> Outbound:
    return Outbound(topic, message.id.encode(), encode(as_sent(message)), headers)


def _decision(label: Label) -> bytes:
    """Equal for a label that is sent again, under any spelling of its id."""
    return encode(label.model_copy(update={"id": ""}))
