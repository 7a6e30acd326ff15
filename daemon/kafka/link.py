"""The child process that holds the Kafka clients.

kafka-python is pure Python, and several of its calls wait without limit. In a process of its
own it takes no time from the engine, and any fault is cured by starting it again.
"""

import os
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from kafka.errors import KafkaError, ProducerFencedError

from daemon.config import Settings
from daemon.errors import PatentdError
from daemon.kafka import clients
from daemon.kafka.positions import (
    MustStop,
    Positions,
    as_positions,
    extents,
    fault,
    identity,
    input_topics,
    stored_offset,
)
from daemon.kafka.sink import Mark, Sink, committed_offsets, newest_mark
from daemon.kafka.source import Source
from daemon.processes import follow_parent


class Start(NamedTuple):
    settings: Settings
    mark: Mark
    """Names this state and run; its `seq` is the journal's head."""
    positions: Positions
    inherited: dict[str, int]
    """After a restore, the lineage that it came from and the last `seq` that the two share."""
    may_take_over: bool
    was_connected: bool


class Connected(NamedTuple):
    published: int
    positions: Positions


class Published(NamedTuple):
    seq: int


class Heartbeat(NamedTuple):
    ends: dict[tuple[str, int], int]


class Failed(NamedTuple):
    cause: str
    must_stop: bool


def main(start: Start, records: Connection, control: Connection) -> None:
    follow_parent()
    link = _Link(start, records, control)
    link.guarded(link.run)


class _Link:
    def __init__(self, start: Start, records: Connection, control: Connection) -> None:
        self._start = start
        self._settings = start.settings
        self._inputs = input_topics(start.settings)
        self._records = records
        self._control = control
        self._sending = threading.Lock()

    def guarded(self, work: Callable[..., None], *arguments: Any) -> None:
        """End the process on any error, with no clean-up that could commit something."""
        try:
            work(*arguments)
        except ProducerFencedError:
            self._tell(Failed(str(self._fenced()), must_stop=True))
        except PatentdError as error:
            self._tell(Failed(str(error), must_stop=True))
        except KafkaError as error:
            self._tell(
                Failed(clients.explain_failure(self._settings.kafka, error), must_stop=False)
            )
        except Exception as error:
            self._tell(Failed(f"the Kafka client raised {type(error).__name__}", must_stop=False))
        finally:
            os._exit(1)

    def run(self) -> None:
        kafka = self._settings.kafka
        self._admin = clients.admin(kafka)
        outputs = kafka.topics.predictions, kafka.topics.dead_letters
        self._topics = clients.ensure_topics(self._admin, self._inputs + outputs)
        topic_ids = {topic: self._topics[topic].id for topic in self._inputs}
        probe = clients.consumer(kafka)
        offsets = self._starting_offsets(probe)
        positions = as_positions(offsets, topic_ids)
        # Checked before the producer exists, since creating it would fence the rightful owner.
        self._published()
        sink = Sink(self._settings)
        published = self._published()
        sink.commit((), positions, self._start.mark._replace(seq=published))
        self._tell(Connected(published, positions))
        for work in ((self._publish, sink), (self._watch, list(offsets), probe)):
            threading.Thread(target=self.guarded, args=work, daemon=True).start()
        for batch, after in Source(self._settings, offsets, probe).batches():
            self._records.send((batch, as_positions(after, topic_ids)))

    def _starting_offsets(self, probe: Any) -> dict[Any, int]:
        stored, offsets = self._start.positions, {}
        inputs = {topic: self._topics[topic] for topic in self._inputs}
        for partition, extent in extents(probe, inputs).items():
            if cause := fault(stored, partition, extent):
                raise MustStop(
                    f"{cause}. Records may be missing. To go on with what the broker still has, "
                    "run `patentd seek earliest` with the same --state and settings"
                )
            offset = stored_offset(stored, partition)
            offsets[partition] = extent.first if offset is None else offset
        return offsets

    def _published(self) -> int:
        """Return the last `seq` that reached Kafka, if the group is this state's to use."""
        start, mine = self._start, self._start.mark
        offsets = committed_offsets(self._admin, self._settings, self._inputs)
        mark = newest_mark(offsets)
        if start.was_connected and mark and mark.run != mine.run:
            raise self._fenced()
        foreign = mark.state != mine.state if mark else bool(offsets and not start.positions)
        if foreign and not start.may_take_over:
            raise MustStop(
                f"the group {identity(self._settings)} has offsets that another state committed. "
                "Point --state at that state, or `patentd restore` it, or set another "
                "kafka.group_id. To go on with this state, stop any other daemon and run "
                "`patentd seek committed` (skip what was read) or `patentd seek earliest` "
                "(read it all again) with the same --state and settings"
            )
        if mark is None:
            return 0
        if mark.lineage != mine.lineage:
            return min(mark.seq, start.inherited.get(mark.lineage, 0))
        if mark.seq > mine.seq:
            raise MustStop(
                f"Kafka has predictions up to seq {mark.seq} but the journal ends at {mine.seq}, "
                "so this state is an old copy. `patentd restore COPY --state NEW` makes it usable"
            )
        return mark.seq

    def _publish(self, sink: Sink) -> None:
        while True:
            messages, positions, seq = self._control.recv()
            sink.commit(messages, positions, self._start.mark._replace(seq=seq))
            self._tell(Published(seq))

    def _watch(self, partitions: list[Any], probe: Any) -> None:
        """An idle consumer looks the same with the broker down, so ask it something."""
        while True:
            if clients.describe(self._admin, self._topics) != self._topics:
                raise KafkaError("a topic or its partitions changed")
            mark = newest_mark(committed_offsets(self._admin, self._settings, self._inputs))
            if mark and mark.run != self._start.mark.run:
                raise self._fenced()
            self._tell(Heartbeat(probe.end_offsets(partitions, clients.TIMEOUT_MS)))
            time.sleep(1)

    def _fenced(self) -> MustStop:
        return MustStop(f"fenced: another daemon took the identity {identity(self._settings)}")

    def _tell(self, notice: tuple[Any, ...]) -> None:
        with self._sending:
            try:
                self._control.send(notice)
            except OSError:
                os._exit(1)
