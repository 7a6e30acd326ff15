"""The labels of a model: their names, numbers, titles and tree."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from learners.arrays import Floats, Ints, with_room
from learners.example import NO_CANDIDATES, Candidates, TermVector
from learners.kernels.weights import WeightStore
from learners.state import State, Stateful

_BYTES_PER_NAME = 150
_TITLE_WEIGHT = np.float32(2)


class Labels(Stateful):
    _saved = ("names", "examples", "_parent_names", "_titles", "_has_titles")

    def __init__(self) -> None:
        self.names: list[str] = []
        self.ids: dict[str, int] = {}
        self.count = 0
        self.examples = np.zeros(0, np.int32)
        """How many examples each label has had. It may be longer than `count`."""
        self._parent_names: dict[str, str] = {}
        self._edges: Ints | None = None
        self._titles = WeightStore()
        self._has_titles = False

    @property
    def nbytes(self) -> int:
        names = _BYTES_PER_NAME * (self.count + len(self._parent_names))
        return names + self.examples.nbytes + self._titles.nbytes

    def intern(self, names: Sequence[str]) -> Ints:
        """Return the distinct labels' ids, adding those that are new."""
        ids = self.ids
        for name in names:
            if name not in ids:
                ids[name] = self.count
                self.names.append(name)
                self.count += 1
                self.examples = with_room(self.examples, self.count)
                self._edges = None
        return np.array([ids[name] for name in dict.fromkeys(names)], np.int32)

    def count_example(self, labels: Ints) -> None:
        for label in labels.tolist():
            self.examples[label] += 1

    def define(self, name: str, title: TermVector | None, parent: str | None) -> None:
        label = self.intern([name])
        if parent and parent != name:
            self._parent_names[name] = parent
            self._edges = None
        if title is not None and len(title.ids):
            every_term = TermVector.of(title.ids, title.values)
            self._titles.add(every_term, label, np.ones(1, np.float32), self.count)
            self._has_titles = True

    def title_bonus(self, x: TermVector) -> Candidates:
        """Return 2 / (1 + examples) times the cosine to the title, where that is not 0."""
        if not self._has_titles:
            return NO_CANDIDATES
        cosines = self._titles.dot(x, self.count)
        labels, scores = cosines.labels[cosines.scores != 0], cosines.scores[cosines.scores != 0]
        return Candidates(labels, scores * self._fade(labels))

    def title_contributions(self, x: TermVector, label: int) -> Floats:
        return self._titles.weights(x, label, self.count) * x.values * self._fade(label)

    def shared_along_tree(self, scores: Floats, share: float) -> Floats:
        """Move every label's score toward that of its parent or best child, if that is higher."""
        if self._edges is None:
            ids, pairs = self.ids, self._parent_names.items()
            edges = [(ids[child], ids[parent]) for child, parent in pairs if parent in ids]
            self._edges = np.array(edges, np.int32).reshape(-1, 2).T
        (children, parents), highest = self._edges, scores.copy()
        np.maximum.at(highest, children, scores[parents])
        np.maximum.at(highest, parents, scores[children])
        return scores + np.float32(share) * (highest - scores)

    def state(self) -> State:
        return super().state() | {
            "names": list(self.names),
            "parent_names": dict(self._parent_names),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        names = self.names
        super().restore(state)
        names[:], self.names = self.names, names
        self._parent_names = dict(self._parent_names)
        self.ids = {name: label for label, name in enumerate(self.names)}
        self.count, self._edges = len(self.names), None

    def _fade(self, labels: Ints | int) -> Floats:
        return np.asarray(_TITLE_WEIGHT / (1 + self.examples[labels]).astype(np.float32))
