"""The mark in the group's offsets: who publishes under this identity, and how far it has got."""

import time
from collections.abc import Collection, Mapping
from contextlib import closing
from typing import Any, NamedTuple

import orjson
from kafka import TopicPartition, errors

from daemon.config import Settings
from daemon.kafka import clients
from daemon.kafka.positions import identity

_COORDINATOR_STARTING = errors.CoordinatorNotAvailableError, errors.CoordinatorLoadInProgressError

Offsets = Mapping[TopicPartition, Any]


class Mark(NamedTuple):
    """The metadata of the group's offsets: who committed them, and the last `seq` published."""

    state: str
    lineage: str
    run: str
    seq: int = 0

    def as_metadata(self) -> str:
        return orjson.dumps({"patentd": list(self)}).decode()


def newest_mark(offsets: Offsets) -> Mark | None:
    marks = []
    for offset in offsets.values():
        try:
            marks.append(Mark(*orjson.loads(offset.metadata)["patentd"]))
        except (ValueError, KeyError, TypeError):
            continue
    return max(marks, key=lambda mark: mark.seq, default=None)


class Group:
    """Reads the offsets that this identity committed for these partitions."""

    def __init__(
        self, settings: Settings, admin: Any, partitions: Collection[TopicPartition]
    ) -> None:
        self._kafka, self._name = settings.kafka, identity(settings)
        self._admin = admin
        self._partitions = partitions

    def recent(self) -> Offsets:
        """Answers at once, but perhaps with the offsets from before the last commit."""
        deadline = time.monotonic() + clients.TIMEOUT_MS / 1000
        while True:
            try:
                offsets = self._admin.list_group_offsets(self._name)[self._name]
                break
            except _COORDINATOR_STARTING:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
        return {
            each: at for each, at in offsets.items() if each in self._partitions and at.offset >= 0
        }

    def stable(self, timeout_ms: int = clients.TIMEOUT_MS) -> Offsets:
        """Waits until no transaction holds offsets of the group, so the answer is current."""
        with closing(clients.consumer(self._kafka, group_id=self._name)) as consumer:
            found = {each: consumer.committed(each, True, timeout_ms) for each in self._partitions}
        return {each: at for each, at in found.items() if at is not None}
