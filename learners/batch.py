"""Steps laid end to end in a few arrays, so that one kernel call takes them all."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from operator import add, attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.features.document import Document
from learners.numerics import Flags, Floats, Ids, Ints, leaf
from learners.steps import Lesson

_PLACES = ("start", "words_end", "end", "first_label", "last_label", "key", "lesson")
_STEP = np.dtype([*((name, np.int64) for name in _PLACES), ("asks", bool), ("length", float)], True)
_PACKED_STEP = struct.Struct(f"{len(_PLACES)}q?d")
_PARTS = attrgetter("document", "labels", "key", "lesson", "asks")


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
        return Document(self.ids[terms], self.values[terms], self.established[terms], words, length)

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
    documents, labels, *others = zip(*map(_PARTS, entries), strict=True)
    ids, values, established, words, lengths = zip(*documents, strict=True)
    term_counts, label_counts = [*map(len, ids)], [*map(len, labels)]
    starts, firsts = [0, *accumulate(term_counts)], [0, *accumulate(label_counts)]
    places = starts, map(add, starts, words), starts[1:], firsts, firsts[1:]
    steps = bytearray().join(map(_PACKED_STEP.pack, *places, *others, lengths))
    return Batch(
        np.concatenate(ids),
        np.concatenate(values),
        np.concatenate(established),
        np.fromiter(chain.from_iterable(labels), np.int32, firsts[-1]),
        np.frombuffer(steps, _STEP),
        max(term_counts),
        max(label_counts),
    )


@leaf
def example_at(batch: Batch, at: int, words_only: bool) -> Example:
    step, following = batch.steps[at], batch.steps[min(at + 1, len(batch.steps) - 1)]
    terms = slice(step.start, step.words_end if words_only else step.end)
    upcoming = batch.ids[step.end : following.words_end if words_only else following.end]
    true = batch.labels[step.first_label : step.last_label]
    return Example(batch.ids[terms], batch.values[terms], batch.established[terms], true, upcoming)
