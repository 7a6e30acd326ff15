"""A young model goes over its examples again, as one pass leaves much of a few unlearned."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from learners.example import Example, TermVector, UpdateKind
from learners.kernels.batch import Texts
from learners.state import State, Stateful
from learners.steps import Lesson

MOST_LESSONS = 1000
_REPEATS = 3
_MOST_TERMS = 2000
"""A longer text is not kept, which bounds the memory."""
_BYTES_PER_LESSON, _BYTES_PER_TERM = 600, 9


class Rehearsal(Stateful):
    """Keeps a model's first lessons, and drops them all when it has had `most`."""

    _saved = ("_lessons", "_turn")

    def __init__(self, most: int) -> None:
        self._most = most
        self._lessons = 0
        self._turn = 0
        self._kept: dict[int, Lesson] = {}
        self._terms = 0

    @property
    def nbytes(self) -> int:
        return _BYTES_PER_LESSON * len(self._kept) + _BYTES_PER_TERM * self._terms

    @property
    def is_over(self) -> bool:
        return self._lessons >= self._most

    def after(self, lesson: Lesson) -> Iterator[Lesson]:
        """Keep a lesson, and yield the earlier ones that are repeated after it."""
        if lesson.kind is UpdateKind.REPEAT:
            return
        self.forget(lesson.key)
        earlier = [*self._kept.values()]
        for _ in range(min(_REPEATS, len(earlier))):
            # Steps of the golden ratio visit the places evenly, however many there are.
            self._turn += 1
            yield earlier[(self._turn * 0x9E3779B9 & 0xFFFFFFFF) * len(earlier) >> 32]
        self._lessons += 1
        if self.is_over:
            self._kept, self._terms = {}, 0
        elif len(lesson.example.terms.ids) <= _MOST_TERMS:
            self._keep(lesson.key, lesson.example.terms, [*lesson.labels])

    def forget(self, key: int) -> None:
        if lesson := self._kept.pop(key, None):
            self._terms -= len(lesson.example.terms.ids)

    def state(self) -> State:
        kept = self._kept.values()
        texts = Texts.of([lesson.example.terms for lesson in kept])._asdict() if kept else {}
        labels = [lesson.labels for lesson in kept]
        return (
            super().state() | texts | {"keys": np.array([*self._kept], np.int64), "labels": labels}
        )

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self._kept, self._terms = {}, 0
        for at, (start, end) in enumerate(pairwise(state.get("starts", ()))):
            ids, values, established = (state[name][start:end] for name in Texts._fields[1:4])
            x = TermVector(ids, values, established, int(state["words"][at]), state["lengths"][at])
            self._keep(int(state["keys"][at]), x, state["labels"][at])

    def _keep(self, key: int, x: TermVector, labels: list[str]) -> None:
        self._kept[key] = Lesson(
            Example(x), labels, key, UpdateKind.REPEAT, ranked=False, rehearsed=True
        )
        self._terms += len(x.ids)
