"""A terms × labels matrix whose cost follows its non-zeros."""

import numpy as np

from learners.features.document import Document
from learners.numerics import Floats, Ints
from learners.state import Stateful
from learners.store import pruning, rows
from learners.store.rows import HEADER, LENGTH, MOST_LOAD, ROWS, START, USED

_SMALL_WORDS = 2**20
_FEWEST_SLOTS = 8


class WeightStore(Stateful):
    """Holds all labels of a term together. A paired store keeps a second number beside each weight.

    A small store is exact. Once it has passed 4 MiB it turns thrifty for good: new weights under
    `floor` are not stored, nor are terms that are not yet established. No row ever holds more
    than `longest` labels.
    """

    _saved = ("table", "pool", "_thrifty")

    def __init__(self, *, paired: bool = False, floor: float = 1e-9, longest: int = 256) -> None:
        self.planes = 1 + paired
        self.longest = longest
        self._floor = floor
        self._thrifty = False
        self.table = np.zeros((_FEWEST_SLOTS, 4), np.uint32)
        self.pool = np.zeros(HEADER, np.uint32)
        self.pool[USED] = HEADER

    @property
    def nbytes(self) -> int:
        return self.table.nbytes + self.pool.nbytes

    @property
    def floor(self) -> float:
        return self._floor if self._thrifty else 0.0

    def score(self, document: Document, scores: Floats) -> None:
        """Add each label's dot product with the document to `scores`."""
        rows.sweep(self.table, self.pool, document.ids, document.values, scores)

    def read(self, document: Document, labels: Ints, label_count: int) -> tuple[Floats, Ints]:
        """Return a dense [plane, term, label] block, and the places that `write` needs."""
        return rows.gather(self.table, self.pool, self.planes, document.ids, labels, label_count)

    def write(self, document: Document, labels: Ints, block: Floats, places: Ints) -> None:
        ids, values, established, _, _ = document
        floor, longest, done = self.floor, self.longest, 0
        while True:
            done = rows.scatter(
                self.table, self.pool, ids, values, established,
                labels, block, places, floor, longest, done,
            )  # fmt: skip
            if done == len(ids):
                return
            self.grow()

    def add(self, document: Document, labels: Ints, steps: Floats, label_count: int) -> None:
        """Add a multiple of the document to each of the labels' weights."""
        if len(labels):
            block, places = self.read(document, labels, label_count)
            rows.add_steps(block, document.values, steps)
            self.write(document, labels, block, places)

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        block, _ = self.read(document, np.array([label], np.int32), label_count)
        return np.multiply(block[0, :, 0], document.values, dtype=np.float32)

    def grow(self) -> None:
        """Enlarge whichever of table and pool a kernel found full."""
        if self.pool[ROWS] + 1 > MOST_LOAD * len(self.table):
            self._resize_table(len(self.table) * 3 // 2)
        else:
            size = len(self.pool)
            self._resize_pool(size + max(size // 32, min(size, 2**14)))
            self._thrifty |= size > _SMALL_WORDS

    def shrink(self, target_bytes: int) -> None:
        """Drop the least useful weights until the store fits."""
        while self.nbytes > target_bytes and self.pool[ROWS]:
            kept = np.cumsum(pruning.bytes_by_grade(self.table, self.pool, self.planes)[::-1])
            grades = int(np.searchsorted(kept, target_bytes * 0.97))
            # The estimate is rough, so a further round must drop at least one more grade.
            grades = min(grades, int(np.searchsorted(kept, kept[-1])))
            self.compact(lowest_grade=pruning.GRADES - grades)

    def compact(self, *, lowest_grade: int = 0, lowest_label: int = 0) -> None:
        slots = np.flatnonzero(self.table[:, LENGTH])
        slots = slots[np.argsort(self.table[slots, START])]
        pruning.compact(self.table, self.pool, self.planes, slots, lowest_grade, lowest_label)
        self._resize_pool(int(self.pool[USED]))
        wanted = int(int(self.pool[ROWS]) * pruning.TABLE_HEADROOM / MOST_LOAD)
        self._resize_table(max(min(wanted, len(self.table)), _FEWEST_SLOTS))

    def _resize_table(self, slots: int) -> None:
        table = np.zeros((slots, 4), np.uint32)
        pruning.rehash(self.table, table)
        self.table = table

    def _resize_pool(self, words: int) -> None:
        try:
            # In place, the allocator remaps pages instead of holding two copies.
            self.pool.resize(words)
        except ValueError:  # somebody still holds the array
            pool = np.zeros(words, np.uint32)
            pool[: len(self.pool)] = self.pool[:words]
            self.pool = pool
