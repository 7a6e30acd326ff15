"""Votes of the most similar labelled patents."""

import sys

import numpy as np
from numpy.typing import NDArray

from learners.batch import Batch
from learners.lanes import prefetch
from learners.numerics import Floats, Ids, Ints, Longs, f32, i64, kernel, leaf
from learners.rankings import best_labels
from learners.state import Stateful, with_room
from learners.steps import Lesson

Postings = NDArray[np.uint64]
"""Buckets, newest first. A posting packs a term (32 bits), a patent's number (24) and a value."""

SHARES, CLOSEST = range(2)
"""A step's votes: each label's share of the squared cosines, and its closest patent's cosine."""

_KEY_TERMS = 32
_WAYS = 8
_MOST_BUCKETS = 2**18
_MOST_PATENTS = 2**17
_MOST_LABELS = 16
_NUMBERS = 2**24
_VALUE_STEPS = 255
_TALLY_SLOTS = 2 * _KEY_TERMS * _WAYS


class Neighbours(Stateful):
    """A bounded inverted index of each patent's strongest terms.

    A term's postings share one cache line, so a search costs the same however many patents
    there are. New postings push out the oldest.
    """

    _saved = ("postings", "labels", "patents", "_keys", "_most_buckets")

    def __init__(self) -> None:
        self.postings = np.zeros((_KEY_TERMS, _WAYS), np.uint64)
        self.labels = np.zeros(0, np.int32)
        self.patents = 0
        self._keys = np.zeros(0, np.int64)
        self._most_buckets = _MOST_BUCKETS

    @property
    def nbytes(self) -> int:
        return self.postings.nbytes + self.labels.nbytes + self._keys.nbytes

    def run(self, batch: Batch, voters: int, votes: Floats) -> None:
        """For each step in turn, fill in its votes, then index it or correct its labels."""
        done = 0
        while True:
            done, self.patents = _run(
                self.postings, self.labels, self._keys, self.patents, min(self._room()),
                batch, done, voters, votes,
            )  # fmt: skip
            if done == len(votes):
                return
            self._grow()

    def shrink(self, target_bytes: int) -> None:
        while self.nbytes > target_bytes and len(self.postings) > _KEY_TERMS:
            self._most_buckets = len(self.postings) // 2
            self.postings = _rebucketed(self.postings, self._most_buckets, self.patents)

    def _room(self) -> tuple[int, int]:
        """Return how many patents the keys and the postings take before they must grow."""
        places, buckets = len(self._keys), len(self.postings)
        return (
            places if places < _MOST_PATENTS else sys.maxsize,
            buckets * _WAYS // 2 // _KEY_TERMS + 1 if buckets < self._most_buckets else sys.maxsize,
        )

    def _grow(self) -> None:
        in_keys, in_postings = self._room()
        if self.patents >= in_keys:
            self._keys = with_room(self._keys, self.patents + 1)
            self.labels = with_room(self.labels, len(self._keys) * _MOST_LABELS)
        if self.patents >= in_postings:
            self.postings = _rebucketed(self.postings, 2 * len(self.postings), self.patents)


@kernel
def _run(
    postings: Postings,
    labels: Ints,
    keys: Longs,
    patents: int,
    room: int,
    batch: Batch,
    first: int,
    voters: int,
    votes: Floats,
) -> tuple[int, int]:
    """Return how many steps are done before the room runs out, and the new count of patents."""
    for at in range(first, len(votes)):
        step = batch.steps[at]
        is_new = step.lesson == Lesson.FIRST
        if is_new and patents >= room:
            return at, patents
        ids, values = batch.ids[step.start : step.end], batch.values[step.start : step.end]
        true = batch.labels[step.first_label : step.last_label]
        terms = best_labels(values, _KEY_TERMS)
        if is_new or step.asks:
            places, cosines = _similar(postings, patents, ids, values, terms)
            _vote(labels, places, cosines, best_labels(cosines, voters), votes[at])
        if is_new:
            keys[patents % _MOST_PATENTS] = step.key
            _set_labels(labels, patents % _MOST_PATENTS, true)
            _post(postings, patents, ids, values, terms)
            patents += 1
        elif step.lesson == Lesson.CORRECTION:
            for place in range(min(patents, _MOST_PATENTS) - 1, -1, -1):
                if keys[place] == step.key:
                    _set_labels(labels, place, true)
                    break
    return len(votes), patents


@leaf
def _bucket(postings: Postings, term: int) -> int:
    return (term >> 1) & (len(postings) - 1)


@leaf
def _unpacked(posting: np.uint64, patents: int) -> tuple[int, int, int]:
    """Return the term, how many patents came later, and the value in steps."""
    bits = np.int64(posting)
    return int(bits >> 32) & 0xFFFFFFFF, int(patents - 1 - (bits >> 8)) % _NUMBERS, int(bits & 255)


@leaf
def _set_labels(labels: Ints, place: int, true: Ints) -> None:
    for at in range(_MOST_LABELS):
        labels[place * _MOST_LABELS + at] = true[at] if at < len(true) else -1


@leaf
def _post(postings: Postings, patents: int, ids: Ids, values: Floats, terms: Ints) -> None:
    for i in terms:
        term, steps = i64(ids[i]), int(min(max(values[i], 0), 1) * _VALUE_STEPS + 0.5)
        if steps:
            bucket = _bucket(postings, term)
            for way in range(_WAYS - 1, 0, -1):
                postings[bucket, way] = postings[bucket, way - 1]
            postings[bucket, 0] = term << 32 | patents % _NUMBERS << 8 | steps


@kernel
def _rebucketed(old: Postings, buckets: int, patents: int) -> Postings:
    new = np.zeros((buckets, _WAYS), np.uint64)
    for posting in old.ravel():
        if not posting:
            continue
        term, age, _ = _unpacked(posting, patents)
        bucket = _bucket(new, term)
        for way in range(_WAYS):
            if not new[bucket, way] or _unpacked(new[bucket, way], patents)[1] > age:
                for later in range(_WAYS - 1, way, -1):
                    new[bucket, later] = new[bucket, later - 1]
                new[bucket, way] = posting
                break
    return new


@kernel
def _similar(
    postings: Postings, patents: int, ids: Ids, values: Floats, terms: Ints
) -> tuple[Longs, Floats]:
    """Return the places of patents that share a key term, and their partial cosines."""
    for i in terms:
        prefetch(postings, _WAYS * _bucket(postings, i64(ids[i])))
        prefetch(postings, _WAYS * _bucket(postings, i64(ids[i])) + _WAYS - 1)
    places, cosines = np.empty(_TALLY_SLOTS, np.int64), np.empty(_TALLY_SLOTS, np.float32)
    tally, count = np.full(_TALLY_SLOTS, -1, np.int16), 0
    for i in terms:
        bucket, value = _bucket(postings, i64(ids[i])), min(values[i], f32(1))
        for way in range(_WAYS):
            term, age, steps = _unpacked(postings[bucket, way], patents)
            if term != ids[i] or age >= _MOST_PATENTS or steps * value <= 0:
                continue
            place = (patents - 1 - age) % _MOST_PATENTS
            slot = place * 181 % _TALLY_SLOTS
            while tally[slot] >= 0 and places[tally[slot]] != place:
                slot = (slot + 1) % _TALLY_SLOTS
            if tally[slot] < 0:
                tally[slot], places[count], cosines[count] = count, place, 0
                count += 1
            cosines[tally[slot]] += value * f32(steps) * f32(1 / _VALUE_STEPS)
    return places[:count], cosines[:count]


@leaf
def _vote(labels: Ints, places: Longs, cosines: Floats, nearest: Ints, votes: Floats) -> None:
    total = f32(1e-9)
    for at in nearest:
        prefetch(labels, places[at] * _MOST_LABELS)
        total += cosines[at] * cosines[at]
    for at in nearest:
        first, share = places[at] * _MOST_LABELS, cosines[at] * cosines[at] / total
        for each in range(first, first + _MOST_LABELS):
            label = labels[each]
            if label < 0:
                break
            votes[SHARES, label] += share
            votes[CLOSEST, label] = max(votes[CLOSEST, label], cosines[at])
