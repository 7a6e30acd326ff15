"""The newest labelled vectors, and a search for the nearest of them.

A search compares the signs of all vectors, which reads an eighth of their bytes, and then takes
exact products with the few hundred that differ least. It is all in integers, so it gives the same
result on every processor, which a graph index built by threads in floating point would not.
"""

import numpy as np
from numpy.typing import NDArray

from learners.arrays import Floats, Ints, Longs
from learners.kernels.candidates import largest
from learners.kernels.compiling import inlined, kernel
from learners.state import Stateful

Codes = NDArray[np.int8]
Signs = NDArray[np.uint64]

MOST_LABELS = 16
_SHORTLIST = 1000
_EMPTY = -1
_FIRST_ROWS = 16
_DEVIATIONS = 4
"""A unit vector's components deviate by 1 / √dimensions; this many deviations fill a byte."""


def quantized(unit: Floats) -> Codes:
    scaled = np.rint(unit * np.float32(code_length(len(unit))))
    return np.asarray(np.clip(scaled, -127, 127), np.int8)


def code_length(dimensions: int) -> float:
    """The Euclidean length of a quantized unit vector."""
    return 127 * float(np.sqrt(dimensions)) / _DEVIATIONS


class VectorIndex(Stateful):
    """A ring of rows: once it is full, a new vector takes the place of the oldest."""

    _saved = ("codes", "labels", "keys", "_signs", "_added", "_capacity")

    def __init__(self, capacity: int) -> None:
        self.codes = np.zeros((0, 0), np.int8)
        self.labels = np.zeros((0, MOST_LABELS), np.int32)
        self.keys = np.zeros(0, np.int64)
        self._signs = np.zeros((0, 0), np.uint64)
        """As [word, row], so that a search runs along the rows in vector instructions."""
        self._added = 0
        self._capacity = capacity

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.labels.nbytes + self.keys.nbytes + self._signs.nbytes

    def nearest(self, code: Codes, count: int) -> tuple[Longs, Floats]:
        """Return rows and their cosines, nearest first."""
        if not self._added:
            return np.zeros(0, np.int64), np.zeros(0, np.float32)
        rows = _shortlist(self._signs, len(self), _signs_of(code), max(count, _SHORTLIST))
        rows = rows[self.keys[rows] != _EMPTY]
        cosines = _products(self.codes, rows, code) / np.float32(code_length(len(code)) ** 2)
        best = largest(cosines, count)
        return rows[best], cosines[best]

    def add(self, key: int, code: Codes, labels: Ints) -> None:
        if not self._added:
            self.codes = np.zeros((0, len(code)), np.int8)
            self._signs = np.zeros((len(_signs_of(code)), 0), np.uint64)
        row = self._added % self._capacity
        if row == len(self.keys):
            self._resize(min(max(row + row // 4, _FIRST_ROWS), self._capacity))
        self.keys[row], self.codes[row], self._signs[:, row] = key, code, _signs_of(code)
        self.labels[row] = _EMPTY
        self.labels[row, : len(labels)] = labels[:MOST_LABELS]
        self._added += 1

    def remove(self, key: int) -> tuple[Codes, Ints] | None:
        """Blank a patent's row, and return the code and labels that it had."""
        for row in np.flatnonzero(self.keys[: len(self)] == key):
            removed = self.codes[row].copy(), self.labels[row][self.labels[row] != _EMPTY]
            self.keys[row] = self.labels[row] = _EMPTY
            self.codes[row] = self._signs[:, row] = 0
            return removed
        return None

    def shrink(self, target_bytes: int) -> None:
        """Keep the newest rows, and never grow past them again."""
        if self.nbytes <= target_bytes or not self._added:
            return
        capacity = max(len(self.keys) * target_bytes // self.nbytes, 1)
        kept = np.arange(self._added - min(len(self), capacity), self._added) % self._capacity
        self.codes, self.labels = self.codes[kept], self.labels[kept]
        self.keys, self._signs = self.keys[kept], self._signs.take(kept, axis=1)
        self._added, self._capacity = len(kept), capacity

    def _resize(self, rows: int) -> None:
        more = 0, rows - len(self.keys)
        self.codes = np.pad(self.codes, (more, (0, 0)))
        self.labels = np.pad(self.labels, (more, (0, 0)))
        self.keys, self._signs = np.pad(self.keys, more), np.pad(self._signs, ((0, 0), more))


def _signs_of(code: Codes) -> Signs:
    bits = np.packbits(code > 0).tobytes()
    return np.frombuffer(bytearray(bits + bytes(-len(bits) % 8)), np.uint64)


@inlined
def _ones(bits: np.uint64) -> np.uint64:
    """Count the set bits. LLVM knows this form, and makes it one instruction."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + ((bits >> np.uint64(2)) & pairs)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (bits * np.uint64(0x0101010101010101)) >> np.uint64(56)


@kernel
def _shortlist(signs: Signs, size: int, own: Signs, count: int) -> Longs:
    """Return those of the first `size` rows whose signs differ least from these."""
    distances, histogram = np.zeros(size, np.uint16), np.zeros(64 * len(own) + 1, np.int64)
    for word, bits in enumerate(own):
        column = signs[word]
        for row in range(size):
            distances[row] += np.uint16(_ones(column[row] ^ bits))
    for distance in distances:
        histogram[distance] += 1
    rows = np.empty(min(count, size), np.int64)
    limit, at_limit, found = 0, len(rows), 0
    while histogram[limit] < at_limit:
        limit, at_limit = limit + 1, at_limit - histogram[limit]
    for row in range(size):
        if distances[row] < limit or (distances[row] == limit and at_limit > 0):
            at_limit -= distances[row] == limit
            rows[found], found = row, found + 1
    return rows


@kernel
def _products(codes: Codes, rows: Longs, code: Codes) -> Floats:
    products = np.empty(len(rows), np.float32)
    for at, row in enumerate(rows):
        total = np.int32(0)
        for i in range(len(code)):
            total = np.int32(total + np.int32(codes[row, i]) * np.int32(code[i]))
        products[at] = total
    return products
