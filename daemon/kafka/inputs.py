"""How `publish` and HTTP writes put a patent or a label on its topic."""

from typing import Any

from kafka.partitioner import DefaultPartitioner

from daemon.records.ids import identity
from daemon.records.messages import Label, Patent

OVER_HTTP = "patentd-via", b"http"
"""The header of a label whose record's timestamp is the time at which it came over HTTP."""


class ByPatent(DefaultPartitioner):  # type: ignore[misc]
    """A key is the id as sent, but all its spellings share a partition, and so keep their order."""

    def partition(self, topic: str, key: Any, serialized_key: bytes, *rest: Any) -> int:
        return int(super().partition(topic, key, identity(serialized_key.decode()).encode(), *rest))


def as_sent(message: Patent | Label) -> Patent | Label:
    """Leave out an identified language, which would count as stated at the other end."""
    if isinstance(message, Patent) and not message.states_language:
        return message.model_copy(update={"lang": None})
    return message
