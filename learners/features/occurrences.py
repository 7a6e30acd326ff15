"""Occurrences of terms, packed as id and weight in 64 bits so that one sort groups them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import xxhash
from numpy.typing import NDArray

from learners.arrays import Ids, Longs
from learners.features.terms import COMPOUND, Terms
from learners.kernels.compiling import kernel
from learners.kernels.numerics import i64

Occurrences = NDArray[np.uint64]
_MOST_COUNT = 2**16 - 1


def word_id(word: str) -> int:
    return xxhash.xxh32_intdigest(word.encode(errors="replace")) & ~COMPOUND


def compound_id(phrase: str) -> int:
    return word_id(phrase) | COMPOUND


def occurrences(ids: Iterable[int], weight: int) -> Occurrences:
    return np.fromiter(ids, np.uint64) << np.uint64(32) | np.uint64(weight)


def tally(patents: Sequence[Occurrences]) -> list[Terms]:
    """Sum the weights of each patent's terms. Sorts its arguments."""
    for found in patents:
        found.sort()
    ids, counts, bounds = _merge(np.concatenate(patents), np.array([*map(len, patents)]))
    return [Terms(ids[start:end], counts[start:end]) for start, end in pairwise(bounds.tolist())]


@kernel
def _merge(found: Occurrences, lengths: Longs) -> tuple[Ids, NDArray[np.uint16], Longs]:
    ids, counts = np.empty(len(found), np.uint32), np.empty(len(found), np.uint16)
    bounds, size, start = np.zeros(len(lengths) + 1, np.int64), 0, 0
    for patent, length in enumerate(lengths):
        last, total = -1, 0
        for packed in found[start : start + length]:
            term, weight = i64(packed >> np.uint64(32)), i64(np.uint32(packed))
            if weight:
                size, total, last = size + (term != last), weight + total * (term == last), term
                ids[size - 1], counts[size - 1] = term, min(total, _MOST_COUNT)
        bounds[patent + 1], start = size, start + length
    return ids[:size].copy(), counts[:size].copy(), bounds
