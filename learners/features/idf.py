"""Running document frequencies in bounded memory."""

import numpy as np
from numpy.typing import NDArray

from learners.arrays import Flags, Floats, Ids
from learners.example import TermVector
from learners.features.terms import COMPOUND, COUNT_UNIT, Terms
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32, log
from learners.state import Stateful

_WAYS = 8
_MOST_BUCKETS = 2**19
_MOST_LOAD = 0.4
_HALVING_PATENTS = 2**20
_ESTABLISHED_PATENTS = 2


class RunningIdf(Stateful):
    """Weighs terms by (1 + log tf) · idf, to unit length.

    Counts live in buckets of eight, which double in number up to 32 MiB. A full bucket forgets
    its rarest term, and counts are halved now and then so that new vocabulary can settle.
    """

    _saved = ("_buckets", "_patents", "_terms")

    def __init__(self) -> None:
        self._buckets = np.zeros((16, 2, _WAYS), np.uint32)
        self._patents = 0
        self._terms = 0
        self._previewed: tuple[Terms, TermVector] | None = None
        self._newest: tuple[Terms, TermVector] | None = None

    @property
    def nbytes(self) -> int:
        return self._buckets.nbytes

    def observe(self, terms: Terms) -> None:
        """Count one more patent."""
        while (
            self._terms + len(terms.ids) > len(self._buckets) * _WAYS * _MOST_LOAD
            and len(self._buckets) < _MOST_BUCKETS
        ):
            self._buckets = _doubled(self._buckets)
        added, all_kept = _count(self._buckets, terms.ids)
        self._terms += added
        self._patents += 1
        previewed, self._previewed = self._previewed, None
        foreseen = previewed and previewed[0] is terms and all_kept
        self._newest = previewed if foreseen and self._patents < _HALVING_PATENTS else None
        if self._patents == _HALVING_PATENTS:
            self._patents //= 2
            self._buckets[:, 1] >>= 1
            self._terms = int(np.count_nonzero(self._buckets[:, 1]))

    def preview(self, terms: Terms) -> TermVector:
        """Weigh a patent as if it had been counted, which is how it will be learned."""
        self._previewed = terms, self._weighed(terms, 1)
        return self._previewed[1]

    def weigh(self, terms: Terms) -> TermVector:
        """Return the very vector of a preview that came true, so that scores can be shared."""
        if self._newest and self._newest[0] is terms:
            return self._newest[1]
        return self._weighed(terms, 0)

    def _weighed(self, terms: Terms, uncounted: int) -> TermVector:
        return TermVector(*_weigh(self._buckets, self._patents, uncounted, terms.ids, terms.counts))


@inlined
def _bucket(buckets: Ids, term: np.uint32) -> int:
    return int((np.int64(term) >> 1) & (len(buckets) - 1))


@inlined
def _holds(ascending: Ids, term: np.uint32) -> bool:
    low, high = 0, len(ascending) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < term else (low, middle)
    return bool(ascending[low] == term)


@kernel
def _count(buckets: Ids, ids: Ids) -> tuple[int, bool]:
    """Return how many terms are new, and whether none of these pushed out another of them."""
    added, all_kept = 0, True
    for term in ids:
        at, rarest = _bucket(buckets, term), 0
        for way in range(_WAYS):
            if buckets[at, 0, way] == term and buckets[at, 1, way]:
                buckets[at, 1, way] += 1
                break
            if buckets[at, 1, way] < buckets[at, 1, rarest]:
                rarest = way
        else:
            added += buckets[at, 1, rarest] == 0
            if buckets[at, 1, rarest]:
                all_kept &= not _holds(ids, buckets[at, 0, rarest])
            buckets[at, 0, rarest], buckets[at, 1, rarest] = term, 1
    return added, all_kept


@kernel
def _doubled(buckets: Ids) -> Ids:
    grown = np.zeros((2 * len(buckets), 2, _WAYS), np.uint32)
    for old in range(len(buckets)):
        for way in range(_WAYS):
            if buckets[old, 1, way]:
                at = _bucket(grown, buckets[old, 0, way])
                grown[at, 0, way], grown[at, 1, way] = buckets[old, 0, way], buckets[old, 1, way]
    return grown


@kernel
def _weigh(
    buckets: Ids, patents: int, uncounted: int, terms: Ids, counts: NDArray[np.uint16]
) -> tuple[Ids, Floats, Flags, int, float]:
    """Return the fields of a `TermVector`."""
    ids, values = np.empty(len(terms), np.uint32), np.empty(len(terms), np.float32)
    established, words = np.empty(len(terms), np.bool_), 0
    for term in terms:
        words += not term & COMPOUND
    next_word, next_compound, squares = 0, words, 0.0
    for i in range(len(terms)):
        term, at, frequency = terms[i], _bucket(buckets, terms[i]), uncounted
        for way in range(_WAYS):
            frequency += buckets[at, 1, way] * (buckets[at, 0, way] == term)
        compound = int(term & COMPOUND)
        place = next_compound if compound else next_word
        next_compound, next_word = next_compound + compound, next_word + 1 - compound
        count = f32(counts[i]) / f32(COUNT_UNIT)
        strength = min(count, f32(1)) + log(max(count, f32(1)))
        ids[place] = term
        values[place] = strength * log(f32((patents + uncounted + 2) / (frequency + 1)))
        established[place] = frequency >= _ESTABLISHED_PATENTS or not compound
        squares += values[place] * values[place]
    length = np.sqrt(squares)
    for i in range(len(values)):
        values[i] /= f32(max(length, 1e-30))
    return ids, values, established, words, length
