"""A terms × labels matrix whose cost follows its non-zeros."""

from collections.abc import Callable
from typing import Any

import numpy as np

from learners.batch import Batch
from learners.features.document import Document
from learners.numerics import Floats, Ids, Ints, Slots
from learners.state import Stateful
from learners.store import cells, pruning, rows
from learners.store.cells import WRITTEN, Progress, Shortage
from learners.store.rows import HEADER, LENGTH, MOST_LOAD, ROWS, START, USED

_SMALL_WORDS = 2**20
_FEWEST_SLOTS = 8


class WeightStore(Stateful):
    """Holds all labels of a term together. A paired store keeps a second number beside each weight.

    A small store is exact. Once it has passed 4 MiB it turns thrifty for good: new weights under
    `floor` are not stored, nor are terms that are not yet established. Full rows turn dense, up to
    1,024 labels; with more labels than that, no row holds more than `longest` of them.
    """

    _saved = ("table", "pool")

    def __init__(self, *, paired: bool = False, floor: float = 1e-9, longest: int = 256) -> None:
        self._floor = floor
        self.table = np.zeros((_FEWEST_SLOTS, 4), np.uint32)
        self.pool = np.zeros(HEADER, np.uint32)
        self.pool[[USED, rows.PLANES, rows.LONGEST]] = HEADER, 1 + paired, longest

    @property
    def nbytes(self) -> int:
        return self.table.nbytes + self.pool.nbytes

    def score(self, document: Document, scores: Floats) -> None:
        """Write each label's dot product with the document into `scores`."""
        cells.score(self.table, self.pool, document.ids, document.values, scores)

    def slots(self, document: Document) -> Slots:
        return rows.find_rows(self.table, self.pool, document.ids)

    def weights(self, document: Document, label: int, label_count: int) -> Floats:
        """Return one label's weight for each term."""
        labels, slots = np.array([label], np.int32), self.slots(document)
        return cells.gather(self.table, self.pool, slots, labels, label_count).cells[0, 0, :]

    def change(self, write: Callable[..., Shortage], label_count: int, *arguments: Any) -> None:
        """Run a kernel that takes the table and pool and ends in `scatter`, making room for it."""
        self._fit_width(label_count)
        while (shortage := write(self.table, self.pool, *arguments)) != WRITTEN:
            self._grow(*shortage)

    def run(
        self, take: Callable[..., Progress], batch: Batch, scores: Floats, *arguments: Any
    ) -> None:
        """Like `change`, for a kernel that takes a batch's steps from a given one on."""
        self._fit_width(scores.shape[2])
        done = 0
        while True:
            done, shortage = take(self.table, self.pool, batch, done, scores, *arguments)
            if shortage == WRITTEN:
                return
            self._grow(*shortage)

    def _fit_width(self, label_count: int) -> None:
        if rows.is_outgrown(self.pool, label_count):
            self._compact(all_sparse=True)

    def add(self, document: Document, labels: Ints, steps: Floats, label_count: int) -> None:
        """Add a multiple of the document to each of the labels' weights."""

        def write(table: Ids, pool: Ids) -> Shortage:
            slots = self.slots(document)
            return cells.add(table, pool, *document[:3], slots, labels, steps, label_count)

        self.change(write, label_count)

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        return self.weights(document, label, label_count) * document.values

    def shrink(self, target_bytes: int) -> None:
        """Drop the least useful weights until the store fits."""
        while self.nbytes > target_bytes and self.pool[ROWS]:
            kept = np.cumsum(pruning.bytes_by_grade(self.table, self.pool)[::-1])
            grades = int(np.searchsorted(kept, target_bytes * 0.97))
            # The estimate is rough, so a further round must drop at least one more grade.
            grades = min(grades, int(np.searchsorted(kept, kept[-1])))
            self._compact(lowest_grade=pruning.GRADES - grades)

    def _grow(self, row_count: int, words: int) -> None:
        if row_count > MOST_LOAD * len(self.table):
            self._resize_table(int(row_count * 1.5 / MOST_LOAD))
        if words > len(self.pool):
            if len(self.pool) > _SMALL_WORDS:
                self.pool.view(np.float32)[rows.FLOOR] = self._floor
            self._resize_pool(words + max(words // 32, min(words // 2, 2**14)))

    def _compact(self, *, lowest_grade: int = 0, all_sparse: bool = False) -> None:
        slots = np.flatnonzero(self.table[:, LENGTH])
        slots = slots[np.argsort(self.table[slots, START])]
        pruning.compact(self.table, self.pool, slots, lowest_grade, all_sparse)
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
