"""The labels that an example is told apart from when nobody ranks it, found with no search."""

import numpy as np

from learners.arrays import Ints
from learners.kernels.batch import Batch, Scores, list_at, terms_at
from learners.kernels.candidates import is_among, largest
from learners.kernels.compiling import kernel
from learners.state import Stateful

_SLOTS, _WAYS = 2**16, 4
_KEY_TERMS = 12
_MOST_RIVALS = 24


class Rivals(Stateful):
    """The labels that last came with one of the example's strongest terms."""

    _saved = ("_recent",)

    def __init__(self) -> None:
        self._recent = np.zeros((_SLOTS, _WAYS), np.int32)
        """By a term's hash, the newest first, each plus 1."""

    @property
    def nbytes(self) -> int:
        return self._recent.nbytes

    def choose(self, batch: Batch, out: Scores) -> None:
        _choose(self._recent, batch, out)


@kernel
def _choose(recent: Ints, batch: Batch, out: Scores) -> None:
    for at, step in enumerate(batch.steps):
        if not step.kind:
            continue
        (ids, x, established), true = terms_at(batch.texts, at), list_at(batch.true, at)
        merit = np.empty_like(x)
        for i in range(len(x)):
            merit[i] = x[i] * established[i]
        strongest, rivals, count = largest(merit, _KEY_TERMS), out.labels[at], out.counts[at]
        for way in range(0 if step.ranked else _WAYS):
            for i in strongest:
                label = recent[ids[i] // 2 % _SLOTS, way] - 1
                if label >= 0 and count < _MOST_RIVALS and not is_among(label, rivals[:count]):
                    rivals[count], count = label, count + 1
        out.counts[at] = count
        for turn, i in enumerate(strongest):
            ways = recent[ids[i] // 2 % _SLOTS]
            for label in (true[turn % len(true)], true[(turn + 1) % len(true)]):
                if not is_among(label + 1, ways):
                    for way in range(_WAYS - 1, 0, -1):
                        ways[way] = ways[way - 1]
                    ways[0] = label + 1
