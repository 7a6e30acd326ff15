"""Feed the engine from files at a steady pace, and print the measures as they rise."""

import time
from collections.abc import Iterator

from daemon.arrivals import Arrival
from daemon.service.vitals import Vitals

_MOST_PATENTS_PER_BATCH = 500
_SECONDS_BETWEEN_LINES = 3


class DemoFeed:
    def __init__(self, vitals: Vitals, arrivals: Iterator[Arrival], rate: int) -> None:
        self._vitals = vitals
        self._engine = vitals.engine
        self._arrivals = arrivals
        self._rate = rate
        self._batch: list[Arrival] = []
        self._due = 0.0
        self._stepped_at = self._printed_at = time.monotonic()
        self._drained = self._ended = False

    def waitables(self) -> tuple[()]:
        return ()

    def step(self) -> None:
        self._vitals.problem = None
        if self._ended:
            return
        started = time.monotonic()
        self._fill(min(started - self._stepped_at, 1.0))
        self._stepped_at = started
        if self._batch:
            self._engine.ingest(self._batch)
            self._vitals.on_batch(len(self._batch), time.monotonic() - started)
            # Cleared only now, so that a batch which met a full disk is tried again.
            self._batch = []
        self._ended = self._drained
        if self._ended or started - self._printed_at > _SECONDS_BETWEEN_LINES:
            self._printed_at = started
            self._print_measures()
        if self._ended:
            print("Every patent is in. The page stays up until you press Ctrl-C.", flush=True)

    def finish(self) -> None:
        """Nothing waits to be published."""

    def halt(self) -> None:
        """Nothing is read ahead."""

    def _fill(self, seconds: float) -> None:
        self._due = min(self._due + seconds * self._rate, _MOST_PATENTS_PER_BATCH)
        while self._due >= 1 and len(self._batch) < 4 * _MOST_PATENTS_PER_BATCH:
            if (arrival := next(self._arrivals, None)) is None:
                self._drained = True
                return
            self._batch.append(arrival)
            self._due -= arrival.parsed.patent is not None

    def _print_measures(self) -> None:
        counts = self._engine.counts()
        line = f"patents {counts['patents']:>7,}  labels {counts['labels']:>7,}"
        for task, learners in self._engine.measures().items():
            if recent := learners.get(self._engine.classifier.served(task), {}).get("recent"):
                line += f"  |  {task}: MAP {recent['map']:.3f}  F1 {recent['f1_micro']:.3f}"
        print(line, flush=True)
