"""A terms × labels matrix whose cost follows its non-zeros."""

from dataclasses import dataclass

import numpy as np

from learners.arrays import Floats, Ids, Ints, numbered
from learners.example import Candidates, TermVector
from learners.kernels import cells, products, pruning, rows
from learners.kernels.candidates import look_up, zeros
from learners.kernels.numerics import add_outer
from learners.kernels.rows import HEADER, LENGTH, MOST_LOAD, ROWS, START, USED, WIDEST
from learners.state import Stateful

_SMALL_WORDS = 2**20
_FEWEST_SLOTS = 8


@dataclass(slots=True)
class Block:
    """A copy of some labels' weights for the terms of x, to be changed and written back."""

    x: TermVector
    labels: Ints
    cells: Floats
    """As [plane, label, term]. Plane 0 is the weights, and plane 1 their companions."""
    places: Ids
    slots: Ids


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
        others, sums = products.dot(
            self.table, self.pool, x.ids, x.values, label_count, zeros(label_count)
        )
        return _candidates(others, sums, label_count, labels)

    def log_odds_dot(
        self, x: TermVector, share: float, label_count: int, labels: Ints | None = None
    ) -> tuple[Candidates, float]:
        """Like `dot`, for the sum that `products.log_odds_dot` describes."""
        others, sums, known = products.log_odds_dot(
            self.table, self.pool, x.ids, x.values, label_count, zeros(label_count), share
        )
        return _candidates(others, sums, label_count, labels), known

    def add(self, x: TermVector, labels: Ints, steps: Floats, label_count: int) -> None:
        """w += step · x, for each label."""
        if len(labels):
            block = self.read(x, labels, label_count)
            add_outer(block.cells[0], steps, x.values)
            self.write(block, label_count)

    def read(self, x: TermVector, labels: Ints, label_count: int) -> Block:
        found = cells.read(self.table, self.pool, x.ids, labels, zeros(label_count))
        return Block(x, labels, *found)

    def write(self, block: Block, label_count: int) -> None:
        """Write back the latest block read, and add |x| to the masses of its terms."""
        x, labels, places, slots = block.x, block.labels, block.places, block.slots
        if label_count > WIDEST and self.pool[rows.HAS_DENSE]:
            self._compact(all_sparse=True)
            moved = self.read(x, labels, label_count)
            places, slots = moved.places, moved.slots
        while (
            needed := cells.write(
                self.table, self.pool, x.ids, x.values, x.established,
                labels, block.cells, places, slots, label_count,
            )
        ) != cells.WRITTEN:  # fmt: skip
            self._grow(*needed)
            slots = rows.find_slots(self.table, x.ids)

    def weights(self, x: TermVector, label: int, label_count: int) -> Floats:
        """Return one label's weight for each term."""
        return np.asarray(self.read(x, np.array([label], np.int32), label_count).cells[0, 0])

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


def _candidates(others: Ints, sums: Floats, label_count: int, wanted: Ints | None) -> Candidates:
    labels = numbered(len(sums) - len(others))
    if len(others):
        labels = np.concatenate([labels, others])
    if wanted is None:
        return Candidates(labels, sums)
    return Candidates(wanted, look_up(labels, sums, wanted, label_count))
