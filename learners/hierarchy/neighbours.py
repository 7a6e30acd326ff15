"""The most similar labelled patents, which are the main source of deep candidates.

The ensemble's index keeps a term's last 8 patents. That finds a subclass, but a subgroup may have
had one patent in years, so this one keeps them all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.arrays import Flags, Floats, Ids, Ints
from learners.example import TermVector
from learners.kernels.candidates import largest
from learners.kernels.compiling import kernel
from learners.kernels.numerics import exp, f32, i64, log, u64
from learners.state import Stateful

Bytes = NDArray[np.uint8]

_MOST_PATENTS, _FEWEST_PATENTS = 2**17, 2**6
_TERMS = 64
"""Each patent has this many entries: its strongest terms."""
_MOST_LABELS = 16
_BUCKETS_PER_PATENT = 16
_VALUE_STEPS = 255
_QUERY_TERMS, _NEWEST, _COMPARED, _VOTERS = 32, 48, 128, 64
"""A search follows 32 terms to their 48 newest patents, compares 128 in full, and returns 64."""
_SLOTS = 2**12
_FLATTENING, _DISCOUNT = 0.7, 0.7
_TERM, _OLDER = range(2)


class Voters(NamedTuple):
    """The nearest first."""

    labels: Ints
    """As [voter, level, label], filled up with -1."""
    cosines: Floats


class Neighbours(Stateful):
    """A ring of the last patents. Each entry links to the last older one in its term's bucket."""

    _saved = ("_entries", "_steps", "_newest", "_labels", "_keys", "patents", "_most_patents")

    def __init__(self, depth: int) -> None:
        self._entries = np.zeros((_FEWEST_PATENTS, _TERMS, 2), np.uint32)
        self._steps = np.zeros((_FEWEST_PATENTS, _TERMS), np.uint8)
        self._newest = np.zeros(_FEWEST_PATENTS * _BUCKETS_PER_PATENT, np.uint32)
        """Each bucket's newest entry. Links count from 1, and 0 is none."""
        self._labels = np.zeros((_FEWEST_PATENTS, depth, _MOST_LABELS), np.int32)
        self._keys = np.zeros(_FEWEST_PATENTS, np.int64)
        self.patents = 0
        self._most_patents = _MOST_PATENTS

    @property
    def nbytes(self) -> int:
        arrays = self._entries, self._steps, self._newest, self._labels, self._keys
        return sum([array.nbytes for array in arrays])

    def nearest(self, x: TermVector) -> Voters:
        ids, values = _strongest(x.ids, x.values, x.established, x.words)
        index = self._entries, self._steps, self._newest
        places, cosines = _nearest(*index, self.patents % len(self._keys), ids, values)
        return Voters(self._labels.take(places, axis=0), cosines)

    def add(self, x: TermVector, key: int, labels: list[Ints]) -> None:
        if self.patents == len(self._keys) < self._most_patents:
            self._resize(2 * self.patents)
        place = self.patents % len(self._keys)
        ids, values = _strongest(x.ids, x.values, x.established, x.words)
        _write(self._entries[place], self._steps[place], ids, values)
        _link(self._entries, self._steps, self._newest, place, 1)
        self._keys[place] = key
        self._set_labels(place, labels)
        self.patents += 1

    def correct(self, key: int, labels: list[Ints]) -> None:
        for place in np.flatnonzero(self._keys[: self.patents] == key).tolist():
            self._set_labels(place, labels)

    def shrink(self, target_bytes: int) -> None:
        """Forget the oldest patents."""
        while self.nbytes > target_bytes and len(self._keys) > _FEWEST_PATENTS:
            self._most_patents = len(self._keys) // 2
            self._resize(self._most_patents)

    def _set_labels(self, place: int, labels: list[Ints]) -> None:
        self._labels[place] = -1
        for level, own in enumerate(labels):
            self._labels[place, level, : len(own)] = own[:_MOST_LABELS]

    def _resize(self, places: int) -> None:
        kept = np.arange(max(self.patents - places, 0), self.patents)
        for name in ("_entries", "_steps", "_labels", "_keys"):
            old = getattr(self, name)
            new = np.zeros((places, *old.shape[1:]), old.dtype)
            new[kept % places] = old if len(kept) == len(old) else old[kept % len(old)]
            setattr(self, name, new)
        self._newest = np.zeros(places * _BUCKETS_PER_PATENT, np.uint32)
        _link(self._entries, self._steps, self._newest, self.patents - len(kept), len(kept))


@kernel
def _strongest(ids: Ids, x: Floats, established: Flags, words: int) -> tuple[Ids, Floats]:
    """Return the terms that count most, best first, weighed for comparing patents.

    Under tf·idf a few rare terms decide a cosine, so the values are flattened, and word pairs and
    terms seen only once are discounted.
    """
    values, merit, squares = np.empty_like(x), np.empty_like(x), f32(1e-30)
    for i in range(len(x)):
        value = exp(f32(_FLATTENING) * log(max(x[i], f32(1e-9))))
        value *= f32(1 if i < words else _DISCOUNT) * f32(1 if established[i] else _DISCOUNT)
        values[i], merit[i] = value, value * f32(1 if established[i] else 0.5)
        squares += value * value
    order = largest(merit, 2 * _TERMS)
    strongest, weights = np.empty(len(order), np.uint32), np.empty(len(order), np.float32)
    for at, i in enumerate(order):
        strongest[at], weights[at] = ids[i], values[i] / np.sqrt(squares)
    return strongest, weights


@kernel
def _write(entries: Ids, steps: Bytes, ids: Ids, values: Floats) -> None:
    for at in range(_TERMS):
        entries[at, _TERM] = ids[at] if at < len(ids) else 0
        steps[at] = int(values[at] * _VALUE_STEPS + 0.5) if at < len(ids) else 0


@kernel
def _link(entries: Ids, steps: Bytes, newest: Ids, first: int, count: int) -> None:
    for patent in range(first, first + count):
        place = patent % len(entries)
        for at in range(_TERMS):
            bucket = (entries[place, at, _TERM] >> 1) & (len(newest) - 1)
            entries[place, at, _OLDER] = newest[bucket]
            if steps[place, at]:
                newest[bucket] = place * _TERMS + at + 1


@kernel
def _sharing_terms(
    entries: Ids, steps: Bytes, newest: Ids, oldest: int, ids: Ids, values: Floats
) -> tuple[Ints, Floats]:
    """Return the places of patents that have one of these terms, and the partial products."""
    flat, flat_steps, total = entries.reshape(-1, 2), steps.ravel(), steps.size
    links, times = np.empty(len(ids), np.int64), np.full(len(ids), total)
    for i in range(len(ids)):
        links[i] = newest[(ids[i] >> 1) & (len(newest) - 1)]
    found, terms = (
        np.empty(len(ids) * _NEWEST + 1, np.int64),
        np.empty(len(ids) * _NEWEST + 1, np.int64),
    )
    hits = 0
    # The lists are walked side by side, so that their reads from memory overlap.
    for _ in range(_NEWEST):
        for i in range(len(ids)):
            entry = links[i] - 1
            time = (entry - oldest * _TERMS) & (total - 1)
            # A link that leads to a newer entry points at a place that the ring has reused.
            if entry >= 0 and time < times[i]:
                links[i], times[i] = flat[u64(entry), _OLDER], time
                found[hits], terms[hits] = entry, i
                hits += 1
    places, sums = np.empty(hits, np.int32), np.zeros(hits, np.float32)
    slots, count = np.full(_SLOTS, -1, np.int16), 0
    for hit in range(hits):
        entry, i = u64(found[hit]), terms[hit]
        if flat[entry, _TERM] == ids[i]:
            place = found[hit] // _TERMS
            slot = place * 181 % _SLOTS
            while slots[slot] >= 0 and places[slots[slot]] != place:
                slot = (slot + 1) % _SLOTS
            if slots[slot] < 0:
                slots[slot], places[count] = count, place
                count += 1
            sums[slots[slot]] += values[i] * f32(flat_steps[entry])
    return places[:count], sums[:count]


@kernel
def _nearest(
    entries: Ids, steps: Bytes, newest: Ids, oldest: int, ids: Ids, values: Floats
) -> tuple[Ints, Floats]:
    query = ids[:_QUERY_TERMS], values[:_QUERY_TERMS]
    found, partial = _sharing_terms(entries, steps, newest, oldest, *query)
    compared = largest(partial, _COMPARED)
    # Where two of the patent's terms share a slot, the stronger keeps it.
    terms, weights = np.zeros(_SLOTS, np.uint32), np.zeros(_SLOTS, np.float32)
    for i in range(len(ids) - 1, -1, -1):
        terms[ids[i] % _SLOTS], weights[ids[i] % _SLOTS] = ids[i], values[i] / f32(_VALUE_STEPS)
    cosines = np.empty(len(compared), np.float32)
    for rank in range(len(compared)):
        place, cosine = u64(found[compared[rank]]), f32(0)
        for at in range(_TERMS):
            term = entries[place, at, _TERM]
            slot = u64(i64(term) & (_SLOTS - 1))
            cosine += weights[slot] * f32(steps[place, at] * (terms[slot] == term))
        cosines[rank] = cosine
    order = largest(cosines, _VOTERS)
    places, nearest = np.empty(len(order), np.int32), np.empty(len(order), np.float32)
    for rank, at in enumerate(order):
        places[rank], nearest[rank] = found[compared[at]], max(cosines[at], f32(1e-3))
    return places, nearest
