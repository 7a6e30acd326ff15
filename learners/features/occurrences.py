"""Occurrences of terms, packed as id and weight in 64 bits so that one sort groups them."""

from collections.abc import Iterable

import numpy as np
import xxhash
from numpy.typing import NDArray

from learners.features.terms import COMPOUND, Terms
from learners.numerics import Ids, i64, kernel

Occurrences = NDArray[np.uint64]
_MOST_COUNT = 2**16 - 1


def word_id(word: str) -> int:
    return xxhash.xxh32_intdigest(word.encode(errors="replace")) & ~COMPOUND


def compound_id(phrase: str) -> int:
    return word_id(phrase) | COMPOUND


def occurrences(ids: Iterable[int], weight: int) -> Occurrences:
    return np.fromiter(ids, np.uint64) << np.uint64(32) | np.uint64(weight)


def tally(found: Occurrences) -> Terms:
    """Sum the weights of each term. Sorts its argument."""
    found.sort()
    ids, counts = np.empty(len(found), np.uint32), np.empty(len(found), np.uint16)
    size = _merge(found, ids, counts)
    return Terms(ids[:size].copy(), counts[:size].copy())


@kernel
def _merge(found: Occurrences, ids: Ids, counts: NDArray[np.uint16]) -> int:
    size = 0
    for packed in found:
        term, weight = np.uint32(packed >> np.uint64(32)), i64(np.uint32(packed))
        if not weight:
            continue
        if size and ids[size - 1] == term:
            weight += counts[size - 1]
        else:
            size += 1
        ids[size - 1], counts[size - 1] = term, min(weight, _MOST_COUNT)
    return size
