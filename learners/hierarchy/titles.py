"""An inverted index of the titles of one level's labels."""

from collections.abc import Iterable

import numpy as np

from learners.arrays import Floats, Ids, Ints
from learners.example import NO_CANDIDATES, Candidates, TermVector
from learners.features.terms import COUNT_UNIT, Terms
from learners.kernels.candidates import largest, zeros
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32, i64, log, u64
from learners.state import Stateful

_MOST_TITLES = 2048
"""A term that more titles have is left out. That bounds a search, however large the scheme."""
_QUERY_TERMS = 64
_TERMS_PER_RANGE = 4
_PADDING = 280
"""Added to a title's squared length, so that one common word does not make a close match."""


class Titles(Stateful):
    _saved = ("_terms", "_ranges", "_starts", "_labels", "_weights")

    def __init__(self, titles: Iterable[Terms] = ()) -> None:
        """Take the title of each label in turn."""
        ids, counts, lengths = bytearray(), bytearray(), []
        for title in titles:
            ids += title.ids.data
            counts += title.counts.data
            lengths.append(len(title))
        terms = np.frombuffer(ids, np.uint32)
        order = np.argsort(terms, kind="stable")
        labels = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[order]
        distinct, frequencies = np.unique(terms, return_counts=True)
        each_frequency = np.repeat(frequencies.astype(np.int32), frequencies)
        values = np.frombuffer(counts, np.uint16)[order].astype(np.float32)
        if len(values):
            _weigh(values, labels, each_frequency, len(lengths))
        kept, each_kept = frequencies <= _MOST_TITLES, each_frequency <= _MOST_TITLES
        self._terms = distinct[kept]
        ranges = len(self._terms) // _TERMS_PER_RANGE + 1
        own = self._terms.astype(np.int64) * ranges >> 32
        self._ranges = np.searchsorted(own, np.arange(ranges + 1)).astype(np.int32)
        """Term ids are spread evenly, so a term's row is near the first of its range of ids."""
        self._starts = np.append(0, np.cumsum(frequencies[kept])).astype(np.int32)
        self._labels, self._weights = labels[each_kept], values[each_kept]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.state().values())

    def matches(self, x: TermVector, label_count: int) -> Candidates:
        """Return the labels whose titles share a term with x, and the cosines."""
        if not len(self._terms):
            return NO_CANDIDATES
        index = self._terms, self._ranges, self._starts, self._labels, self._weights
        return Candidates(*_matches(*index, x.ids, x.values, zeros(label_count)))

    def contributions(self, x: TermVector, label: int) -> Floats:
        """Return each term's share of the cosine to one label's title."""
        own = np.flatnonzero(self._labels == label)
        terms = self._terms[np.searchsorted(self._starts, own, "right") - 1]
        weights = dict(zip(terms.tolist(), self._weights[own].tolist(), strict=True))
        return x.values * np.array([weights.get(term, 0) for term in x.ids.tolist()], np.float32)


@kernel
def _weigh(values: Floats, labels: Ints, frequencies: Ints, titles: int) -> None:
    """Turn counts into (1 + log tf) · idf, over the padded length of each title."""
    squares = np.full(titles, _PADDING, np.float32)
    for at in range(len(values)):
        count = values[at] / f32(COUNT_UNIT)
        strength = min(count, f32(1)) + log(max(count, f32(1)))
        values[at] = strength * log((titles + 2) / frequencies[at])
        squares[labels[at]] += values[at] * values[at]
    for at in range(len(values)):
        values[at] /= np.sqrt(squares[labels[at]])


@kernel
def _matches(
    terms: Ids,
    ranges: Ints,
    starts: Ints,
    labels: Ints,
    values: Floats,
    ids: Ids,
    x: Floats,
    memory: Ids,
) -> tuple[Ints, Floats]:
    query = largest(x, _QUERY_TERMS)
    found, count = np.empty(min(len(query) * _MOST_TITLES, len(memory)) + 1, np.int32), 0
    sums = memory.view(np.float32)
    for i in query:
        row = ranges[i64(ids[i]) * (len(ranges) - 1) >> 32]
        while row < len(terms) and terms[row] < ids[i]:
            row += 1
        if row < len(terms) and terms[row] == ids[i] and x[i] > 0:
            for at in range(u64(starts[row]), u64(starts[row + 1])):
                label = found[u64(count)] = labels[at]
                count += sums[u64(label)] == 0
                sums[u64(label)] += x[i] * values[at]
    cosines = np.empty(count, np.float32)
    for at in range(count):
        cosines[at], sums[u64(found[at])] = sums[u64(found[at])], 0
    return found[:count], cosines
