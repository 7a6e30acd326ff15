"""Steps laid end to end in a few arrays, so that one kernel call takes them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.features.document import Document
from learners.numerics import Flags, Floats, Ids, Ints
from learners.steps import Lesson

_PLACES = ("start", "words_end", "end", "first_label", "last_label", "key", "lesson")
_STEP = np.dtype([*((name, np.int64) for name in _PLACES), ("asks", bool), ("length", float)], True)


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

    def document(self, at: int) -> Document:
        step = self.steps[at]
        terms = slice(step["start"], step["end"])
        words, length = int(step["words_end"] - step["start"]), float(step["length"])
        return Document(self.ids[terms], self.values[terms], self.established[terms], words, length)

    def true_labels(self, at: int) -> Ints:
        return self.labels[self.steps[at]["first_label"] : self.steps[at]["last_label"]]


def batch_of(entries: Sequence[Entry]) -> Batch:
    steps, start = [], 0
    labels: list[int] = []
    for entry in entries:
        document, first = entry.document, len(labels)
        labels += entry.labels
        end = start + len(document.ids)
        places = start, start + document.words, end, first, len(labels)
        steps.append((*places, entry.key, entry.lesson, entry.asks, document.length))
        start = end
    documents = [entry.document for entry in entries]
    return Batch(
        np.concatenate([document.ids for document in documents]),
        np.concatenate([document.values for document in documents]),
        np.concatenate([document.established for document in documents]),
        np.array(labels, np.int32),
        np.array(steps, _STEP),
    )
