"""Feed the engine from files at a steady pace, and print the measures as they rise."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from daemon.arrivals import Arrival
from daemon.schemes.scheme import BORROWED
from daemon.service.vitals import Vitals

_MOST_PATENTS_PER_BATCH = 500
_SECONDS_BETWEEN_LINES = 3
_LINES_BETWEEN_PATHS = 5
_SEARCHED_PATENTS = 50
_TITLE_LENGTH = 60


class DemoFeed:
    def __init__(self, vitals: Vitals, arrivals: Iterator[Arrival], rate: int) -> None:
        self._vitals = vitals
        self._engine = vitals.engine
        self._arrivals = arrivals
        self._rate = rate
        self._batch: list[Arrival] = []
        self._due = 0.0
        self._lines = 0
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
            self._lines += 1
            if self._ended or self._lines % _LINES_BETWEEN_PATHS == 0:
                self._print_path()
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

    def _print_path(self) -> None:
        """Show the newest answer of a hierarchical task."""
        for patent_id in self._engine.store.journal.newest_patent_ids(_SEARCHED_PATENTS):
            record = self._engine.record_of(patent_id) or {"suggested": []}
            answers = (a for each in record["suggested"][-1:] for a in each["tasks"].values())
            if path := next((answer["path"] for answer in answers if answer.get("path")), None):
                print(f"  The path of {patent_id!r}:", *map(_step, path), sep="\n", flush=True)
                return


def _step(step: Mapping[str, Any]) -> str:
    title = "".join(filter(str.isprintable, step.get("title") or ""))
    bare, note = title.removesuffix(BORROWED), BORROWED if title.endswith(BORROWED) else ""
    shown = bare if len(bare) <= _TITLE_LENGTH else f"{bare[:_TITLE_LENGTH]}…"
    sure = "sure" if step["sure"] else ""
    return f"    {step['label']:<14} {step['probability']:.2f} {sure:<4}  {shown}{note}".rstrip()
