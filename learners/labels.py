"""The labels of a model: their names, definitions and tree."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from learners.batch import Batch, example_at
from learners.features.document import Document
from learners.numerics import Floats, Ids, Ints, f32, kernel, leaf
from learners.state import State, Stateful, with_room
from learners.steps import Lesson
from learners.store.scratch import Scratch
from learners.store.sweep import sweep
from learners.store.weights import WeightStore

_BYTES_PER_NAME = 150
_TITLE_WEIGHT = 2.0


class Labels(Stateful):
    _saved = ("names", "examples", "_parent_names", "_titles", "_has_titles")

    def __init__(self) -> None:
        self.names: list[str] = []
        self.ids: dict[str, int] = {}
        self.examples = np.zeros(0, np.int32)
        self._parent_names: dict[str, str] = {}
        self._parents: Ints | None = None
        self._titles = WeightStore()
        self._has_titles = False

    @property
    def nbytes(self) -> int:
        names = _BYTES_PER_NAME * (len(self.names) + len(self._parent_names))
        return names + self.examples.nbytes + self._titles.nbytes

    def knows(self, names: Sequence[str]) -> bool:
        return all(map(self.ids.__contains__, names))

    def intern(self, names: Sequence[str]) -> list[int]:
        """Return the distinct labels' ids, adding those that are new."""
        ids = self.ids
        for name in names:
            if name not in ids:
                ids[name] = len(self.names)
                self.names.append(name)
                self.examples = with_room(self.examples, len(self.names))
                self._parents = None
        return [ids[name] for name in dict.fromkeys(names)]

    def define(self, name: str, title: Document | None, parent: str | None) -> None:
        label = np.array(self.intern([name]), np.int32)
        if parent and parent != name:
            self._parent_names[name] = parent
            self._parents = None
        if title is not None and len(title.ids):
            established = np.ones(len(title.ids), bool)
            title = Document.of(title.ids, title.values, established, title.words, title.length)
            self._titles.add(title, label, np.ones(1, np.float32), len(self.names))
            self._has_titles = True

    def run(self, batch: Batch, scores: Floats) -> None:
        """Count each lesson's labels, and raise those whose title resembles a step's document."""
        titles, width = self._titles, scores.shape[2]
        if not self._has_titles:
            count_examples(batch, 0, len(scores), self.examples)
            return
        scratch, similarity = titles.scratch(batch.most_terms, 0, width), np.empty(width, f32)
        _add_titles(titles.table, titles.pool, scratch, batch, scores, similarity, self.examples)

    def title_contributions(self, document: Document, label: int) -> Floats:
        shares = self._titles.contributions(document, label, len(self.names))
        shares *= _fade(self.examples[label])
        return shares

    def share_along_tree(self, scores: Floats, share: float) -> None:
        """Move each score toward that of its parent or best child, where that is higher."""
        if self._parents is None:
            parents = (self._parent_names.get(name) for name in self.names)
            ids = [-1 if parent is None else self.ids.get(parent, -1) for parent in parents]
            self._parents = np.array(ids, np.int32)
        _share(scores, self._parents, share)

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
        self._parents = None


@leaf
def _fade(examples: np.int32) -> f32:
    return f32(_TITLE_WEIGHT) / (f32(1) + f32(examples))


@leaf
def count_examples(batch: Batch, first: int, end: int, examples: Ints) -> None:
    """Count the labels of these steps' lessons."""
    for step in batch.steps[first:end]:
        for label in batch.labels[step.first_label : step.last_label]:
            examples[label] += step.lesson != Lesson.REPEAT


@leaf
def _add_titles(
    table: Ids,
    pool: Ids,
    scratch: Scratch,
    batch: Batch,
    scores: Floats,
    similarity: Floats,
    examples: Ints,
) -> None:
    for at in range(len(scores)):
        sweep(table, pool, example_at(batch, at, False), similarity, scratch)
        for row in range(scores.shape[1]):
            for label in range(len(similarity)):
                scores[at, row, label] += similarity[label] * _fade(examples[label])
        count_examples(batch, at, at + 1, examples)


@kernel
def _share(scores: Floats, parents: Ints, share: float) -> None:
    for row in range(len(scores)):
        best = scores[row].copy()
        for label in range(len(parents)):
            parent = parents[label]
            if parent >= 0:
                best[label] = max(best[label], scores[row, parent])
                best[parent] = max(best[parent], scores[row, label])
        for label in range(len(parents)):
            scores[row, label] += f32(share) * (best[label] - scores[row, label])
