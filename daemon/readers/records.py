"""What every reader takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from daemon.schemes import OFFICIAL

if TYPE_CHECKING:
    from daemon.readers.columns import Header


@dataclass(frozen=True)
class ReadOptions:
    """`columns` maps a field to a table's header; `languages` are in order of preference."""

    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    languages: tuple[str, ...] = ("en", "ja")
    own_schemes: Mapping[str, str] = field(default_factory=dict)
    """The separator, if any, between the levels of a label in each of the user's own schemes."""
    on_header: Callable[[str, "Header"], None] = lambda where, header: None
    """Told how each table's columns were understood."""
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


class Problem(NamedTuple):
    """A broken document or a refused file. `detail` never quotes patent text."""

    where: str
    reason: str
    detail: str
    raw: bytes | None = None

    def __str__(self) -> str:
        # A name inside an archive may hold terminal escapes.
        line = f"{self.where}: {self.reason}: {self.detail}"
        return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def unsupported(where: str, name: str, advice: str = "") -> Problem:
    """Refuse a format by its name."""
    return Problem(where, "unsupported_format", f"{name} is not supported{advice and '; '}{advice}")


def undecodable(where: str, encoding: str | None) -> Problem:
    """Report bytes that are not text in the encoding that was asked for."""
    detail = (
        f"the text is not {encoding or 'UTF-8'}; name its encoding with --encoding, "
        "such as cp932 (Shift JIS), cp1252 or utf-16"
    )
    return Problem(where, "invalid_encoding", detail)
