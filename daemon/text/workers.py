"""Featurize and encode in worker processes. Both are stateless, so the result is the same."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar

from daemon.encoder.encoder import Encoder
from daemon.records.messages import Patent
from daemon.runtime.errors import PatentdError
from daemon.runtime.processes import SPAWN, follow_parent
from daemon.text.featurizers import Featurizers, TextRecipe
from learners.features.terms import Terms

_CHUNKS_PER_WORKER = 4
_Item = TypeVar("_Item")
_featurizers: Featurizers


class Workers:
    def __init__(self, recipe: TextRecipe, count: int) -> None:
        self._count = count
        self._pool = ProcessPoolExecutor(count, SPAWN, _start_worker, (recipe,))

    def terms(self, patents: Sequence[Patent]) -> list[Terms]:
        return [Terms.from_bytes(each) for each in self._map(_terms, patents)]

    def vectors(self, encoder: Encoder, texts: Sequence[str]) -> list[bytes]:
        """Each worker loads the model at its first text."""
        return self._map(encoder.vectors, texts)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _map(
        self, work: Callable[[Sequence[_Item]], list[bytes]], items: Sequence[_Item]
    ) -> list[bytes]:
        size = max(1, len(items) // (self._count * _CHUNKS_PER_WORKER))
        chunks = (items[start : start + size] for start in range(0, len(items), size))
        try:
            return [each for done in self._pool.map(work, chunks) for each in done]
        except BrokenExecutor:
            raise PatentdError("a featurizing worker died; it may have run out of memory") from None


def _start_worker(recipe: TextRecipe) -> None:
    global _featurizers
    follow_parent()
    _featurizers = Featurizers(recipe)


def _terms(patents: Sequence[Patent]) -> list[bytes]:
    return [each.to_bytes() for each in _featurizers.terms_of_many(patents)]
