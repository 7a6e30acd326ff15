"""A user's own scheme: free text, with a tree by separator or by file."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from daemon.schemes.scheme import Scheme
from daemon.schemes.spelling import SymbolError, quote

NONE_OF_THESE = "(none)"
"""The label of a patent that was read and fits no other. An empty list would retract."""
MAX_LABEL_LENGTH = 256
MAX_LABEL_DEPTH = 12

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_SPACE_AT_A_MARK = re.compile(r" (?=\W)|(?<=\W) ")


def folded(name: str) -> str:
    """Return a name of the user's own without its case and spacing.

    >>> folded("Energy /  Heat Pumps")
    'energy/heat pumps'
    """
    words = unicodedata.normalize("NFKC", name).casefold().split()
    return _SPACE_AT_A_MARK.sub("", " ".join(words))


@dataclass(frozen=True)
class OwnScheme(Scheme):
    """A level is a depth in the tree. A shallower label counts as itself, as branches differ."""

    separator: str | None = None

    levels = (*"123456789", "full")
    is_own = True

    @property
    def spelling_key(self) -> tuple[str, ...]:
        return self.name, self.separator or ""

    def normalise(self, text: str) -> str:
        label = text.strip()
        if len(label) > MAX_LABEL_LENGTH:
            raise SymbolError(f"{quote(label)} is longer than {MAX_LABEL_LENGTH} characters")
        if not label:
            raise SymbolError("a label is blank")
        if _CONTROL.search(label):
            raise SymbolError(f"{quote(label)} holds a line break or other control character")
        if self.separator and not all(map(str.strip, label.split(self.separator))):
            raise SymbolError(f"{quote(label)} has nothing on one side of {self.separator!r}")
        if self.separator and label.count(self.separator) >= MAX_LABEL_DEPTH:
            raise SymbolError(f"{quote(label)} is more than {MAX_LABEL_DEPTH} levels deep")
        return NONE_OF_THESE if label.lower() == NONE_OF_THESE else label

    def folded(self, label: str) -> str:
        return folded(label)

    def cut(self, label: str, level: str) -> str | None:
        return label if level == "full" else self.path(label)[: int(level)][-1]

    def levels_to(self, level: str) -> tuple[str, ...]:
        # New labels may deepen the tree at any time, and a model's levels are fixed.
        return ("1", "2", "full") if level == "full" else super().levels_to(level)

    def spelled_parent(self, label: str) -> str | None:
        return (label.rpartition(self.separator)[0].strip() or None) if self.separator else None

    def lacks(self, label: str) -> bool:
        return label != NONE_OF_THESE and super().lacks(label)

    def text(self, label: str) -> str:
        """A label of free text says something by itself."""
        name = label.rpartition(self.separator)[2] if self.separator else label
        return "" if label == NONE_OF_THESE else f"{name} {super().text(label)}".strip()


def exclusive(selected: Sequence[str]) -> Sequence[str]:
    """Select "none of these" alone if it ranks first, and otherwise not at all."""
    if NONE_OF_THESE not in selected:
        return selected
    return (
        selected[:1]
        if selected[0] == NONE_OF_THESE
        else [s for s in selected if s != NONE_OF_THESE]
    )
