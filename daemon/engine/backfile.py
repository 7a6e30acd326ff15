"""Learn a back-file as fast as it can be read."""

import sys
from collections.abc import Iterable, Iterator

from daemon.arrivals import Arrival, batched
from daemon.config.model import Snapshots
from daemon.engine.engine import Engine
from daemon.store.journal import Kind


def ingest(
    engine: Engine, arrivals: Iterable[Arrival], schedule: Snapshots | None = None
) -> Iterator[list[bytes]]:
    """Yield each committed batch's prediction messages."""
    # Nobody waits for this state to restart, so only the clock calls for a snapshot.
    by_clock = schedule and schedule.model_copy(update={"every_events": sys.maxsize})
    for batch in batched(arrivals):
        yield engine.ingest(batch)
        if by_clock:
            engine.snapshotter.tick(engine.classifier, by_clock)


def learn_again(engine: Engine, after: int) -> None:
    """Pass once more over the labelled patents that came after a journal position."""
    with engine.writing():
        engine.record(Kind.PASS, {"after": after})
