"""The patent offices' schemes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from daemon.schemes import spelling
from daemon.schemes.edition import Edition
from daemon.schemes.revisions import Moves, Revision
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

    def as_printed(self, node: str) -> str:
        return f"{node}/00" if self.cut(node, "group") == node else node

    def cut(self, label: str, level: str) -> str | None:
        return spelling.CUTS[level](label) if len(label) >= _SUBCLASS_LENGTH else None

    def section(self, label: str) -> str:
        return label[0]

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

    def revision(
        self, seq: int, moves: Moves, editions: Sequence[Edition], *, complete: bool = False
    ) -> Revision:
        # The newest edition lacks the retired subgroups, and an older one has their dots.
        groups = sorted({self.cut(old, "group") or "" for old in moves if "/" in old})
        parents = {
            edition.labels[number]: edition.labels[edition.parents[number]]
            for edition in editions
            for group in map(edition.number, groups)
            if group is not None
            for number in range(group + 1, edition.ends[group])
            if edition.placed[number]
        }
        revision = super().revision(seq, moves, editions, complete=complete)
        revision.parents = parents
        revision.staying = dict(self._staying(groups, revision))
        return revision

    def _staying(self, groups: Sequence[str], revision: Revision) -> Iterator[tuple[str, str]]:
        """Yield each subgroup that the edition lists, with the retired one that would take it."""
        edition = self.edition
        dropped = {old for old in revision.moves if self.lacks(old)}
        for group in map(edition.number, groups if dropped else ()):
            for number in range(group + 1, edition.ends[group]) if group is not None else ():
                source = self.source_of(label := edition.labels[number], revision)
                if not source or source in self.spelled_lineage(label) or edition.borrowed[number]:
                    continue
                # A main group is implied by its subgroups, so it never seems to be dropped.
                if source in dropped or source.endswith("/00"):
                    yield label, source

    def is_in_doubt(self, label: str, source: str, revision: Revision) -> bool:
        targets, is_by_dots = revision.moves[source], source not in self.spelled_lineage(label)
        if len(targets) != 1:
            return bool(targets) and not (is_by_dots and source in targets)
        guessed = is_by_dots and label not in revision.parents and not source.endswith("/00")
        return source not in targets and (guessed or _depth(targets[0]) < _depth(source))

    def _covering(self, label: str, revision: Revision) -> Iterator[str]:
        for each in self.spelled_lineage(label):
            if revision.version > 1 and not revision.complete and each == self.cut(label, "group"):
                yield from self._above_by_dots(self.cut(label, "subgroup") or label, revision)
            yield each

    def _above_by_dots(self, subgroup: str, revision: Revision) -> Iterator[str]:
        """Where no edition had the dots, guess from the digits: /10805 lies below /108."""
        # A subgroup that receives patents lives on, whatever becomes of its parent.
        while subgroup not in revision.targets and "/" in subgroup:
            if subgroup in revision.staying:
                return
            group, _, digits = subgroup.partition("/")
            by_digits = subgroup[:-1] if len(digits) > 2 else group
            subgroup = revision.parents.get(subgroup, by_digits)
            if "/" in subgroup:
                yield subgroup
        if subgroup not in revision.targets:
            yield f"{subgroup}/00"

    def _carried(self, label: str, source: str, target: str, revision: Revision) -> str:
        if _depth(source) == _depth(target) and source in self.spelled_lineage(label):
            return super()._carried(label, source, target, revision)
        if revision.version == 1:
            return target
        # A target above the label's level would leave it teaching nothing at its own.
        if len(target) == _SUBCLASS_LENGTH:
            return target + label[_SUBCLASS_LENGTH:]
        is_too_shallow = self.cut(label, "subgroup") and not self.cut(target, "subgroup")
        return f"{target}/00" if is_too_shallow else target

    def _shared_ancestor(self, targets: Sequence[str]) -> str | None:
        for level in ("subgroup", "group", "subclass"):
            cuts = {self.cut(target, level) for target in targets}
            if len(cuts) == 1 and None not in cuts:
                return cuts.pop()
        return None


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

    def _shared_ancestor(self, targets: Sequence[str]) -> None:
        return None


def _depth(symbol: str) -> tuple[bool, ...]:
    is_subgroup = "/" in symbol or ":" in symbol
    return len(symbol) > _SUBCLASS_LENGTH, is_subgroup, "," in symbol, "@" in symbol


OFFICIAL: dict[str, Scheme] = {
    scheme.name: scheme for scheme in (Ipc("ipc"), Cpc("cpc"), Ipc("fi"), Fterm("fterm"))
}
"""The one list of schemes that need no settings."""
BY_THEME = frozenset(name for name, scheme in OFFICIAL.items() if scheme.by_theme)
