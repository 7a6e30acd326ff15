"""The child process that holds the Kafka clients.

kafka-python is pure Python, and several of its calls wait without limit. In a process of its
own it takes no time from the engine, and any fault is cured by starting it again.
"""

import os
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from kafka.errors import InvalidProducerEpochError, KafkaError, ProducerFencedError

from daemon.kafka import clients, lookup
from daemon.kafka.blockage import EndWatcher
from daemon.kafka.marks import Group, Mark, Offsets, newest_mark
from daemon.kafka.notices import Connected, Failed, NoMark, Published, Searching, Start
from daemon.kafka.positions import (
    MustStop,
    as_positions,
    extents,
    fault,
    identity,
    input_topics,
    stored_offset,
)
from daemon.kafka.sink import Sink
from daemon.kafka.sizes import TooLarge, size_limits
from daemon.kafka.source import Source
from daemon.kafka.topics import describe, ensure_topics, partitions_of
from daemon.runtime.errors import PatentdError
from daemon.runtime.processes import follow_parent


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
        except (ProducerFencedError, InvalidProducerEpochError):
            # Kafka says the same after a time-out as for a rival. The next link reads the mark.
            self._tell(Failed("Kafka aborted a transaction, which may have timed out"))
        except PatentdError as error:
            self._tell(Failed(str(error), must_stop=True))
        except KafkaError as error:
            cause = clients.explain_failure(self._settings.kafka, error)
            self._tell(Failed(cause, refused=error.refused if isinstance(error, TooLarge) else {}))
        except Exception as error:
            self._tell(Failed(f"the Kafka client raised {type(error).__name__}"))
        finally:
            os._exit(1)

    def run(self) -> None:
        start, kafka = self._start, self._settings.kafka
        self._admin = clients.admin(kafka)
        outputs = kafka.topics.predictions, kafka.topics.dead_letters
        # Behind featurizers the patents topic is not read, but it can hold the input up.
        watched = {*self._inputs, kafka.topics.patents}
        self._topics = ensure_topics(self._admin, [*watched, *outputs])
        topic_ids = {topic: self._topics[topic].id for topic in self._inputs}
        probe = clients.consumer(kafka)
        offsets = self._starting_offsets(probe)
        positions = as_positions(offsets, topic_ids)
        self._group = Group(self._settings, self._admin, set(offsets))
        # Checked before the producer exists, since creating it would fence the rightful owner.
        self._confirmed(self._own_mark)
        sink = Sink(self._settings, size_limits(self._admin, outputs, start.refused))
        published = self._published(self._own_mark(self._group.stable()))
        sink.commit((), positions, start.mark._replace(seq=published))
        self._tell(Connected(published, positions))
        ends = EndWatcher(self._admin, partitions_of({t: self._topics[t] for t in watched}))
        for work in ((self._publish, sink), (self._watch, sink, ends)):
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

    def _confirmed(self, check: Callable[[Offsets], Mark | None]) -> Mark | None:
        """Only a stable read may stop the daemon, but it waits for any open transaction."""
        try:
            return check(self._group.recent())
        except MustStop:
            return check(self._group.stable())

    def _unrivalled_mark(self, offsets: Offsets) -> Mark | None:
        """Once this run has committed, another run's mark can only be a later one."""
        mark = newest_mark(offsets)
        if mark and mark.run != self._start.mark.run:
            raise MustStop(f"fenced: another daemon took the identity {identity(self._settings)}")
        return mark

    def _own_mark(self, offsets: Offsets) -> Mark | None:
        """Return the group's mark, if the group is this state's to use."""
        start, mine = self._start, self._start.mark
        mark = self._unrivalled_mark(offsets) if start.was_connected else newest_mark(offsets)
        foreign = mark.state != mine.state if mark else bool(offsets and not start.positions)
        if foreign and not start.may_take_over:
            raise MustStop(
                f"the group {identity(self._settings)} has offsets that another state committed. "
                "Point --state at that state, or `patentd restore` it, or set another "
                "kafka.group_id. To go on with this state, stop any other daemon and run "
                "`patentd seek committed` (skip what was read) or `patentd seek earliest` "
                "(read it all again) with the same --state and settings"
            )
        if mark and mark.lineage == mine.lineage and mark.seq > mine.seq:
            raise MustStop(
                f"Kafka has predictions up to seq {mark.seq} but the journal ends at {mine.seq}, "
                "so this state is an old copy. `patentd restore COPY --state NEW` makes it usable"
            )
        return mark

    def _published(self, mark: Mark | None) -> int:
        """Return the last `seq` of this state that reached Kafka."""
        if mark and mark.lineage == self._start.mark.lineage:
            return mark.seq
        if mark and mark.lineage in self._start.inherited:
            return min(mark.seq, self._start.inherited[mark.lineage])
        self._tell(NoMark())
        return lookup.last_published(
            self._settings.kafka, self._admin, self._control.recv(), lambda: self._tell(Searching())
        )

    def _publish(self, sink: Sink) -> None:
        while True:
            messages, positions, seq = self._control.recv()
            sink.commit(messages, positions, self._start.mark._replace(seq=seq))
            self._tell(Published(seq))

    def _watch(self, sink: Sink, ends: EndWatcher) -> None:
        """An idle consumer looks the same with the broker down, so ask it something."""
        while True:
            self._tell(ends.look())
            time.sleep(1)
            if describe(self._admin, self._topics) != self._topics:
                raise KafkaError("a topic or its partitions changed")
            # A group without members loses its offsets a week after their last commit.
            if self._confirmed(self._unrivalled_mark) is None:
                sink.renew()

    def _tell(self, notice: tuple[Any, ...]) -> None:
        with self._sending:
            try:
                self._control.send(notice)
            except OSError:
                os._exit(1)
