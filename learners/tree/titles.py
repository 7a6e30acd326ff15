"""An inverted index of the titles of one level's labels."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from learners.arrays import Floats, Ids, Ints
from learners.example import TermVector
from learners.features.terms import COUNT_UNIT, Terms
from learners.kernels.batch import Batch, terms_at
from learners.kernels.candidates import largest, zeros
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32, i64, log, u64
from learners.state import Stateful

_MOST_TITLES = 2048
"""A term that more titles have is left out. That bounds a search, however large the scheme."""
_QUERY_TERMS = 64
_TERMS_PER_RANGE = 4
_PADDING = 1.8
"""So many of the rarest words are added to a title's length, lest one word make a close match."""
_STRONG, _WEAK, _MOST_MATCHES, _GRADES = 256, 1024, 4096, 512
OWN, BEST, SQUARES = range(3)
"""The cosine to a label's title, the best at or below it, and the sum of the squares of those."""
_Index = tuple[Ids, Ints, Ints, Ints, Floats]


class Matches(NamedTuple):
    """The labels whose titles are closest to each step, as [step, match]."""

    labels: Ints
    cosines: Floats
    """As [step, match, kind]."""
    strong: Ints
    """How many leading ones are close enough to be candidates."""
    counts: Ints

    @classmethod
    def empty(cls, steps: int, width: int) -> Self:
        arrays = np.empty((steps, width), np.int32), np.empty((steps, width, 3), np.float32)
        return cls(*arrays, np.zeros(steps, np.int32), np.zeros(steps, np.int32))


class Titles(Stateful):
    _saved = ("_terms", "_starts", "_labels", "_weights")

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
        self._ranges = _ranges_of(self._terms)
        self._starts = np.append(0, np.cumsum(frequencies[kept])).astype(np.int32)
        self._labels, self._weights = labels[each_kept], values[each_kept]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.state().values())

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self._ranges = _ranges_of(self._terms)

    def match(
        self, batch: Batch, below: Matches | None, parents_below: Ints, count: int
    ) -> Matches:
        """`below` is the next level's result, and `count` the number of labels at this one."""
        below = below or Matches.empty(len(batch.steps), 0)
        if not (len(self._terms) or below.labels.size):
            return below
        found = Matches.empty(len(batch.steps), min(count, _MOST_MATCHES))
        index = self._terms, self._ranges, self._starts, self._labels, self._weights
        _match(index, batch, below, parents_below, zeros(count), found)
        return found

    def contributions(self, x: TermVector, label: int) -> Floats:
        """Return each term's share of the cosine to one label's title."""
        own = np.flatnonzero(self._labels == label)
        terms = self._terms[np.searchsorted(self._starts, own, "right") - 1]
        weights = dict(zip(terms.tolist(), self._weights[own].tolist(), strict=True))
        return x.values * np.array([weights.get(term, 0) for term in x.ids.tolist()], np.float32)


def _ranges_of(terms: Ids) -> Ints:
    """Term ids are spread evenly, so a term's row is near the first of its range of ids."""
    ranges = len(terms) // _TERMS_PER_RANGE + 1
    own = terms.astype(np.int64) * ranges >> 32
    return np.searchsorted(own, np.arange(ranges + 1)).astype(np.int32)


@kernel
def _weigh(values: Floats, labels: Ints, frequencies: Ints, titles: int) -> None:
    """Turn counts into (1 + log tf) · idf, over the padded length of each title."""
    squares = np.full(titles, _PADDING * log(titles + 2) * log(titles + 2), np.float32)
    for at in range(len(values)):
        count = values[at] / f32(COUNT_UNIT)
        strength = min(count, f32(1)) + log(max(count, f32(1)))
        values[at] = strength * log((titles + 2) / frequencies[at])
        squares[labels[at]] += values[at] * values[at]
    for at in range(len(values)):
        values[at] /= np.sqrt(squares[labels[at]])


@kernel
def _match(
    index: _Index, batch: Batch, below: Matches, parents_below: Ints, rows: Ids, out: Matches
) -> None:
    for step in range(len(batch.steps)):
        if not batch.steps[step].ranked:
            continue
        ids, x, _ = terms_at(batch.texts, step)
        titled, cosines = _cosines(index, ids, x, rows)
        strong, weak = _bounds(cosines)
        labels, found, count = out.labels[step], out.cosines[step], 0
        # 1. The closest titles, and the parents of those below.
        for at, cosine in enumerate(cosines):
            if cosine >= strong and count < 2 * _STRONG:
                labels[count], rows[titled[at]] = titled[at], count + 1
                found[count, BEST], found[count, SQUARES] = cosine, cosine * cosine
                found[count, OWN], count = cosine, count + 1
        for at in range(below.strong[step]):
            parent = parents_below[below.labels[step, at]]
            if not rows[parent]:
                labels[count], rows[parent] = parent, count + 1
                found[count, OWN] = found[count, BEST] = found[count, SQUARES] = 0
                count += 1
            row = rows[parent] - 1
            found[row, BEST] = max(found[row, BEST], below.cosines[step, at, BEST])
            found[row, SQUARES] += below.cosines[step, at, SQUARES]
        out.strong[step] = count
        # 2. The next closest, which count for labels that something else suggests.
        for at, cosine in enumerate(cosines):
            if cosine < weak:
                continue
            if rows[titled[at]]:
                found[rows[titled[at]] - 1, OWN] = cosine
            elif count < len(labels):
                labels[count], found[count, OWN] = titled[at], cosine
                found[count, BEST] = found[count, SQUARES] = 0
                count += 1
        out.counts[step] = count
        for label in labels[: out.strong[step]]:
            rows[label] = 0


@kernel
def _bounds(cosines: Floats) -> tuple[f32, f32]:
    """Return about the least of the strong and of the weak. Counting grades beats a sort."""
    counts, above, strong, weak = np.zeros(_GRADES + 1, np.int32), 0, 0, 0
    for cosine in cosines:
        counts[u64(min(cosine, f32(1)) * f32(_GRADES))] += 1
    for grade in range(_GRADES, -1, -1):
        strong, weak = grade if above < _STRONG else strong, grade if above < _WEAK else weak
        above += counts[grade]
    return f32(strong / _GRADES), f32(weak / _GRADES)


@kernel
def _cosines(index: _Index, ids: Ids, x: Floats, memory: Ids) -> tuple[Ints, Floats]:
    """Return the labels whose titles share a term with x, and the cosines."""
    terms, ranges, starts, labels, values = index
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
