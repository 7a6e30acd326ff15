"""Messages that came over HTTP, on their way from the server's thread to the one that writes."""

import socket
import time
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from typing import NamedTuple, Protocol

from daemon.arrivals import Arrival
from daemon.records.ids import identity
from daemon.runtime.errors import Rejected, Unavailable
from daemon.service.vitals import Vitals

_INDEXING_SECONDS = 60


class Destination(Protocol):
    """Where HTTP writes go: this daemon's journal, or Kafka."""

    def submit(self, arrival: Arrival, revision: int | None) -> Future[None]:
        """Done once the message is durable; it fails with `Rejected` or `Unavailable`."""

    def close(self) -> None: ...


class _Waiting(NamedTuple):
    arrival: Arrival
    revision: int | None
    durable: Future[None]


class Inbox:
    """All that waits shares one commit."""

    def __init__(self, vitals: Vitals) -> None:
        self._vitals = vitals
        self._waiting: deque[_Waiting] = deque()
        self.socket, self._waker = socket.socketpair()
        """Readable while a message waits."""
        self.socket.setblocking(False)
        self._waker.setblocking(False)

    def submit(self, arrival: Arrival, revision: int | None) -> Future[None]:
        waiting = _Waiting(arrival, revision, Future())
        self._waiting.append(waiting)
        self.wake()
        return waiting.durable

    def wake(self) -> None:
        with suppress(OSError):
            self._waker.send(b".")

    def step(self) -> None:
        """Commit what waits now, and only then answer."""
        with suppress(BlockingIOError):
            self.socket.recv(2**16)
        batch: dict[str, _Waiting] = {}
        for _ in range(len(self._waiting)):
            # A message is checked against the journal, which must hold its patent's earlier ones.
            if (patent := identity(self._waiting[0].arrival.id or "")) in batch:
                self._commit(list(batch.values()))
                batch = {}
            waiting = self._waiting.popleft()
            if waiting.durable.set_running_or_notify_cancel() and self._passes(waiting):
                batch[patent] = waiting
        if batch:
            self._commit(list(batch.values()))

    def refuse_waiting(self) -> None:
        with suppress(BlockingIOError):
            self.socket.recv(2**16)
        while self._waiting:
            durable = self._waiting.popleft().durable
            if durable.set_running_or_notify_cancel():
                durable.set_exception(Unavailable(self._vitals.problem or "stopping"))

    def close(self) -> None:
        self.refuse_waiting()
        self.socket.close()
        self._waker.close()

    def _passes(self, waiting: _Waiting) -> bool:
        try:
            with self._vitals.engine.lock:
                self._vitals.engine.desk.check(waiting.arrival, waiting.revision)
        except Rejected as rejection:
            waiting.durable.set_exception(rejection)
        return not waiting.durable.done()

    def _commit(self, batch: list[_Waiting]) -> None:
        started = time.monotonic()
        try:
            self._vitals.engine.ingest([each.arrival for each in batch])
        except BaseException:
            for each in batch:
                each.durable.set_exception(Unavailable("the state could not be written"))
            raise
        self._vitals.on_batch(len(batch), time.monotonic() - started)
        for each in batch:
            each.durable.set_result(None)


class NoFeed:
    """The feed of a daemon whose only source is its inbox."""

    def __init__(self, vitals: Vitals) -> None:
        self._vitals = vitals
        self._ready_by: float | None = None

    def waitables(self) -> tuple[()]:
        return ()

    def step(self) -> None:
        """After a back-file, be ready only when the queue is whole, if that is soon."""
        engine, now = self._vitals.engine, time.monotonic()
        if self._ready_by is None:
            self._ready_by = now + _INDEXING_SECONDS
        with engine.lock:
            if now < self._ready_by and not engine.desk.keep_up():
                self._ready_by = now
        self._vitals.problem = "indexing the state" if now < self._ready_by else None

    def finish(self) -> None:
        """Nothing waits to be published."""

    def halt(self) -> None:
        """Nothing is read ahead."""
