"""Send patents and labels to their topics, stamped so that the daemon can restore their order."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from kafka.errors import KafkaError

from daemon.arrivals import Arrival
from daemon.config.kafka import Kafka
from daemon.kafka import clients
from daemon.kafka.inputs import ByPatent, as_sent
from daemon.kafka.sizes import SIZE_ERRORS, hurry, record_size, size_limits
from daemon.kafka.topics import ensure_topics
from daemon.records.messages import MAX_RECORD_BYTES, Label, Patent, encode
from daemon.runtime.errors import Rejected

_UNCONFIRMED_BYTES = 4 * 2**20


class Publisher:
    def __init__(self, settings: Kafka, *, trim: bool, report: Callable[[str, str], None]) -> None:
        self._topics: dict[type, str] = {
            Patent: settings.topics.patents,
            Label: settings.topics.labels,
        }
        self._trim = trim
        self._report = report
        with closing(clients.admin(settings)) as admin:
            ensure_topics(admin, self._topics.values())
            # For consumers that start before the daemon. A sender may have no right to these.
            with suppress(KafkaError):
                ensure_topics(admin, [settings.topics.predictions, settings.topics.dead_letters])
            self._limits = size_limits(admin, self._topics.values(), {})
        self._producer = clients.producer(
            settings, self._limits, delivery_timeout_ms=45_000, partitioner=ByPatent()
        )
        self._stamp = 0
        self._unconfirmed: list[tuple[Any, type, str]] = []
        self._unconfirmed_bytes = 0
        self.sent: dict[type, int] = {Patent: 0, Label: 0}
        self.trimmed = 0

    def send(self, arrival: Arrival) -> None:
        where = str(arrival.origin)
        for rejection in arrival.parsed.rejections:
            self._report(where, str(rejection))
        halves: tuple[Patent | Label | None, ...] = arrival.parsed[:2]
        for message in filter(None, halves):
            try:
                self._send(as_sent(message), where)
            except Rejected as rejection:
                self._report(where, str(rejection))

    def confirm(self) -> None:
        """Wait for the broker's answer to every record, which also bounds the buffer."""
        hurry(self._producer)
        for future, kind, where in self._unconfirmed:
            try:
                future.get()
            except SIZE_ERRORS:
                self._report(where, "too_large: the broker refused it; raise max.message.bytes")
            else:
                self.sent[kind] += 1
        self._unconfirmed, self._unconfirmed_bytes = [], 0

    def close(self) -> None:
        self._producer.close(timeout=1)

    def _send(self, message: Any, where: str) -> None:
        topic, key = self._topics[type(message)], message.id.encode()
        limit = min(self._limits[topic] - record_size(key, None), MAX_RECORD_BYTES)
        value = encode(message)
        if len(value) > limit and self._trim and isinstance(message, Patent):
            value = _trimmed(message, limit)
            self.trimmed += len(value) <= limit
        if len(value) > limit:
            advice = "" if self._trim else "; --trim shortens the description and claims to fit"
            raise Rejected(
                "too_large", f"{len(value):,} bytes, and {topic} takes {limit:,}{advice}"
            )
        self._stamp = max(self._stamp, int(time.time() * 1000))
        future = self._producer.send(topic, value, key, timestamp_ms=self._stamp)
        self._unconfirmed.append((future, type(message), where))
        self._unconfirmed_bytes += record_size(key, value)
        if self._unconfirmed_bytes > _UNCONFIRMED_BYTES:
            self.confirm()


def _trimmed(patent: Patent, limit: int) -> bytes:
    """Cut from the end, where a description says least about its class."""
    for field in ("description", "claims"):
        excess = len(encode(patent)) - limit
        if excess > 0 and (text := getattr(patent, field)):
            setattr(patent, field, text.encode()[:-excess].decode(errors="ignore"))
    return encode(patent)
