"""The most similar labelled patents, and their votes."""

from dataclasses import dataclass

import numpy as np

from learners.arrays import Floats, Ids, Ints, with_room
from learners.example import TermVector
from learners.kernels.candidates import largest, zeros
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32, i64
from learners.kernels.postings import (
    KEY_TERMS,
    MOST_PATENTS,
    WAYS,
    Postings,
    post,
    rebucketed,
    similar,
)
from learners.state import Stateful

_MOST_BUCKETS = 2**18
_MOST_LABELS = 16


@dataclass(slots=True)
class Votes:
    labels: Ints
    shares: Floats
    """Each label's share of the voters' squared cosines."""
    closest: Floats
    """The cosine of the closest voter that has the label."""


class Neighbours(Stateful):
    """Remembers the strongest 32 terms and the first 16 labels of the last 131,072 patents."""

    _saved = ("_postings", "_labels", "_patents", "_keys", "_most_buckets")

    def __init__(self) -> None:
        self._postings = np.zeros((KEY_TERMS, WAYS), np.uint64)
        self._labels = np.zeros(0, np.int32)
        self._patents = 0
        self._keys = np.zeros(0, np.int64)
        self._most_buckets = _MOST_BUCKETS

    @property
    def nbytes(self) -> int:
        return self._postings.nbytes + self._labels.nbytes + self._keys.nbytes

    def votes(self, x: TermVector, voters: int, label_count: int) -> Votes:
        index = self._postings, self._patents, self._labels
        return Votes(*_vote(*index, x.ids, x.values, voters, zeros(label_count)))

    def add(self, x: TermVector, key: int, labels: Ints) -> None:
        place, buckets = self._patents % MOST_PATENTS, len(self._postings)
        if place >= len(self._keys):
            self._keys = with_room(self._keys, place + 1)
            self._labels = with_room(self._labels, len(self._keys) * _MOST_LABELS)
        if self._patents > buckets * WAYS // 2 // KEY_TERMS and buckets < self._most_buckets:
            self._postings = rebucketed(self._postings, 2 * buckets, self._patents)
        self._keys[place] = key
        _set_labels(self._labels, place, labels)
        post(self._postings, self._patents, x.ids, x.values, largest(x.values, KEY_TERMS))
        self._patents += 1

    def correct(self, key: int, labels: Ints) -> None:
        places = np.flatnonzero(self._keys[: min(self._patents, MOST_PATENTS)] == key)
        if len(places):
            _set_labels(self._labels, int(places[-1]), labels)

    def shrink(self, target_bytes: int) -> None:
        while self.nbytes > target_bytes and len(self._postings) > KEY_TERMS:
            self._most_buckets = len(self._postings) // 2
            self._postings = rebucketed(self._postings, self._most_buckets, self._patents)


@kernel
def _set_labels(labels_by_place: Ints, place: int, labels: Ints) -> None:
    for at in range(_MOST_LABELS):
        labels_by_place[place * _MOST_LABELS + at] = labels[at] if at < len(labels) else -1


@kernel
def _vote(
    postings: Postings,
    patents: int,
    labels_by_place: Ints,
    ids: Ids,
    values: Floats,
    voters: int,
    zeros: Ids,
) -> tuple[Ints, Floats, Floats]:
    places, cosines = similar(postings, patents, ids, values, largest(values, i64(KEY_TERMS)))
    nearest = largest(cosines, voters)
    most, count, total, numbers = len(nearest) * _MOST_LABELS, 0, f32(1e-9), zeros
    labels = np.empty(most, np.int32)
    shares, closest = np.zeros(most, np.float32), np.empty(most, np.float32)
    for voter in nearest:
        total += cosines[voter] * cosines[voter]
    for voter in nearest:
        first, cosine = places[voter] * _MOST_LABELS, cosines[voter]
        for label in labels_by_place[first : first + _MOST_LABELS]:
            if label < 0:
                break
            if not numbers[label]:
                labels[count], closest[count] = label, cosine
                numbers[label] = count = count + 1
            shares[numbers[label] - 1] += cosine * cosine / total
    for label in labels[:count]:
        numbers[label] = 0
    return labels[:count], shares[:count], closest[:count]
