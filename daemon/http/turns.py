"""Let requests take turns with learning, one at a time."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import anyio
import orjson
from fastapi import HTTPException
from fastapi.responses import Response

from daemon.http.admission import MOST_WAITING, Allowance, busy
from daemon.service.vitals import Vitals

_ENGINE_WAIT_SECONDS = 10
# A backlog of this many events is indexed within that wait; a longer one is not waited for.
_AWAITED_BACKLOG = 80_000
_T = TypeVar("_T")


class Turns:
    def __init__(self, vitals: Vitals) -> None:
        self._vitals = vitals
        # One request at a time competes with learning, and none takes a thread from scraping.
        self._turn = anyio.CapacityLimiter(1)
        self._places = Allowance(MOST_WAITING)

    async def read(self, read: Callable[[], _T], *, indexed: bool = False) -> _T:
        """With `indexed`, first bring the desk's index up to date."""
        (result,) = await self.read_each([read], indexed=indexed)
        return result

    async def read_each(self, reads: list[Callable[[], _T]], *, indexed: bool = False) -> list[_T]:
        """Learning and other requests go on between any two of these."""
        results: list[_T] = []
        with self._places.taking():
            for read in reads:
                deadline = time.monotonic() + _ENGINE_WAIT_SECONDS
                locked = partial(self._locked, read, indexed, deadline)
                results.append(await anyio.to_thread.run_sync(locked, limiter=self._turn))
        return results

    def _locked(self, read: Callable[[], _T], indexed: bool, deadline: float) -> _T:
        engine, self._vitals.read_at = self._vitals.engine, time.monotonic()
        while True:
            with engine.reading(max(0, deadline - time.monotonic())) as readable:
                if not readable:
                    raise busy(self._vitals.problem or "the engine is busy; try again")
                backlog = engine.desk.keep_up() if indexed else 0
                if not 0 < backlog < _AWAITED_BACKLOG or time.monotonic() > deadline - 2:
                    return read()


def answer(content: Any, status: int = 200) -> Response:
    """None stands for an id that the state does not know."""
    if content is None:
        raise HTTPException(404, "no patent or label has this id")
    return Response(
        orjson.dumps(content), status, {"Cache-Control": "no-store"}, "application/json"
    )
