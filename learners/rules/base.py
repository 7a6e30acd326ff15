"""What every learning rule offers."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from learners.batch import Batch
from learners.features.document import Document
from learners.lanes import LANES, bit_count
from learners.numerics import Floats, Ints, f32, leaf, u64
from learners.rankings import lanes_over
from learners.state import Stateful
from learners.store.scratch import Scratch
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
    words = document.words
    own = document.ids[:words], document.values[:words], document.established[:words]
    return Document.of(*own, words, document.length)


def most_violators(batch: Batch) -> int:
    return batch.most_labels + MOST_NEGATIVES


@leaf
def violators(
    scores: Floats, true: Ints, positive: float, negative: float, scratch: Scratch
) -> int:
    """Count the labels on the wrong side of their margin, and note the signed distance to it."""
    labels, count = scratch.labels, 0
    for label in true:
        labels[u64(count)] = label
        count += scores[label] < positive
    positives, limit = count, f32(negative)
    for first in range(0, len(scores), LANES):
        over = lanes_over(scores, first, limit)
        while over:
            label, over = first + bit_count(~over & (over - 1)), over & (over - 1)
            if count < positives + MOST_NEGATIVES:
                labels[u64(count)] = label
                count += not is_among(label, true)
            elif scores[label] > limit and not is_among(label, true):
                lowest = positives
                for at in range(positives, count):
                    lowest = at if scores[labels[at]] < scores[labels[lowest]] else lowest
                limit = scores[labels[lowest]]
                if scores[label] > limit:
                    labels[lowest] = label
    for at in range(count):
        scratch.moves[at] = (positive if at < positives else negative) - scores[labels[at]]
    return count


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
