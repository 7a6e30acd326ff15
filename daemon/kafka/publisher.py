"""Send patents and labels to their topics, stamped so that the daemon can restore their order."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from kafka.admin import ConfigResource
from kafka.errors import MessageSizeTooLargeError, TopicAuthorizationFailedError

from daemon.arrivals import Arrival
from daemon.config.model import Kafka
from daemon.errors import Rejected
from daemon.kafka import clients
from daemon.messages import MAX_RECORD_BYTES, Label, Patent, encode

_RECORD_OVERHEAD_BYTES = 200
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
            outputs = settings.topics.predictions, settings.topics.dead_letters
            clients.ensure_topics(admin, [*self._topics.values(), *outputs])
            self._limits = {topic: _size_limit(admin, topic) for topic in self._topics.values()}
        batch_size = min(256 * 2**10, *self._limits.values())
        self._producer = clients.producer(
            settings, batch_size=batch_size, delivery_timeout_ms=45_000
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
        for message in filter(None, (arrival.parsed.patent, arrival.parsed.label)):
            try:
                self._send(message, where)
            except Rejected as rejection:
                self._report(where, str(rejection))

    def confirm(self) -> None:
        """Wait for the broker's answer to every record, which also bounds the buffer."""
        self._producer.flush()
        for future, kind, where in self._unconfirmed:
            try:
                future.get()
            except MessageSizeTooLargeError:
                self._report(where, "too_large: the broker refused it; raise max.message.bytes")
            else:
                self.sent[kind] += 1
        self._unconfirmed, self._unconfirmed_bytes = [], 0

    def close(self) -> None:
        self._producer.close(timeout=1)

    def _send(self, message: Any, where: str) -> None:
        topic, key = self._topics[type(message)], message.id.encode()
        limit = min(self._limits[topic] - len(key) - _RECORD_OVERHEAD_BYTES, MAX_RECORD_BYTES)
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
        self._unconfirmed_bytes += len(value) + _RECORD_OVERHEAD_BYTES
        if self._unconfirmed_bytes > _UNCONFIRMED_BYTES:
            self.confirm()


def _trimmed(patent: Patent, limit: int) -> bytes:
    """Cut from the end, where a description says least about its class."""
    for field in ("description", "claims"):
        excess = len(encode(patent)) - limit
        if excess > 0 and (text := getattr(patent, field)):
            setattr(patent, field, text.encode()[:-excess].decode(errors="ignore"))
    return encode(patent)


def _size_limit(admin: Any, topic: str) -> int:
    resource = ConfigResource("TOPIC", topic, ["max.message.bytes"])
    try:
        found = admin.describe_configs([resource], config_filter="all")
        return int(found["topic"][topic]["max.message.bytes"]["value"])
    except (TopicAuthorizationFailedError, KeyError):
        # A user who may only write still hears of a refusal from the broker.
        return clients.MAX_MESSAGE_BYTES
