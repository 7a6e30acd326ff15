"""How a table's columns were understood."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Role = Literal["", "main", "further", "grant", "application"]


@dataclass(frozen=True)
class Layout:
    """What the cells of a site's export cannot show.

    `A|B` is either header. `A+B` is a field that is spread over several columns.
    """

    name: str
    marks: tuple[str, ...]
    """A table is in this layout if it has all of these headers."""
    headers: Mapping[str, str] = field(default_factory=dict)
    country: str = ""
    """The office whose numbers it writes without a prefix."""
    drops_zeros: bool = False
    """It writes a subgroup as a number, so that 8/2 is 8/02."""
    splits_text: bool = False
    """The rest of a patent's text is in another table."""
    own_ids: str = ""
    """The key of a header of ids that look like publication numbers, but are the site's own."""
    splits_names: bool = False
    """It puts a semicolon between a surname and a first name."""
    is_verbatim: bool = False
    """Its ids and texts are those of messages, and need no tidying."""


class Column(NamedTuple):
    positions: tuple[int, ...]
    header: str
    """As `header_key` gives it."""
    is_named: bool = True
    """Whether a flag or a standard header gave it, as opposed to its cells."""
    role: Role = ""
    lang: str = ""


class Header(NamedTuple):
    names: tuple[str, ...]
    layout: Layout
    columns: dict[str, list[Column]]
    """For each field, the best first."""
    samples: list[tuple[str, ...]]
    """The start of each column's first cells."""

    def field_at(self, position: int) -> str | None:
        for name, columns in self.columns.items():
            if any(position in column.positions for column in columns):
                return name
        return None

    def as_data(self) -> dict[str, Any]:
        columns = [
            {"header": name, "field": self.field_at(at), "samples": list(samples)}
            for at, (name, samples) in enumerate(zip(self.names, self.samples, strict=False))
            if name
        ]
        return {"layout": self.layout.name, "columns": columns}
