"""Scheme revisions: what a concordance table does to a symbol."""

import re
from collections.abc import Sequence
from functools import cached_property

from pydantic import BaseModel

from daemon.schemes.spelling import cut

_LEVELS = ("subgroup", "group", "subclass")
_GROUP_END = re.compile("[/:]")


class Revision(BaseModel):
    """`moves` maps an old symbol to one new one, to several (a split) or to none (a deletion).

    A move of a subclass or group carries everything below it.
    """

    scheme: str
    seq: int
    moves: dict[str, tuple[str, ...]]

    @cached_property
    def targets(self) -> frozenset[str]:
        return frozenset(target for targets in self.moves.values() for target in targets)

    def source_of(self, symbol: str) -> str | None:
        """Return the most specific old symbol that covers this one."""
        levels = ("term",) if self.scheme == "fterm" else _LEVELS
        lineage = (symbol, symbol.partition("@")[0], *(cut(symbol, level) for level in levels))
        return next((each for each in lineage if each in self.moves), None)

    def move(self, symbol: str, source: str) -> str | None:
        targets = self.moves[source]
        if source in targets:
            return symbol
        if len(targets) != 1:
            return self._shared_ancestor(targets)
        # Numbering below a class survives only where the class keeps its level.
        same_level = _depth(source) == _depth(targets[0])
        return targets[0] + symbol[len(source) :] if same_level else targets[0]

    def _shared_ancestor(self, targets: Sequence[str]) -> str | None:
        """A split symbol still counts at the levels on which all of its successors agree."""
        for level in () if self.scheme == "fterm" else _LEVELS:
            ancestors = {cut(target, level) for target in targets}
            if len(ancestors) == 1 and None not in ancestors:
                return ancestors.pop()
        return None


def revise(symbol: str, written_at: int, revisions: Sequence[Revision]) -> str | None:
    """Carry a symbol written at one journal position through one scheme's revisions."""
    for index, revision in enumerate(revisions):
        source = revision.source_of(symbol)
        if source is None:
            continue
        # A symbol that a revision has since given a new meaning is current, not retired.
        if any(each.seq < written_at and source in each.targets for each in revisions[index:]):
            continue
        moved = revision.move(symbol, source)
        if moved is None:
            return None
        symbol = moved
    return symbol


def _depth(symbol: str) -> tuple[bool, bool, bool, bool]:
    return len(symbol) > 4, bool(_GROUP_END.search(symbol)), "," in symbol, "@" in symbol
