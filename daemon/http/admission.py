"""Bound what requests may hold and how many may wait, and refuse the rest at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException

MOST_WAITING = 16
MOST_BUFFERED_BYTES = 64 * 2**20
_RETRY_AFTER_SECONDS = 1


def busy(detail: str) -> HTTPException:
    return HTTPException(503, detail, {"Retry-After": str(_RETRY_AFTER_SECONDS)})


class Allowance:
    """A quantity that requests share. Only the event loop uses it, so it needs no lock."""

    def __init__(self, most: int) -> None:
        self._left = most

    @contextmanager
    def taking(self, amount: int = 1) -> Iterator[None]:
        if amount > self._left:
            raise busy("too many requests are waiting; try again")
        self._left -= amount
        try:
            yield
        finally:
            self._left += amount
