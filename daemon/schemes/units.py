"""A task's `units`: which examining unit handles each part of a scheme."""

from dataclasses import dataclass, field
from pathlib import Path

from daemon.schemes.files.source import Source
from daemon.schemes.files.tables import LABEL_HEADERS
from daemon.schemes.scheme import Scheme

MAX_NAME_LENGTH = 256


@dataclass(frozen=True)
class Units:
    listed: dict[str, str] = field(default_factory=dict)
    """The unit of each listed place in the tree."""

    def of(self, scheme: Scheme, label: str) -> str | None:
        """The label itself decides, or else its nearest listed ancestor."""
        place: str | None = label
        while place and place not in self.listed:
            place = scheme.parent(place)
        return self.listed[place] if place else None


def read_units(scheme: Scheme, path: Path) -> Units:
    """Read a CSV or TSV file of symbol and unit name, with or without a header."""
    source, listed = Source.read(path), dict[str, str]()
    for index, (line, (symbol, *names)) in enumerate(source.rows()):
        if not index and _is_header(scheme, symbol, names):
            continue
        if not names or not names[0] or any(names[1:]):
            cause = "expected a symbol and a unit's name; quote a text that holds a comma"
            raise source.error(line, cause)
        if len(name := " ".join(names[0].split())) > MAX_NAME_LENGTH:
            raise source.error(line, f"the unit's name is longer than {MAX_NAME_LENGTH} characters")
        with source.at(line):
            place = scheme.node(symbol)
        if listed.setdefault(place, name) != name:
            raise source.error(line, f"{place!r} already belongs to {listed[place]!r}")
    if not listed:
        raise source.error(None, "lists no unit")
    return Units(listed)


def _is_header(scheme: Scheme, symbol: str, names: list[str]) -> bool:
    is_named = symbol.lower() in (*LABEL_HEADERS, scheme.name.lower())
    return is_named or "".join(names).lower() in ("unit", "unit name")
