"""Say why a start with an empty cache of kernels is slow."""

import logging
import time
from functools import cache

from numba.core import event

log = logging.getLogger(__name__)
_QUIET_SECONDS = 3
_SECONDS_BETWEEN_LINES = 5


class _Progress(event.Listener):
    def __init__(self) -> None:
        self._depth = self._kernels = 0
        self._started_at = self._seconds = 0.0
        self._next_line = _QUIET_SECONDS

    def on_start(self, _: event.Event) -> None:
        # A kernel's callees are compiled within its own compilation.
        if not self._depth:
            self._started_at = time.monotonic()
        self._depth += 1

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if self._depth:
            return
        self._kernels += 1
        self._seconds += time.monotonic() - self._started_at
        if self._seconds >= self._next_line:
            self._next_line = int(self._seconds) + _SECONDS_BETWEEN_LINES
            log.info(
                "compiling kernels, which later starts reuse: %d done in %.0f s",
                self._kernels,
                self._seconds,
            )


@cache
def log_progress() -> None:
    event.register("numba:compile", _Progress())  # type: ignore[no-untyped-call]
