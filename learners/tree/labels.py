"""The labels of one level, and their places in the tree."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from learners.arrays import Ints, with_room
from learners.labels import Labels

COMMONEST = 24


class Tree(Protocol):
    """What a model asks of a scheme. Levels are numbered from the top."""

    @property
    def depth(self) -> int: ...

    @property
    def extends(self) -> str:
        """The scheme whose every symbol is a label here too, if there is one."""

    def cut(self, label: str, level: int) -> str | None:
        """Return what a label counts as at a level; None if it does not reach that far."""

    def parent(self, label: str) -> str | None:
        """Return the nearest ancestor, which may be of the same level."""


class PlainLabels:
    """The tree of labels that have no order among them."""

    depth, extends = 1, ""

    def cut(self, label: str, level: int) -> str | None:
        return label

    def parent(self, label: str) -> str | None:
        return None


class LevelLabels(Labels):
    """A label's parent is its cut at the level above. The top level has one parent, numbered 0."""

    _ARRAYS = ("examples", "parents", "broader", "commonest")
    _saved = ("names", *_ARRAYS)

    def __init__(self, tree: Tree, above: "LevelLabels | None" = None) -> None:
        super().__init__()
        self.level: int = above.level + 1 if above else 0
        self.tree, self.above = tree, above
        self.examples = np.zeros(0, np.int32)
        self.parents = np.zeros(0, np.int32)
        self.broader = np.zeros(0, np.int32)
        """The label of this level that each lies under, as subgroups do by their dots; or -1."""
        self.commonest = np.zeros(COMMONEST, np.int32)
        """For each parent in turn, its children with most examples, plus 1; 0 is a free place."""
        self._under: defaultdict[str, list[int]] = defaultdict(list)
        self._placed = 0
        """How many labels `_under` has."""
        self._edges: tuple[int, Ints] = -1, np.zeros((0, 2), np.int32)

    @property
    def nbytes(self) -> int:
        return super().nbytes + sum([int(getattr(self, name).nbytes) for name in self._ARRAYS])

    def cut(self, symbol: str) -> str | None:
        return self.tree.cut(symbol, self.level)

    def intern(self, names: Sequence[str]) -> list[int]:
        known = self.count
        labels = super().intern(names)
        if self.count > known:
            self._link(known)
        return labels

    def relink(self) -> None:
        """Read every label's place anew, as the tree may have changed."""
        self._clear_caches()
        self._link(0)

    def lineage(self, name: str | None) -> Iterator[str]:
        """Yield a label and then its ancestors."""
        while name:
            yield name
            name = self.tree.parent(name)

    def under(self, symbol: str) -> Sequence[int]:
        """Return the labels at or below any place in the tree."""
        for label in range(self._placed, self.count):
            for ancestor in self.lineage(self.names[label]):
                self._under[ancestor].append(label)
        self._placed = self.count
        return self._under.get(symbol, ())

    def edges(self) -> Ints:
        """Return the pairs of a label and its nearest ancestor, where that is a label too."""
        if self._edges[0] != self.count:
            above = [self.ids.get(self.tree.parent(name) or "", -1) for name in self.names]
            pairs = [pair for pair in enumerate(above) if pair[1] >= 0]
            self._edges = self.count, np.array(pairs, np.int32).reshape(-1, 2)
        return self._edges[1]

    @contextmanager
    def restored_afterwards(self) -> Iterator[None]:
        """Take back the labels that are added meanwhile, which must learn nothing."""
        count, arrays = self.count, {name: getattr(self, name) for name in self._ARRAYS}
        try:
            yield
        finally:
            for label in reversed(range(count, self.count)):
                for ancestor in self.lineage(self.names[label]) if label < self._placed else ():
                    self._under[ancestor].pop()
            self.truncate(count)
            self._placed, self._edges = min(self._placed, count), (-1, self._edges[1])
            vars(self).update(arrays)
            self.parents[count:] = self.broader[count:] = 0

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self._clear_caches()

    def _clear_caches(self) -> None:
        self.forget_symbols()
        self._under.clear()
        self._placed, self._edges = 0, (-1, self._edges[1])

    def _link(self, first: int) -> None:
        """Read the places of the labels from `first` on. Their ancestors become labels too."""
        if self.above:
            parents: dict[str, str | None] = {}
            broader: dict[str, str] = {}
            for name in self.names[first:]:
                if name not in parents:
                    self._follow(name, first, parents, broader)
            super().intern([*parents])
            self.above.intern([parent for parent in parents.values() if parent])
            ids, above, names = self.ids, self.above.ids, self.names[first:]
            self.parents = with_room(self.parents, self.count)
            self.broader = with_room(self.broader, self.count)
            self.parents[first : self.count] = [above[parents[name] or ""] for name in names]
            self.broader[first : self.count] = [ids.get(broader.get(n, ""), -1) for n in names]
            self.commonest = with_room(self.commonest, COMMONEST * self.above.count)
        self.examples = with_room(self.examples, self.count)

    def _follow(
        self, name: str, first: int, parents: dict[str, str | None], broader: dict[str, str]
    ) -> None:
        """Note a label and its ancestors of this level that have the same parent."""
        chain, parent = list[str](), self.tree.cut(name, self.level - 1)
        for each in self.lineage(name):
            if chain and self.cut(each) != each:
                break
            chain.append(each)
            if len(chain) > 1 and (each in parents or self.ids.get(each, first) < first):
                break
        # A cut may cost a label's whole depth. All between two labels share the cut of those.
        while len(chain) > 1 and self.tree.cut(chain[-1], self.level - 1) != parent:
            chain.pop()
        broader.update(pairwise(chain))
        parents.update(dict.fromkeys(chain, parent))
