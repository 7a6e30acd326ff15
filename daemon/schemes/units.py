"""A task's `units`: which examining unit handles each part of a scheme."""

from dataclasses import dataclass, field
from pathlib import Path

from daemon.schemes.scheme import Scheme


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
    from daemon.schemes.files.unit_tables import listed_units

    return Units(listed_units(scheme, path))
