"""A scheme revision, as it is stored. `Scheme.current` says what it does to a label."""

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
    """The tree around the moved subgroups, so that a later edition changes nothing here."""

    @cached_property
    def targets(self) -> frozenset[str]:
        return frozenset(target for targets in self.moves.values() for target in targets)
