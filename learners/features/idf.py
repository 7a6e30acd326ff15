"""Running document frequencies in bounded memory."""

import numpy as np

from learners.features.document import Document, columns, words_to_pack, write_head
from learners.features.terms import COMPOUND, COUNT_UNIT, Terms
from learners.lanes import prefetch
from learners.numerics import Ids, f32, kernel, leaf, log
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
        self._previewed: tuple[Terms, Document] | None = None
        self._newest: tuple[Terms, Document] | None = None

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

    def preview(self, terms: Terms) -> Document:
        """Weigh a patent as if it had been counted, which is how it will be learned."""
        self._previewed = terms, self._weighed(terms, 1)
        return self._previewed[1]

    def weigh(self, terms: Terms) -> Document:
        """Return the very document of a preview that came true, so that scores can be shared."""
        if self._newest and self._newest[0] is terms:
            return self._newest[1]
        return self._weighed(terms, 0)

    def _weighed(self, terms: Terms, uncounted: int) -> Document:
        packed = _weigh(self._buckets, self._patents, uncounted, terms.ids, terms.counts)
        return Document(packed.data)


@leaf
def _bucket(buckets: Ids, term: np.uint32) -> int:
    return int((np.int64(term) >> 1) & (len(buckets) - 1))


@kernel
def _count(buckets: Ids, ids: Ids) -> tuple[int, bool]:
    """Return how many terms are new, and whether none of these pushed out another of them."""
    for term in ids:
        prefetch(buckets, _bucket(buckets, term) * 2 * _WAYS)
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
                evicted = buckets[at, 0, rarest]
                all_kept &= ids[min(np.searchsorted(ids, evicted), len(ids) - 1)] != evicted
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
def _weigh(buckets: Ids, patents: int, uncounted: int, terms: Ids, counts: np.ndarray) -> Ids:
    packed = np.zeros(words_to_pack(len(terms)), np.uint32)
    _write_weights(buckets, patents, uncounted, terms, counts, packed)
    return packed


@leaf
def _write_weights(
    buckets: Ids, patents: int, uncounted: int, terms: Ids, counts: np.ndarray, packed: Ids
) -> None:
    ids, values, established = columns(packed, len(terms))
    words = 0
    for term in terms:
        prefetch(buckets, _bucket(buckets, term) * 2 * _WAYS)
        prefetch(buckets, _bucket(buckets, term) * 2 * _WAYS + 2 * _WAYS - 1)
        words += not term & COMPOUND
    next_word, next_compound, squares = 0, words, 0.0
    for i in range(len(terms)):
        term, at, frequency = terms[i], _bucket(buckets, terms[i]), uncounted
        for way in range(_WAYS):
            frequency += buckets[at, 1, way] * (buckets[at, 0, way] == term)
        compound = np.int64(term & COMPOUND)
        place = next_compound if compound else next_word
        next_compound += int(compound)
        next_word += int(1 - compound)
        count = f32(counts[i]) / f32(COUNT_UNIT)
        strength = min(count, f32(1)) + log(max(count, f32(1)))
        ids[place] = term
        values[place] = strength * log((patents + uncounted + 2) / (frequency + 1))
        established[place] = frequency >= _ESTABLISHED_PATENTS or not compound
        squares += values[place] * values[place]
    length = np.sqrt(squares)
    for i in range(len(values)):
        values[i] /= f32(max(length, 1e-30))
    write_head(packed, len(terms), words, length)
