"""What every reader takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(frozen=True)
class ReadOptions:
    """`columns` maps a field to a table's header; `languages` are in order of preference."""

    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    languages: tuple[str, ...] = ("en", "ja")


class Record(NamedTuple):
    """A labelled record, a patent or a label message, not yet validated."""

    fields: dict[str, Any]
    where: str


class Problem(NamedTuple):
    """A broken document or a refused file. `detail` never quotes patent text."""

    where: str
    reason: str
    detail: str
    raw: bytes | None = None

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}: {self.detail}"
