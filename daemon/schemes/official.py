"""The patent offices' schemes."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from daemon.schemes import spelling
from daemon.schemes.scheme import Scheme

_HEADING = re.compile("[A-HY]([0-9]{2})?")
_SUBCLASS_LENGTH = 4
_TERM_LENGTH = 9
_INDEXING_GROUP = re.compile("([A-H][0-9]{2}[A-Z])20*([1-9][0-9]{0,2})")


class Ipc(Scheme):
    """Section, class, subclass, main group and subgroups: H, H01, H01M, H01M10, H01M10/05.

    The tree holds a main group as H01M10. H01M10/00 is the same place as a label of the subgroup
    level: it has the main group's title and children, and the main group for a parent.
    """

    levels = ("subclass", "group", "subgroup", "full")

    def normalise(self, text: str) -> str:
        return spelling.normalise(self.name, text)

    def are_normal(self, texts: Iterable[Any]) -> bool:
        return spelling.are_normal(self.name, texts)

    def node(self, text: str) -> str:
        if _HEADING.fullmatch(heading := text.strip().upper()):
            return heading
        return self.normalise(text).removesuffix("/00")

    def cut(self, label: str, level: str) -> str | None:
        return spelling.CUTS[level](label) if len(label) >= _SUBCLASS_LENGTH else None

    def spelled_parent(self, label: str) -> str | None:
        for mark in "@,/:":
            if mark in label:
                return label.rpartition(mark)[0]
        return next((label[:length] for length in (4, 3, 1) if len(label) > length), None)

    def path(self, label: str) -> list[str]:
        cuts = [*{cut: None for level in self.levels if (cut := self.cut(label, level))}]
        by_dots = [each for each in super().path(label) if len(each) >= _SUBCLASS_LENGTH]
        # The dots put H01M2004/021 below H01M4, but at group level it counts as H01M2004.
        return by_dots if set(cuts) <= set(by_dots) else cuts

    def labels(self, level: str) -> Iterator[str]:
        if level in ("subgroup", "full"):
            yield from (f"{group}/00" for group in super().labels("group"))
        yield from super().labels(level)

    def number(self, label: str) -> int | None:
        return self.edition.number(label.removesuffix("/00"))


class Cpc(Ipc):
    """Adds section Y, and indexing groups that mirror a main group: H01M2004 for H01M4."""

    def title(self, label: str) -> str | None:
        mirrored = self.number(label) is None and _INDEXING_GROUP.fullmatch(label)
        return super().title(mirrored[1] + mirrored[2] if mirrored else label)


class Fterm(Scheme):
    """Theme, viewpoint and number, and at times one more character: 4J100BC04Q."""

    levels = ("term", "full")
    by_theme = True

    def normalise(self, text: str) -> str:
        return spelling.normalise(self.name, text)

    def cut(self, label: str, level: str) -> str | None:
        return spelling.CUTS[level](label)

    def spelled_parent(self, label: str) -> str | None:
        return label[:_TERM_LENGTH] if len(label) > _TERM_LENGTH else None

    def number(self, label: str) -> int | None:
        # The trees list no added characters, so such a term takes the title of its plain form.
        number = self.edition.number(label)
        return self.edition.number(label[:_TERM_LENGTH]) if number is None else number


OFFICIAL: dict[str, Scheme] = {
    scheme.name: scheme for scheme in (Ipc("ipc"), Cpc("cpc"), Ipc("fi"), Fterm("fterm"))
}
"""The one list of schemes that need no settings."""
