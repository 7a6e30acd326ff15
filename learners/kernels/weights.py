"""A terms × labels matrix whose cost follows its non-zeros."""

from collections.abc import Callable
from typing import Any

import numpy as np

from learners.arrays import Floats, Ints, numbered
from learners.example import Candidates, TermVector
from learners.kernels import cells, products, pruning, rows
from learners.kernels.candidates import look_up, zeros
from learners.kernels.rows import HEADER, LENGTH, MOST_LOAD, ROWS, START, USED, WIDEST
from learners.state import Stateful

_SMALL_WORDS = 2**20
_FEWEST_SLOTS = 8
_LONGEST_ROW = int(rows.SIZES[-1])
_NO_LABELS = np.zeros(0, np.int32)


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

    def dot(self, x: TermVector, label_count: int, labels: Ints | None = None) -> Candidates:
        """Return ⟨w, x⟩ for these labels, or else the first 1,024 and any other that has one."""
        sums, others = _room(x, label_count)
        count = products.dot(
            self.table, self.pool, x.ids, x.values, label_count, zeros(label_count), sums, others
        )
        return _candidates(sums, others, count, label_count, labels)

    def log_odds_dot(
        self, x: TermVector, share: float, label_count: int, labels: Ints | None = None
    ) -> tuple[Candidates, float]:
        """Like `dot`, for the sum that `products.log_odds_dot` describes."""
        sums, others = _room(x, label_count)
        count, known = products.log_odds_dot(
            self.table, self.pool, x.ids, x.values, label_count, zeros(label_count), sums, others,
            share,
        )  # fmt: skip
        return _candidates(sums, others, count, label_count, labels), known

    def add(self, x: TermVector, labels: Ints, steps: Floats, label_count: int) -> None:
        """w += step · x, for each label."""
        if len(labels):
            self.update(cells.add, x, label_count, labels, steps)

    def update(
        self, rule: Callable[..., cells.Shortage], x: TermVector, label_count: int, *arguments: Any
    ) -> None:
        """Run a kernel that takes the store and x and ends in `cells.write`, making room for it."""
        if label_count > WIDEST and self.pool[rows.HAS_DENSE]:
            self._compact(all_sparse=True)
        terms, memory = (x.ids, x.values, x.established), zeros(label_count)
        while (
            needed := rule((self.table, self.pool, memory, label_count), terms, *arguments)
        ) != cells.WRITTEN:
            self._grow(*needed)

    def read(self, x: TermVector, labels: Ints, label_count: int) -> Floats:
        """Return the weights as [label, term]."""
        store = self.table, self.pool, zeros(label_count), label_count
        return np.asarray(cells.read(store, (x.ids, x.values, x.established), labels)[0][0])

    def weights(self, x: TermVector, label: int, label_count: int) -> Floats:
        """Return one label's weight for each term."""
        return self.read(x, np.array([label], np.int32), label_count).ravel()

    def masses(self, x: TermVector) -> Floats:
        """Return each term's sum of |x| over all writes, or 0 if it has no row."""
        return np.asarray(
            self.table[rows.find_slots(self.table, x.ids), rows.MASS].view(np.float32)
        )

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


def _room(x: TermVector, label_count: int) -> tuple[Floats, Ints]:
    """Return arrays for the sums and for the labels past the first."""
    if label_count <= WIDEST:
        return np.empty(label_count, np.float32), _NO_LABELS
    others = min(label_count, len(x.ids) * _LONGEST_ROW) + 1
    return np.empty(WIDEST + others, np.float32), np.empty(others, np.int32)


def _candidates(
    sums: Floats, others: Ints, count: int, label_count: int, wanted: Ints | None
) -> Candidates:
    labels = numbered(min(label_count, WIDEST))
    if count:
        labels = np.concatenate([labels, others[:count]])
    if wanted is None:
        return Candidates(labels, sums[: len(labels)])
    return Candidates(wanted, look_up(labels, sums, wanted, label_count))
