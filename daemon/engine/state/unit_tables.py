"""The units tables that rankings were made with, and which labels each leaves undivided."""

from functools import lru_cache

from daemon.engine.state.tasks import Tasks
from daemon.schemes import Scheme
from daemon.schemes.units import Units
from daemon.store.editions import Editions

_OPEN_TABLES = 16
_REMEMBERED_LABELS = 2**14


class UnitTable:
    def __init__(self, scheme: Scheme, units: Units) -> None:
        self.scheme = scheme
        self.unit_of = lru_cache(_REMEMBERED_LABELS)(lambda label: units.of(scheme, label))
        self.divided = {each for place in units.listed for each in scheme.ancestors(place)}
        """The places that have a listed place below them."""


class UnitTables:
    def __init__(self, tasks: Tasks, stored: Editions) -> None:
        self._tasks = tasks
        self._stored = stored
        self._open: dict[tuple[str, str], UnitTable] = {}

    def get(self, task: str, digest: str) -> UnitTable:
        """Return a table in the tree of the edition in force."""
        scheme, table = self._tasks.scheme(task), self._open.get((task, digest))
        if table is None or table.scheme is not scheme:
            if len(self._open) >= _OPEN_TABLES:
                self._open.clear()
            table = self._open[task, digest] = UnitTable(scheme, self._stored.units(digest))
        return table
