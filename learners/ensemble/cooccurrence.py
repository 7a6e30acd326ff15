"""How often two labels were confirmed together."""

from functools import lru_cache

import numpy as np

from learners.arrays import Flags, Floats, Ints
from learners.example import TermVector
from learners.kernels.cells import Shortage, Store, Terms, read, write
from learners.kernels.weights import WeightStore


class Cooccurrence(WeightStore):
    """A weight store with a label in the place of each term."""

    def count(self, labels: Ints, label_count: int) -> None:
        """Count each pair of these labels."""
        if len(labels) > 1:
            self.update(_count_pairs, _as_terms(labels), label_count, labels)

    def counts(self, given: Ints, labels: Ints, label_count: int) -> Floats:
        """Return the counts as [label, given]."""
        return self.read(_as_terms(given), labels, label_count)


def _count_pairs(store: Store, terms: Terms, labels: Ints) -> Shortage:
    counts, found = read(store, terms, labels)
    counts += labels[:, None] != labels
    return write(store, terms, labels, counts, found)


def _as_terms(labels: Ints) -> TermVector:
    return TermVector(labels.view(np.uint32), *_ones(len(labels)), len(labels), 1.0)


@lru_cache(maxsize=64)
def _ones(count: int) -> tuple[Floats, Flags]:
    return np.ones(count, np.float32), np.ones(count, bool)
