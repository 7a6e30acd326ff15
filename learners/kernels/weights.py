"""A terms × labels matrix whose cost follows its non-zeros."""

from collections.abc import Callable
from typing import Any

import numpy as np

from learners.arrays import Floats
from learners.example import TermVector
from learners.kernels import cells, pruning, rows
from learners.kernels.batch import Batch
from learners.kernels.candidates import zeros
from learners.kernels.rows import HEADER, LENGTH, MOST_LOAD, ROWS, START, USED
from learners.state import Stateful

_SMALL_WORDS = 2**20
_FEWEST_SLOTS = 8


class WeightStore(Stateful):
    """Holds all labels of a term together. A paired store keeps a companion beside each weight.

    A small store is exact. Once it has passed 4 MiB it turns thrifty for good: new weights under
    `floor` are not stored, nor are terms that are not yet established. Full rows turn dense, up to
    1,024 labels; with more labels than that, no row holds more than `longest` of them.

    `label_count` must exceed every label that the store holds or is asked about.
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

    def run(self, rule: Callable[..., cells.Progress], batch: Batch, *arguments: Any) -> None:
        """Have a rule's kernel take a batch. Where the store lacks room, grow it and go on."""
        at, memory = 0, zeros(int(batch.steps["label_count"].max()))
        while at < len(batch.steps):
            at, shortage = rule((self.table, self.pool, memory), batch, at, *arguments)
            self._grow(shortage)

    def weights(self, x: TermVector, label: int, label_count: int) -> Floats:
        """Return one label's weight for each term."""
        store, labels = (self.table, self.pool, zeros(label_count), label_count), [label]
        return np.asarray(
            cells.read(store, (x.ids, x.values, x.established), np.array(labels, np.int32))[0][0, 0]
        )

    def masses(self, x: TermVector) -> Floats:
        """Return each term's sum of |x| over all writes, or 0 if it has no row."""
        slots = rows.find_slots(self.table, self.pool, x.ids)
        return np.asarray(self.table[slots, rows.MASS].view(np.float32))

    def shrink(self, target_bytes: int) -> None:
        """Drop the least useful weights until the store fits."""
        while self.nbytes > target_bytes and self.pool[ROWS]:
            kept = np.cumsum(pruning.bytes_by_grade(self.table, self.pool)[::-1])
            grades = int(np.searchsorted(kept, target_bytes * 0.97))
            # The estimate is rough, so a further round must drop at least one more grade.
            grades = min(grades, int(np.searchsorted(kept, kept[-1])))
            self._compact(lowest_grade=pruning.GRADES - grades)

    def _grow(self, shortage: cells.Shortage) -> None:
        row_count, words = shortage
        if shortage == cells.TOO_MANY_LABELS:
            self._compact(all_sparse=True)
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
