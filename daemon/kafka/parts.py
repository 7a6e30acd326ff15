"""Commit a fetched batch in parts, so that a reader never waits for all of it."""

import copy
from collections.abc import Iterator, Sequence

from daemon.kafka.merge import Fetched
from daemon.store.metadata import Positions

_PART_SECONDS = 0.05
_FEWEST_RECORDS = 10


class Parts:
    """A part's size follows from how long the last one took."""

    def __init__(self) -> None:
        self._size = _FEWEST_RECORDS

    def note(self, records: int, seconds: float) -> None:
        if records >= _FEWEST_RECORDS:
            self._size = max(_FEWEST_RECORDS, int(records * _PART_SECONDS / max(seconds, 1e-3)))

    def of(
        self, records: Sequence[Fetched], before: Positions, after: Positions
    ) -> Iterator[tuple[Sequence[Fetched], Positions]]:
        """Yield each part with the positions after it."""
        while len(records) > self._size:
            part, records = records[: self._size], records[self._size :]
            before = copy.deepcopy(before)
            for record in part:
                before[record.topic]["offsets"][str(record.partition)] = record.offset + 1
            yield part, before
        yield records, after
