"""The labels of one level, and their places in the tree."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from learners.arrays import Ints, with_room
from learners.ensemble.labels import Labels
from learners.kernels.compiling import kernel

COMMONEST = 24


class Tree(Protocol):
    """What a model asks of a scheme. Levels are numbered from the top."""

    @property
    def depth(self) -> int: ...

    def cut(self, label: str, level: int) -> str | None:
        """Return what a label counts as at a level; None if it does not reach that far."""

    def parent(self, label: str) -> str | None:
        """Return the nearest ancestor, which may be of the same level."""


class LevelLabels(Labels):
    """A label's parent is its cut at the level above. The top level has one parent, numbered 0."""

    _saved = (*Labels._saved, "parents", "broader", "commonest")  # type: ignore[assignment]

    def __init__(self, tree: Tree, above: "LevelLabels | None") -> None:
        super().__init__()
        self.level: int = above.level + 1 if above else 0
        self._tree, self.above = tree, above
        self.parents = np.zeros(0, np.int32)
        self.broader = np.zeros(0, np.int32)
        """The label of this level that each lies under, as subgroups do by their dots; or -1."""
        self.commonest = np.zeros(COMMONEST, np.int32)
        """For each parent in turn, its children with most examples, plus 1; 0 is a free place."""

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.parents.nbytes + self.broader.nbytes + self.commonest.nbytes

    def intern(self, names: Sequence[str]) -> Ints:
        known = self.count
        labels = super().intern(names)
        if self.count > known:
            self.link(known)
        return labels

    def link(self, first: int) -> None:
        """Read the places of the labels from `first` on. Their ancestors become labels too."""
        tree, level, broader = self._tree, self.level, []
        parents: list[str | None] = []
        while first + len(parents) < self.count:
            name = self.names[first + len(parents)]
            parents.append(tree.cut(name, level - 1) if level else None)
            ancestor = tree.parent(name)
            if ancestor and self._is_child(ancestor, parents[-1]):
                if ancestor not in self.ids:
                    super().intern([ancestor])
                broader.append(self.ids[ancestor])
            else:
                broader.append(-1)
        self.parents = with_room(self.parents, self.count)
        self.broader = with_room(self.broader, self.count)
        self.broader[first : self.count] = broader
        if self.above:
            self.above.intern([parent for parent in parents if parent])
            self.parents[first : self.count] = [self.above.ids[each or ""] for each in parents]
            self.commonest = with_room(self.commonest, COMMONEST * self.above.count)

    def count_example(self, labels: Ints) -> None:
        super().count_example(labels)
        _note_commonest(self.commonest, self.parents, self.examples, labels)

    def _is_child(self, label: str, parent: str | None) -> bool:
        cut, level = self._tree.cut, self.level
        return parent is not None and cut(label, level) == label and cut(label, level - 1) == parent


@kernel
def _note_commonest(commonest: Ints, parents: Ints, examples: Ints, labels: Ints) -> None:
    """Each label takes the place of its rarest sibling, unless that has more examples."""
    for label in labels:
        first = parents[label] * COMMONEST
        place, fewest = -1, examples[label]
        for at in range(first, first + COMMONEST):
            if commonest[at] == 0 or commonest[at] == label + 1:
                place = at
                break
            if examples[commonest[at] - 1] <= fewest:
                place, fewest = at, examples[commonest[at] - 1]
        if place >= 0:
            commonest[place] = label + 1
