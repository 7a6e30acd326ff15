"""How often two labels were confirmed together."""

import numpy as np

from learners.arrays import Floats, Ints
from learners.example import UpdateKind
from learners.kernels.batch import Batch, Terms, list_at
from learners.kernels.cells import WRITTEN, Arrays, Progress, read, store_at, write
from learners.kernels.compiling import kernel
from learners.kernels.numerics import exp, f32
from learners.kernels.weights import WeightStore
from learners.ranker.pool import EXAMPLES, FOLLOWS, GUESS, TOGETHER, Pool

_LEADERS = 5
_FIRST = int(UpdateKind.FIRST)


class Cooccurrence(WeightStore):
    """A weight store with a label in the place of each term."""

    def note(self, batch: Batch, pool: Pool, count: int) -> None:
        """Fill in the fields of each step's first candidates, and count its true labels' pairs."""
        self.run(_note, batch, pool, count)


@kernel
def _note(arrays: Arrays, batch: Batch, first: int, pool: Pool, count: int) -> Progress:
    for at in range(first, len(batch.steps)):
        store, true = store_at(arrays, batch.steps[at]), list_at(batch.true, at)
        labels = pool.labels[at, : min(count, pool.counts[at])]
        if len(labels):
            _note_leaders(pool.fields[at], read(store, _as_terms(labels[:_LEADERS]), labels)[0][0])
        if batch.steps[at].kind == _FIRST and len(true) > 1:
            counts, found = read(store, _as_terms(true), true)
            for one in range(len(true)):
                for other in range(len(true)):
                    counts[0, one, other] += one != other
            shortage = write(store, _as_terms(true), true, counts, found)
            if shortage != WRITTEN:
                return at, shortage
    return len(batch.steps), WRITTEN


@kernel
def _note_leaders(fields: Floats, together: Floats) -> None:
    """`together` is [candidate, leader]. The leaders count by a softmax of their guesses."""
    (count, leaders), total = together.shape, f32(0)
    weights = np.empty(leaders, np.float32)
    for leader in range(leaders):
        weights[leader] = exp(f32(3) * (fields[GUESS, leader] - fields[GUESS, 0]))
        total += weights[leader]
    for at in range(count):
        fields[FOLLOWS, at], fields[TOGETHER, at] = 0, together[at, 0]
    for leader in range(leaders):
        weight = weights[leader] / (total * (fields[EXAMPLES, leader] + f32(2)))
        for at in range(count):
            fields[FOLLOWS, at] += weight * together[at, leader]


@kernel
def _as_terms(labels: Ints) -> Terms:
    return labels.view(np.uint32), np.ones(len(labels), np.float32), np.ones(len(labels), np.bool_)
