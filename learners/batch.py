"""Steps laid end to end in a few arrays, so that one kernel call takes them all."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.features.document import Document, columns, read_head, words_to_pack
from learners.numerics import Flags, Floats, Ids, Ints, kernel, leaf
from learners.steps import Lesson

_PLACES = ("start", "words_end", "end", "first_label", "last_label", "key", "lesson")
_STEP = np.dtype([*((name, np.int64) for name in _PLACES), ("asks", bool), ("length", float)], True)
_pack_step = struct.Struct("32x3q?15x").pack
"""Packs a step from `last_label` to `asks`, and leaves the rest to `_unpack`."""


@dataclass(slots=True)
class Entry:
    """A document to be ranked, to be learned, or both from the same scores."""

    document: Document
    asks: bool = True
    labels: Sequence[int] = ()
    """The distinct true labels."""
    key: int = 0
    lesson: Lesson = Lesson.NONE


class Batch(NamedTuple):
    ids: Ids
    values: Floats
    established: Flags
    labels: Ints
    steps: NDArray[Any]
    """A record for each entry, with the bounds of its terms, words and labels in those arrays."""
    most_terms: int
    most_labels: int
    """The most that any one step has."""

    def document(self, at: int) -> Document:
        step = self.steps[at]
        terms = slice(step["start"], step["end"])
        words, length = int(step["words_end"] - step["start"]), float(step["length"])
        own = self.ids[terms], self.values[terms], self.established[terms]
        return Document.of(*own, words, length)

    def true_labels(self, at: int) -> Ints:
        return self.labels[self.steps[at]["first_label"] : self.steps[at]["last_label"]]


class Example(NamedTuple):
    """One step, as a store's kernels take it."""

    ids: Ids
    values: Floats
    established: Flags
    true: Ints
    upcoming: Ids
    """The next step's terms."""


def batch_of(entries: Sequence[Entry]) -> Batch:
    packed = np.frombuffer(bytearray().join([each.document for each in entries]), np.uint32)
    labels = [each.labels for each in entries]
    given = [_pack_step(len(each.labels), each.key, each.lesson, each.asks) for each in entries]
    steps = np.frombuffer(bytearray().join(given), _STEP)
    ids, values, established, most_terms, most_labels = _unpack(packed, steps)
    true = np.fromiter(chain.from_iterable(labels), np.int32)
    return Batch(ids, values, established, true, steps, most_terms, most_labels)


@kernel
def _unpack(packed: Ids, steps: NDArray[Any]) -> tuple[Ids, Floats, Flags, int, int]:
    """Fill in the steps' places. Each comes with its count of labels as `last_label`."""
    at = total = labels = most_terms = most_labels = 0
    for step in steps:
        terms, words, step.length = read_head(packed[at:])
        most_terms, most_labels = max(most_terms, terms), max(most_labels, step.last_label)
        step.start, step.words_end, step.end = total, total + words, total + terms
        step.first_label, step.last_label = labels, labels + step.last_label
        at, total, labels = at + words_to_pack(terms), step.end, step.last_label
    ids, values = np.empty(total, np.uint32), np.empty(total, np.float32)
    established = np.empty(total, np.bool_)
    _copy_terms(packed, steps, ids, values, established)
    return ids, values, established, most_terms, most_labels


@leaf
def _copy_terms(
    packed: Ids, steps: NDArray[Any], ids: Ids, values: Floats, established: Flags
) -> None:
    at = 0
    for step in steps:
        terms = step.end - step.start
        own = columns(packed[at:], terms)
        _copy(own[0], ids[step.start :])
        _copy(own[1], values[step.start :])
        _copy(own[2], established[step.start :])
        at += words_to_pack(terms)


@leaf
def _copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@leaf
def example_at(batch: Batch, at: int, words_only: bool) -> Example:
    step, following = batch.steps[at], batch.steps[min(at + 1, len(batch.steps) - 1)]
    terms = slice(step.start, step.words_end if words_only else step.end)
    upcoming = batch.ids[step.end : following.words_end if words_only else following.end]
    true = batch.labels[step.first_label : step.last_label]
    return Example(batch.ids[terms], batch.values[terms], batch.established[terms], true, upcoming)
