"""Remember what a reader's pages have held, as an order that follows the model moves meanwhile."""

from array import array
from collections.abc import Sequence

import xxhash

_MOST_KEPT = 2_000_000
_COST_OF_A_CURSOR = 100


class Cursors:
    """A cursor that was forgotten starts from the top, which repeats patents and skips none."""

    def __init__(self) -> None:
        self._given: dict[str, array[int]] = {}
        self._kept = 0

    def given(self, cursor: str | None) -> Sequence[int]:
        return self._given.get(cursor or "", ())

    def after(self, seqs: Sequence[int]) -> str:
        given = array("q", seqs)
        cursor = f"1-{xxhash.xxh3_64_intdigest(given.tobytes()) >> 8}"
        self._forget(cursor)
        while self._given and self._kept > _MOST_KEPT:
            self._forget(next(iter(self._given)))
        self._given[cursor] = given
        self._kept += len(given) + _COST_OF_A_CURSOR
        return cursor

    def _forget(self, cursor: str) -> None:
        if cursor in self._given:
            self._kept -= len(self._given.pop(cursor)) + _COST_OF_A_CURSOR
