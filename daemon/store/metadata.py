"""The single values that a state keeps beside its journal."""

from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from daemon.runtime.errors import StateError
from daemon.store.database import Database
from daemon.store.editions import InForce
from daemon.store.epoch import Epoch, Repair

Positions = dict[str, dict[str, Any]]
"""By topic: its `id` at the broker, and `offsets`, the next offset by partition number as text."""

_T = TypeVar("_T")


class _Stored(Generic[_T]):
    """An attribute that is read from and written to the table `meta`, as JSON."""

    def __init__(self, default: _T, name: str = "") -> None:
        self._default = default
        self._name = name

    def __set_name__(self, _: type, name: str) -> None:
        self._name = self._name or name
        (kind,) = vars(self)["__orig_class__"].__args__
        self._adapter: TypeAdapter[_T] = TypeAdapter(kind)

    def __get__(self, metadata: "Metadata", _: type) -> _T:
        query = "SELECT value FROM meta WHERE name = ?"
        row = metadata.database.sql.execute(query, (self._name,)).fetchone()
        return self._adapter.validate_json(
            row[0] if row else self._adapter.dump_json(self._default)
        )

    def __set__(self, metadata: "Metadata", value: _T) -> None:
        metadata.database.insert("meta", (self._name, self._adapter.dump_json(value)), replace=True)


class Metadata:
    state_id = _Stored[str]("")
    lineage = _Stored[str]("")
    """Changes at a restore, from which `seq` numbers part from those of the lost state."""
    inherited = _Stored[dict[str, int]]({})
    """The lineage that this state was restored from, and the last `seq` that they share."""

    epoch = _Stored[Epoch | None](None)
    later_settings = _Stored[dict[str, Any] | None](None, "settings")
    later_editions = _Stored[InForce | None](None)
    promoted = _Stored[dict[str, str]]({})
    """The learner that an operator chose, by task."""

    base = _Stored[str | None](None)
    """The snapshot that stands in for the journal's start, once text has been dropped."""
    erased_at = _Stored[int](0)
    """The last event that dropped any text."""
    repairs_begun = _Stored[list[Repair]]([])
    """Their snapshots are kept, so that they go on after a restart."""
    _earliest_start = _Stored[int | None](None, "earliest_start")
    _retention_removed = _Stored[bool](False, "retention_removed")
    retained_through = _Stored[int](0)
    """Up to this `seq`, retention has dropped all text that was due."""
    completed_through = _Stored[int](0)
    """Up to this one, it has dropped the text of patents with every label that it waits for."""

    positions = _Stored[Positions]({})
    may_take_over = _Stored[bool](False)
    """Set by `seek`: the next start may claim a consumer group that another state used."""
    resumed_at = _Stored[float](0.0)
    """Written to find out whether a full disk has room again."""

    def __init__(self, database: Database) -> None:
        self.database = database

    @property
    def earliest_start(self) -> int:
        """Learning cannot start again before this `seq`: retention dropped text that it needs."""
        if (seq := self._earliest_start) is not None:
            return seq
        # Formats 1 and 2 kept no snapshot from before the base.
        return int(self.base.partition("-")[0]) if self._retention_removed and self.base else 0

    @earliest_start.setter
    def earliest_start(self, seq: int) -> None:
        self._earliest_start = seq

    def move_base(self, name: str | None) -> None:
        """In an older format `earliest_start` follows from the base, so it is stored first."""
        self._earliest_start, self.base = self.earliest_start, name

    def current_epoch(self) -> Epoch:
        if (epoch := self.epoch) is None:
            raise StateError(f"{self.database.path.parent} holds no model yet")
        return epoch

    def current_editions(self) -> InForce:
        return self.later_editions or self.current_epoch().editions

    def current_settings(self) -> dict[str, Any]:
        """Return the settings that the state last ran with."""
        return self.later_settings or self.current_epoch().settings
