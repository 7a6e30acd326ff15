"""How many records to commit at once, so that nobody waits for the whole of a long batch."""

from daemon.service.vitals import Vitals

_SECONDS_WITH_READERS = 0.05
_SECONDS_WITHOUT = 0.5
_FEWEST_RECORDS = 10


class Pace:
    """A part's size follows from how long the last one took."""

    def __init__(self, vitals: Vitals) -> None:
        self._vitals = vitals
        self._per_second = 0.0

    @property
    def size(self) -> int:
        seconds = _SECONDS_WITH_READERS if self._vitals.has_readers() else _SECONDS_WITHOUT
        return max(_FEWEST_RECORDS, int(self._per_second * seconds))

    def note(self, records: int, seconds: float) -> None:
        if records >= _FEWEST_RECORDS:
            self._per_second = records / max(seconds, 1e-3)
