"""Publish what came over HTTP to the input topics, so that Kafka stays the one source."""

import queue
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from kafka.errors import KafkaError

from daemon.arrivals import Arrival
from daemon.config.kafka import Kafka
from daemon.kafka import clients
from daemon.kafka.sizes import SIZE_ERRORS
from daemon.records.messages import Label, Patent, encode
from daemon.runtime.errors import PatentdError, Rejected, Unavailable
from daemon.service.vitals import Vitals

_SECONDS = 8
_IN_FLIGHT_SECONDS = 60


class Submitter:
    """Has a thread of its own, as a Kafka call can wait without limit."""

    def __init__(self, settings: Kafka, vitals: Vitals) -> None:
        self._settings = settings
        self._vitals = vitals
        self._waiting: queue.SimpleQueue[tuple[Arrival, int | None, Future[None]] | None]
        self._waiting = queue.SimpleQueue()
        self._producer: Any = None
        self._in_flight: dict[tuple[str, int], tuple[str | None, float]] = {}
        """By id and the revision that it rests on, a published label's source and time."""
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
                    self._publish(arrival, revision)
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
        # A colleague's label may be on its way through Kafka, and not in the journal yet.
        since = time.monotonic() - _IN_FLIGHT_SECONDS
        self._in_flight = {key: sent for key, sent in self._in_flight.items() if sent[1] > since}
        if label and revision is not None:
            source, _ = self._in_flight.get((label.id, revision), (label.source, 0))
            if source != label.source:
                raise Rejected("conflict", "if_revision: another label is on its way")

    def _publish(self, arrival: Arrival, revision: int | None) -> None:
        topics, (patent, label, _) = self._settings.topics, arrival.parsed
        try:
            self._producer = self._producer or clients.producer(self._settings, linger_ms=0)
            if patent:
                self._send(topics.patents, patent)
            if label:
                self._send(topics.labels, label)
        except SIZE_ERRORS:
            cause = "the broker refused a message of this size; raise max.message.bytes"
            raise Rejected("too_large", cause) from None
        except (KafkaError, PatentdError) as error:
            # Else the message could still be delivered much later, after a correction.
            self._disconnect()
            raise Unavailable(clients.explain_failure(self._settings, error)) from None
        if label and revision is not None:
            self._in_flight[label.id, revision] = label.source, time.monotonic()

    def _send(self, topic: str, message: Patent | Label) -> None:
        # An identified language is not the sender's word, and another release may differ on it.
        if isinstance(message, Patent) and not message.states_language:
            message = message.model_copy(update={"lang": None})
        self._producer.send(topic, encode(message), message.id.encode()).get(_SECONDS)

    def _disconnect(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            with suppress(KafkaError):
                producer.close(timeout=0)
