"""What the daemon and the process with its Kafka clients say to each other."""

from collections.abc import Mapping
from typing import NamedTuple

from daemon.config import Settings
from daemon.kafka.marks import Mark
from daemon.store.metadata import Positions
from daemon.store.outbox import Outgoing


class Start(NamedTuple):
    settings: Settings
    mark: Mark
    """Names this state and run; its `seq` is the journal's head."""
    positions: Positions
    inherited: Mapping[str, int]
    """After a restore, the lineage that it came from and the last `seq` that the two share."""
    may_take_over: bool
    was_connected: bool
    refused: Mapping[str, int]
    """By topic, the size of a record that it did not take."""


class Publish(NamedTuple):
    messages: list[Outgoing]
    positions: Positions
    seq: int


class NoMark(NamedTuple):
    """The group does not say how far this state has published. The answer is an `InDoubt`."""


class Searching(NamedTuple):
    """Still looking for the outbox in the output topics."""


class Connected(NamedTuple):
    published: int
    positions: Positions


class Published(NamedTuple):
    seq: int


class Failed(NamedTuple):
    cause: str
    must_stop: bool = False
    refused: Mapping[str, int] = {}
