"""Keep the ranking of the queue within its share of a core."""

import time
from collections.abc import Callable, Sequence

_SLICE_SECONDS, _BURST_SECONDS = 0.06, 4.0
_SHARE, _SHARE_UNWATCHED = 0.2, 0.02
_WATCHED_SECONDS = 600
_FEWEST, _MOST = 32, 500


class Pace:
    """Time that was not used is saved up, so that a short queue follows each label at once."""

    def __init__(self) -> None:
        self.batch = _FEWEST
        """How many patents are ranked in about one slice."""
        self._credit = 0.0
        self._counted_at = time.monotonic()
        self._watched_until = 0.0

    def note_reader(self) -> None:
        self._watched_until = time.monotonic() + _WATCHED_SECONDS

    def has_time(self) -> bool:
        now = time.monotonic()
        share = _SHARE if now < self._watched_until else _SHARE_UNWATCHED
        self._credit = min(_BURST_SECONDS, self._credit + share * (now - self._counted_at))
        self._counted_at = now
        return self._credit > 0

    def run(self, rerank: Callable[[Sequence[int]], None], seqs: Sequence[int]) -> bool:
        """Return whether there was any work."""
        if seqs:
            started = time.monotonic()
            rerank(seqs)
            seconds = max(time.monotonic() - started, 1e-6)
            self._credit = max(-_BURST_SECONDS, self._credit - seconds)
            self.batch = min(max(_FEWEST, int(len(seqs) * _SLICE_SECONDS / seconds)), _MOST)
        return bool(seqs)
