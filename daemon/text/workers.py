"""Featurize a batch in worker processes. Terms are stateless, so the result is the same."""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from daemon.errors import PatentdError
from daemon.messages import Patent
from daemon.processes import SPAWN, follow_parent
from daemon.text.featurizers import Featurizers, TextRecipe
from learners.features.terms import Terms

_CHUNKS_PER_WORKER = 4
_featurizers: Featurizers


class Workers:
    def __init__(self, recipe: TextRecipe, count: int) -> None:
        self._count = count
        self._pool = ProcessPoolExecutor(count, SPAWN, _start_worker, (recipe,))

    def terms(self, patents: Sequence[Patent]) -> list[Terms]:
        chunk = max(1, len(patents) // (self._count * _CHUNKS_PER_WORKER))
        try:
            return list(map(Terms.from_bytes, self._pool.map(_terms, patents, chunksize=chunk)))
        except BrokenExecutor:
            raise PatentdError("a featurizing worker died; it may have run out of memory") from None

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _start_worker(recipe: TextRecipe) -> None:
    global _featurizers
    follow_parent()
    _featurizers = Featurizers(recipe)


def _terms(patent: Patent) -> bytes:
    return _featurizers.terms(patent).to_bytes()
