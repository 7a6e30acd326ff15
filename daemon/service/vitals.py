"""What the loop tells the probes, the metrics and the watchdog about itself."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from daemon.arrivals import Arrival
from daemon.engine.engine import Engine, Ingested

RECOVERING = "recovering the state"
STALLED_AFTER_SECONDS = 120
_READERS_STAY_SECONDS = 60


class Vitals:
    hand_over: Callable[[Sequence[Arrival]], Future[Ingested]]
    """Gives a batch of a file's records to the loop, from any thread."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.problem: str | None = RECOVERING
        """Why the daemon is not ready; None when it is."""
        self.cannot_write = False
        self.lag: dict[str, int] = {}
        """Records not yet journalled, by input topic."""
        self.blocked_records: dict[str, int] = {}
        """Offsets that a producer's open transaction keeps from being read, by input topic."""
        self.blocked_seconds: dict[str, float] = {}
        self.unpublished = 0
        self.on_batch: Callable[[int, float], None] = _ignore
        """Gets a committed batch's record count and seconds."""
        self.on_published: Callable[[Sequence[float]], None] = _ignore
        """Gets the seconds from each patent's timestamp to the commit of its prediction."""
        self.read_at = -math.inf
        """When the page or the API last asked the engine for something."""
        self._beat_at = time.monotonic()

    def beat(self) -> None:
        self._beat_at = time.monotonic()

    def has_readers(self) -> bool:
        return time.monotonic() - self.read_at < _READERS_STAY_SECONDS

    def is_healthy(self) -> bool:
        """Whether work moves. The loop beats while idle, waiting for Kafka or recovering."""
        classifier = getattr(self.engine, "classifier", None)
        moved_at = max(self._beat_at, classifier.active_at if classifier else 0.0)
        return time.monotonic() - moved_at < STALLED_AFTER_SECONDS


def _ignore(*_: object) -> None:
    pass
