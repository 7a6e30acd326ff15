"""What every learning rule offers."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from learners.batch import Batch
from learners.features.document import Document
from learners.numerics import Floats, Ints, kernel, leaf
from learners.state import Stateful
from learners.store.weights import WeightStore

MOST_NEGATIVES = 64
"""Only this many of the highest false labels are lowered at once, which bounds an update."""


class Rule(Stateful, ABC):
    """Scores every label of a document; about 1 divides likely from unlikely."""

    _saved: ClassVar[tuple[str, ...]] = ("_weights",)
    _weights: WeightStore

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes

    @abstractmethod
    def run(self, batch: Batch, scores: Floats, row: int) -> None:
        """For each step in turn, write its labels' scores[step, row], then learn its lesson."""

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        """Return each term's share of a label's score."""
        return self._weights.contributions(document, label, label_count)

    def shrink(self, target_bytes: int) -> None:
        self._weights.shrink(target_bytes)


def words_of(document: Document) -> Document:
    """Leave out the compound terms, for rules that take terms to be independent."""
    ids, values, established, words, length = document
    return Document(ids[:words], values[:words], established[:words], words, length)


@kernel
def violators(scores: Floats, true: Ints, positive: float, negative: float) -> tuple[Ints, Floats]:
    """Return the labels on the wrong side of their margin, and the signed distance to it."""
    labels = np.empty(len(true) + MOST_NEGATIVES, np.int32)
    count = 0
    for label in true:
        if scores[label] < positive:
            labels[count] = label
            count += 1
    positives, limit = count, np.float32(negative)
    for first in range(0, len(scores), 64):
        chunk, over = scores[first : first + 64], False
        for i in range(len(chunk)):
            over |= chunk[i] > limit
        if not over:
            continue
        for i in range(len(chunk)):
            if chunk[i] <= limit or is_among(first + i, true):
                continue
            if count < positives + MOST_NEGATIVES:
                labels[count] = first + i
                count += 1
                continue
            lowest = positives
            for at in range(positives, count):
                lowest = at if scores[labels[at]] < scores[labels[lowest]] else lowest
            limit = scores[labels[lowest]]
            if chunk[i] > limit:
                labels[lowest] = first + i
    losses = np.empty(count, np.float32)
    for at in range(count):
        losses[at] = (positive if at < positives else negative) - scores[labels[at]]
    return labels[:count], losses


@leaf
def is_among(label: int, labels: Ints) -> bool:
    found = False
    for each in labels:
        found |= each == label
    return found


@leaf
def squared_length(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += np.float64(value) * np.float64(value)
    return total
