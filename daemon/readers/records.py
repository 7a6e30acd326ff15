"""What every reader takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from daemon.readers.headers import Header
from daemon.schemes import OFFICIAL


@dataclass(frozen=True)
class ReadOptions:
    """`languages` are in order of preference."""

    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's header for a field, or "" to read no column as that field."""
    languages: tuple[str, ...] = ("en", "ja")
    own_schemes: Mapping[str, str] = field(default_factory=dict)
    """The separator, if any, between the levels of a label in each of the user's own schemes."""
    on_header: Callable[[str, Header], None] = lambda where, header: None
    """Told how each table's columns were understood, also where that is too little to read it."""
    warns: bool = True
    """Whether to log the columns that may have been overlooked."""
    needs_labels: bool = True

    @property
    def schemes(self) -> tuple[str, ...]:
        return (*OFFICIAL, *self.own_schemes)


class Row(NamedTuple):
    """A row of the user's table as it came. The rows of one table share one `headers`."""

    headers: tuple[str, ...]
    cells: Sequence[object]


@dataclass(slots=True)
class Record:
    """A labelled record, a patent or a label message, not yet validated."""

    fields: dict[str, Any]
    where: str
    row: Row | None = None
