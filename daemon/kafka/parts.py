"""Commit a fetched batch in parts, so that a reader never waits for all of it."""

import copy
from collections.abc import Iterator, Sequence

from daemon.kafka.merge import Fetched
from daemon.service.pace import Pace
from daemon.store.metadata import Positions


def parts(
    records: Sequence[Fetched], before: Positions, after: Positions, pace: Pace
) -> Iterator[tuple[Sequence[Fetched], Positions]]:
    """Yield each part with the positions after it."""
    while len(records) > (size := pace.size):
        part, records = records[:size], records[size:]
        before = copy.deepcopy(before)
        for record in part:
            before[record.topic]["offsets"][str(record.partition)] = record.offset + 1
        yield part, before
    yield records, after
