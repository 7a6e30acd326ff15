"""The `Scheme` type: all that is known of labels apart from their examples."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from daemon.schemes.edition import NO_EDITION, Edition
from daemon.schemes.revisions import Moves, Revision

BORROWED = " [IPC title]"


@dataclass(frozen=True)
class Scheme(ABC):
    """A scheme under one edition and one list of revisions.

    A subclass says how labels are spelled, and what the spelling alone tells of their place. The
    edition adds titles and the rest of the tree. Every method also takes labels that it lacks.
    """

    name: str
    edition: Edition = NO_EDITION
    revisions: tuple[Revision, ...] = ()

    levels: ClassVar[tuple[str, ...]]
    """What a task's `level` may be, from the top down."""
    by_theme: ClassVar[bool] = False
    """Whether each theme has a model, and a confirmed set, of its own."""
    is_own: ClassVar[bool] = False

    # Spelling

    @property
    def spelling_key(self) -> tuple[str, ...]:
        """All that decides how the scheme reads a file."""
        return (self.name,)

    @abstractmethod
    def normalise(self, text: str) -> str:
        """Return the one spelling of a label, or raise `SymbolError`."""

    def folded(self, label: str) -> str:
        """Return what the ways of writing one normalised label share. It is never shown."""
        return label

    def are_normal(self, texts: Iterable[Any]) -> bool:
        """Tell quickly that these need no `normalise`. A needless no only costs time."""
        return False

    def node(self, text: str) -> str:
        """Like `normalise`, for any place in the tree, even one that no patent can bear."""
        return self.normalise(text)

    def as_printed(self, node: str) -> str:
        """Return a place in the tree as the scheme's own pages print it."""
        return node

    # Levels

    @abstractmethod
    def cut(self, label: str, level: str) -> str | None:
        """Return what a label counts as at `level`; None if it does not reach that far."""

    def at_level(self, labels: Iterable[str], level: str) -> tuple[str, ...]:
        return tuple({cut: None for label in labels if (cut := self.cut(label, level))})

    def levels_to(self, level: str) -> tuple[str, ...]:
        """Return the levels at which a hierarchical task answers, its own last."""
        return self.levels[: self.levels.index(level) + 1]

    def section(self, label: str) -> str:
        """Return the part of the scheme under which a label is measured. There are few."""
        return "all"

    # Tree

    @abstractmethod
    def spelled_parent(self, label: str) -> str | None:
        """Return the nearest ancestor that the label's spelling shows."""

    def spelled_lineage(self, label: str) -> list[str]:
        """The label, and then the ancestors that its spelling shows, nearest first."""
        parent = self.spelled_parent(label)
        return [label, *self.spelled_lineage(parent)] if parent else [label]

    def parent(self, label: str) -> str | None:
        number = self.edition.number(label)
        if number is None:
            return self.spelled_parent(label)
        parent = self.edition.parents[number]
        return self.edition.labels[parent] if parent >= 0 else None

    def ancestors(self, label: str) -> list[str]:
        """From the root down to the label's parent."""
        found = []
        while parent := self.parent(label):
            found.append(label := parent)
        return found[::-1]

    def path(self, label: str) -> list[str]:
        """From the top level down to the label. It holds the label's cut at each level."""
        return [*self.ancestors(label), label]

    def children(self, label: str | None) -> list[str]:
        """In the files' order. The children of None are the roots."""
        number = -1 if label is None else self.number(label)
        if number is None:
            return []
        return [self.edition.labels[child] for child in self.edition.children(number)]

    def labels(self, level: str) -> Iterator[str]:
        """Yield every label of the edition that a task at `level` can suggest."""
        listed = map(self.edition.labels.__getitem__, range(len(self.edition)))
        return (label for label in listed if self.cut(label, level) == label)

    def number(self, label: str) -> int | None:
        """Return the label's place in the edition."""
        return self.edition.number(label)

    def lacks(self, label: str) -> bool:
        """Without titles of its own, a scheme has no list that could lack a label."""
        return self.edition.has_own_titles and self.number(label) is None

    # Titles

    def title(self, label: str) -> str | None:
        """Return the title as it is shown."""
        number = self.number(label)
        if number is None or not (title := self.edition.titles[number]):
            return None
        return title + BORROWED if self.edition.borrowed[number] else title

    def description(self, label: str) -> str:
        number = self.number(label)
        return "" if number is None else self.edition.descriptions[number]

    def text(self, label: str) -> str:
        """Return the words that a learner may match: the bare title and the description."""
        if (number := self.number(label)) is None:
            return ""
        return f"{self.edition.titles[number]} {self.edition.descriptions[number]}".strip()

    # Revisions

    @cached_property
    def retired(self) -> tuple[str, ...]:
        """The labels that edits have taken away. A model may know them until its next repair."""
        edited = {old: None for each in self.revisions if each.edit for old in each.moves}
        return tuple(old for old in edited if old not in self.current([old], sys.maxsize))

    def revision(
        self, seq: int, moves: Moves, editions: Sequence[Edition], *, complete: bool = False
    ) -> Revision:
        """Make a revision, given the editions that the state has had, oldest first."""
        return Revision(scheme=self.name, seq=seq, moves=moves, version=2, complete=complete)

    def current(
        self, labels: Sequence[str], written_at: int, until: int | None = None
    ) -> Sequence[str]:
        """Return labels as the revisions, or those before `until`, have left them."""
        if not self.revisions:
            return labels
        revisions = [each for each in self.revisions if until is None or each.seq < until]
        revised = (self._revised(label, written_at, revisions) for label in labels)
        return [*dict.fromkeys(filter(None, revised))]

    def source_of(self, label: str, revision: Revision) -> str | None:
        """Return the nearest of a revision's old labels that covers this one."""
        covering = self._covering(label, revision)
        return next((each for each in covering if each in revision.moves), None)

    def successor(self, label: str, source: str, revision: Revision) -> str | None:
        """A split label still counts at the levels on which all of its successors agree."""
        targets = revision.moves[source]
        if source in targets:
            return label
        if len(targets) == 1:
            return self._carried(label, source, targets[0], revision)
        return self._shared_ancestor(targets) if targets else None

    def is_in_doubt(self, label: str, source: str, revision: Revision) -> bool:
        """Whether a patent with this label needs an examiner's look after the revision."""
        return len(revision.moves[source]) > 1

    def _revised(self, label: str, written_at: int, revisions: Sequence[Revision]) -> str | None:
        for index, revision in enumerate(revisions):
            if (source := self.source_of(label, revision)) is None:
                continue
            # A label that a revision has since given a new meaning is current, not retired.
            names = {source, label} if revision.version > 1 else {source}
            if any(each.seq < written_at and names & each.targets for each in revisions[index:]):
                continue
            if (moved := self.successor(label, source, revision)) is None:
                return None
            label = moved
        return label

    def _covering(self, label: str, revision: Revision) -> Iterable[str]:
        """The label, and then those whose move takes it along, nearest first."""
        return self.spelled_lineage(label)

    def _carried(self, label: str, source: str, target: str, revision: Revision) -> str:
        return target + label[len(source) :]

    def _shared_ancestor(self, targets: Sequence[str]) -> str | None:
        first, *others = map(self.spelled_lineage, targets)
        return next((each for each in first if all(each in other for other in others)), None)
