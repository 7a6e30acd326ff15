"""A terms × labels matrix whose cost follows its non-zeros."""

from collections.abc import Callable
from typing import Any

import numpy as np

from learners.batch import Batch, Example
from learners.features.document import Document
from learners.numerics import Floats, Ids, Ints
from learners.state import Stateful
from learners.store import cells, pruning, rows
from learners.store.cells import WRITTEN, Progress, Shortage
from learners.store.rows import HEADER, LENGTH, MOST_LOAD, ROWS, START, USED
from learners.store.scratch import Scratch, new_scratch
from learners.store.sweep import find_rows, sweep

_SMALL_WORDS = 2**20
_FEWEST_SLOTS = 8
_NO_LABELS = np.zeros(0, np.int32)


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

    def scratch(self, terms: int, changed: int, label_count: int) -> Scratch:
        return new_scratch(terms, changed, label_count, int(self.pool[rows.PLANES]))

    def score(self, document: Document, scores: Floats) -> None:
        """Write each label's dot product with the document into `scores`."""
        scratch = self.scratch(len(document.ids), 0, len(scores))
        sweep(self.table, self.pool, _example_of(document), scores, scratch)

    def slots(self, document: Document) -> Ids:
        scratch = self.scratch(len(document.ids), 0, 0)
        find_rows(self.table, _example_of(document), scratch)
        return scratch.slots[: len(document.ids)]

    def weights(self, document: Document, label: int, label_count: int) -> Floats:
        """Return one label's weight for each term."""
        terms = len(document.ids)
        scratch = self.scratch(terms, 1, label_count)
        scratch.labels[0] = label
        find_rows(self.table, _example_of(document), scratch)
        cells.gather(self.pool, terms, 1, scratch)
        return scratch.cells[0, 0, :terms]

    def change(self, write: Callable[..., Shortage], label_count: int, *arguments: Any) -> None:
        """Run a kernel that takes the table and pool and ends in `scatter`, making room for it."""
        self._fit_width(label_count)
        while (shortage := write(self.table, self.pool, *arguments)) != WRITTEN:
            self._grow(*shortage)

    def run(
        self,
        take: Callable[..., Progress],
        batch: Batch,
        most_changed: int,
        scores: Floats,
        *arguments: Any,
    ) -> None:
        """Like `change`, for a kernel that takes a batch's steps from a given one on."""
        self._fit_width(scores.shape[2])
        scratch, done = self.scratch(batch.most_terms, most_changed, scores.shape[2]), 0
        while True:
            done, shortage = take(self.table, self.pool, scratch, batch, done, scores, *arguments)
            if shortage == WRITTEN:
                return
            self._grow(*shortage)

    def _fit_width(self, label_count: int) -> None:
        if rows.is_outgrown(self.pool, label_count):
            self._compact(all_sparse=True)

    def add(self, document: Document, labels: Ints, steps: Floats, label_count: int) -> None:
        """Add a multiple of the document to each of the labels' weights."""
        example = _example_of(document)
        scratch = self.scratch(len(document.ids), len(labels), label_count)
        scratch.labels[: len(labels)], scratch.moves[: len(labels)] = labels, steps

        def write(table: Ids, pool: Ids) -> Shortage:
            find_rows(table, example, scratch)
            return cells.add(table, pool, example, len(labels), scratch)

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


def _example_of(document: Document) -> Example:
    return Example(
        document.ids, document.values, document.established, _NO_LABELS, document.ids[:0]
    )
