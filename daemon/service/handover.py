"""Batches of a file's records, handed by a command or an upload to the thread that writes."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from daemon.arrivals import Arrival
from daemon.engine.engine import Ingested
from daemon.runtime.errors import Unavailable
from daemon.service.pace import Pace
from daemon.service.vitals import Vitals


@dataclass
class _Batch:
    left: Sequence[Arrival]
    parts: list[Ingested] = field(default_factory=list)
    done: Future[Ingested] = field(default_factory=Future)


class Handover:
    """Each turn of the loop commits one short part, so requests and Kafka go on between parts."""

    def __init__(self, vitals: Vitals, wake: Callable[[], None]) -> None:
        self._vitals = vitals
        self._wake = wake
        self._pace = Pace(vitals)
        self._batches: deque[_Batch] = deque()
        self._closing = threading.Lock()
        self._closed = False

    def submit(self, arrivals: Sequence[Arrival]) -> Future[Ingested]:
        """Done once all are durable. After `Unavailable`, the first of them may be."""
        batch = _Batch(arrivals)
        batch.done.set_running_or_notify_cancel()
        with self._closing:
            if self._closed:
                raise Unavailable("the daemon is stopping")
            self._batches.append(batch)
        self._wake()
        return batch.done

    def step(self) -> bool:
        """Commit a part of the batch whose turn it is, and return whether more waits."""
        if not self._batches:
            return False
        batch = self._batches.popleft()
        size, started = self._pace.size, time.monotonic()
        part, batch.left = batch.left[:size], batch.left[size:]
        try:
            batch.parts.append(self._vitals.engine.ingest(part, replayed=True))
        except (OSError, sqlite3.OperationalError):
            batch.done.set_exception(Unavailable("the state could not be written"))
            raise
        except Exception as error:
            # No file may stop the daemon. Its sender reports the cause.
            batch.done.set_exception(error)
            return True
        seconds = time.monotonic() - started
        self._pace.note(len(part), seconds)
        self._vitals.on_batch(len(part), seconds)
        if batch.left:
            self._batches.append(batch)
        else:
            batch.done.set_result(_total(batch.parts))
        return bool(self._batches)

    def refuse_waiting(self) -> None:
        while self._batches:
            cause = self._vitals.problem or "stopping"
            self._batches.popleft().done.set_exception(Unavailable(cause))

    def close(self) -> None:
        with self._closing:
            self._closed = True
        self.refuse_waiting()


def _total(parts: Sequence[Ingested]) -> Ingested:
    predictions = [each for part in parts for each in part.predictions]
    return Ingested(predictions, *map(sum, zip(*(part[1:] for part in parts), strict=True)))
