"""The voters of River's ensemble, which has no index on disk to ask."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence

import numpy as np

from learners.example import TermVector, Voters
from learners.kernels.batch import Lists
from learners.labels import Labels

_KEY_TERMS, _NEWEST, _MOST_TERMS = 32, 8, 2**18
_Example = tuple[int, tuple[int, ...]]
"""Its number and its labels."""


class SimilarExamples:
    """Remembers the newest examples of each term that was among an example's strongest."""

    def __init__(self) -> None:
        self._postings: dict[int, deque[tuple[_Example, float]]] = {}
        self._labels, self._added = Labels(), 0

    def add(self, x: TermVector, labels: Sequence[str]) -> None:
        example, self._added = (self._added, tuple(self._labels.intern(labels))), self._added + 1
        for term, value in _strongest(x):
            self._postings[term] = self._postings.pop(term, deque(maxlen=_NEWEST))
            self._postings[term].append((example, value))
        while len(self._postings) > _MOST_TERMS:
            del self._postings[next(iter(self._postings))]

    def voters(self, x: TermVector, count: int) -> Voters:
        cosines: dict[_Example, float] = {}
        for term, value in _strongest(x):
            for example, other in self._postings.get(term, ()):
                cosines[example] = cosines.get(example, 0) + value * other
        nearest = [each for each in Counter(cosines).most_common(count) if each[1] > 0]
        labels = Lists.of([own for (_, own), _ in nearest])
        found = np.array([cosine for _, cosine in nearest], np.float32)
        return Voters(found, *labels, self._labels.names)


def _strongest(x: TermVector) -> Iterator[tuple[int, float]]:
    order = np.argsort(-x.values, kind="stable")[:_KEY_TERMS]
    return zip(x.ids[order].tolist(), x.values[order].tolist(), strict=True)
