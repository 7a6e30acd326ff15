"""How large a record each topic takes, by its settings or by what the broker has refused."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from kafka import errors
from kafka.admin import ConfigResource

from daemon.kafka.clients import MAX_MESSAGE_BYTES

SIZE_ERRORS = errors.MessageSizeTooLargeError, errors.RecordListTooLargeError
# Above what Kafka adds to a batch of one record, and to a header.
_RECORD_OVERHEAD_BYTES = 200
_HEADER_OVERHEAD_BYTES = 10

Headers = Sequence[tuple[str, bytes]]


class Outbound(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: Headers = ()
    partition: int | None = None

    @property
    def size(self) -> int:
        return record_size(self.key, self.value, self.headers)


class TooLarge(errors.KafkaError):  # type: ignore[misc]
    """The transaction is lost. The next one should keep under the size in `refused`."""

    def __init__(self, record: Outbound) -> None:
        super().__init__(
            f"{record.topic} refused a record of {record.size:,} bytes; see its max.message.bytes"
        )
        self.refused = {record.topic: record.size}


def record_size(key: bytes | None, value: bytes | None, headers: Headers = ()) -> int:
    in_headers = sum(len(name) + len(each) + _HEADER_OVERHEAD_BYTES for name, each in headers)
    return len(key or b"") + len(value or b"") + in_headers + _RECORD_OVERHEAD_BYTES


def size_limits(admin: Any, topics: Iterable[str], refused: Mapping[str, int]) -> dict[str, int]:
    return {
        topic: min(_stated_limit(admin, topic), refused.get(topic, MAX_MESSAGE_BYTES + 1) - 1)
        for topic in topics
    }


def send_all(producer: Any, records: Sequence[Outbound]) -> None:
    """Return once the broker has them all."""
    sent = []
    try:
        for each in records:
            headers = list(each.headers)
            sent.append(producer.send(each.topic, each.value, each.key, headers, each.partition))
        hurry(producer)
        for future in sent:
            future.get()
    except errors.KafkaError:
        # One refusal fails all that follows it, with errors that do not name the cause.
        for record, future in zip(records, sent, strict=False):
            if isinstance(future.exception, SIZE_ERRORS):
                raise TooLarge(record) from None
        raise


def hurry(producer: Any) -> None:
    """Send without lingering. Only each record's future says how it went."""
    # kafka-python's flush raises this if a refused batch is split, though the halves go on.
    with suppress(errors.UnknownError):
        producer.flush()


def _stated_limit(admin: Any, topic: str) -> int:
    resource = ConfigResource("TOPIC", topic, ["max.message.bytes"])
    try:
        found = admin.describe_configs([resource], config_filter="all")
        return int(found["topic"][topic]["max.message.bytes"]["value"])
    except (errors.TopicAuthorizationFailedError, errors.IncompatibleBrokerVersion, KeyError):
        # A user who may not ask still hears of a refusal from the broker.
        return MAX_MESSAGE_BYTES
