"""The encoder's vectors of the index's rows.

faiss compares the signs of all of them, which reads 64 bytes of each. Those that differ
least are then compared in full. Both steps are exact and in integers, so every processor gives
the same result, which a graph index would not.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from daemon.neighbours import postings
from daemon.neighbours.segments import Segments
from learners.arrays import Flags, Floats, Ids, Longs
from learners.kernels.numerics import squared_length
from learners.state import Stateful

Codes = NDArray[np.int8]

_SHORTLIST = 500
_SIGNS = 512
"""Of the first dimensions, filled up with zeros. faiss is three times as fast on 512 as on 384."""
_DEVIATIONS = 4
"""A unit vector's components deviate by 1 / √dimensions; this many deviations fill a byte."""
_MEAN_PRIOR = 10
"""The mean starts as if from this many zero vectors, so that the first few keep their direction."""


class Vectors(Stateful):
    """They are centred first, since all patents share much of their direction."""

    _saved = ("_total", "count")

    def __init__(self, folder: Path) -> None:
        self.signs = Segments(folder, "neighbours.signs")
        self.codes = Segments(folder, "neighbours.codes")
        self._total, self.count = np.zeros(0), 0

    def add(self, row: int, vector: Floats) -> None:
        if not self.count:
            self._total = np.zeros(len(vector))
        self._write(row, self._code(vector))
        self._total, self.count = self._total + vector, self.count + 1

    def copy(self, source: int, row: int) -> None:
        self._write(row, self._codes_of(np.array([source]))[0])

    def blank(self, rows: Sequence[int]) -> None:
        for segment, own in groupby(
            sorted(rows if self.count else ()), lambda row: row // postings.ROWS
        ):
            places = [row % postings.ROWS for row in own]
            for column, zeros in self._columns(self._code(np.zeros_like(self._total, np.float32))):
                with column.changing(segment) as words:
                    for place in places:
                        words[place * len(zeros) :][: len(zeros)] = 0

    def nearest(
        self, vector: Floats, allowed: Callable[[int], Flags], count: int
    ) -> tuple[Longs, Floats]:
        """Return rows and their cosines, nearest first. `allowed` marks a segment's rows."""
        code, found = self._code(vector), [np.zeros(0, np.int64)]
        for segment in range(len(self.signs.files) + 1):
            if len(rows := np.flatnonzero(allowed(segment))):
                distances, rows = self._least_different(_signs(code), segment, rows)
                found.append(distances << 32 | rows + segment * postings.ROWS)
        rows = np.sort(np.concatenate(found))[:_SHORTLIST] & 0xFFFFFFFF
        products = self._codes_of(rows).astype(np.int32) @ code.astype(np.int32)
        best = np.lexsort((-rows, -products))[:count]
        return rows[best], np.minimum(products[best] / self._length**2, 1).astype(np.float32)

    def _least_different(self, own: Ids, segment: int, rows: Longs) -> tuple[Longs, Longs]:
        """Return how many signs differ, and the rows. Ties go to the first."""
        import faiss

        # One question is no work to share, and idle threads would spin.
        faiss.omp_set_num_threads(1)
        size = (int(rows[-1]) + 1) * len(own)
        signs = postings.read(self.signs.files, self.signs.tail, segment, 0, size)
        signs = signs.reshape(-1, len(own))
        if len(rows) < len(signs):
            signs = signs.take(rows, axis=0, out=self._room[: len(rows)], mode="clip")
        asked, most = own.view(np.uint8)[None], min(_SHORTLIST, len(rows))
        distances, places = faiss.knn_hamming(asked, signs.view(np.uint8), most, variant="mc")
        return distances[0].astype(np.int64), rows[places[0]]

    @cached_property
    def _room(self) -> Ids:
        """A new array of this size for each search would cost more than the search."""
        return np.empty((postings.ROWS, _SIGNS // 32), np.uint32)

    @property
    def _length(self) -> float:
        return 127 * float(np.sqrt(len(self._total))) / _DEVIATIONS

    def _code(self, vector: Floats) -> Codes:
        """Return a signed byte for each dimension, filled up to whole words."""
        centred = vector - (self._total / (self.count + _MEAN_PRIOR)).astype(np.float32)
        scale = np.float32(self._length / (np.sqrt(squared_length(centred)) or 1))
        code = np.zeros(self._width, np.int8)
        code[: len(vector)] = np.rint(centred * scale).clip(-127, 127)
        return code

    @property
    def _width(self) -> int:
        return -(-len(self._total) // 4) * 4

    def _columns(self, code: Codes) -> list[tuple[Segments, Ids]]:
        return [(self.signs, _signs(code)), (self.codes, code.view(np.uint32))]

    def _codes_of(self, rows: Longs) -> Codes:
        words = postings.gathered(self.codes.files, self.codes.tail, rows, self._width // 4)
        return words.view(np.int8)

    def _write(self, row: int, code: Codes) -> None:
        for column, words in self._columns(code):
            column.used = (row % postings.ROWS + 1) * len(words)
            column.reserve(column.used)
            column.tail[column.used - len(words) : column.used] = words


def _signs(code: Codes) -> Ids:
    signs = np.zeros(_SIGNS, bool)
    signs[: len(code)] = code[:_SIGNS] > 0
    return np.packbits(signs).view(np.uint32)
