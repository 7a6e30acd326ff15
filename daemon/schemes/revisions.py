"""A scheme revision, as it is stored. `Scheme.current` says what it does to a label."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

Moves = dict[str, tuple[str, ...]]
"""From an old label to one new one, to several (a split) or to none (a deletion)."""


class Revision(BaseModel):
    scheme: str
    seq: int
    moves: Moves
    version: Literal[1, 2] = 1
    """Version 1 moves no subgroup with its parent, and keeps no numbering across levels.

    A stored revision keeps its version, since its state's model and measures follow from it.
    """
    parents: dict[str, str] = {}
    """The tree around the moved subgroups, so that a later edition changes nothing here.

    In an edit, the new parent of a label that keeps its name; empty for the top.
    """
    staying: dict[str, str] = {}
    """Subgroups that the new edition lists, each with the retired one that seems its parent."""
    complete: bool = False
    """Whether it names every retired symbol, so that no subgroup follows its parent."""
    edit: bool = False
    """Whether a user edited an own label. Then the labels of the scheme's files follow too."""

    @cached_property
    def targets(self) -> frozenset[str]:
        return frozenset(target for targets in self.moves.values() for target in targets)

    @property
    def changes_lessons(self) -> bool:
        """One that only brings a retired label back leaves all earlier lessons as they were."""
        return bool(self.parents) or any((old,) != new for old, new in self.moves.items())


def in_order(earlier: Iterable[Revision], others: Iterable[Revision]) -> list[Revision]:
    """Join two lists that may share some."""
    known = list(earlier)
    return sorted([*known, *(each for each in others if each not in known)], key=lambda r: r.seq)
