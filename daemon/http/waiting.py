"""Let a request wait while the desk catches up, in turns so that learning goes on."""

import time
from collections.abc import Callable

from daemon.engine.desk.desk import AWAITED_SECONDS
from daemon.engine.desk.orders import Selection
from daemon.engine.engine import Engine
from daemon.http.turns import Turns

_PORTFOLIO_SECONDS = 8


async def for_todays_model(engine: Engine, turns: Turns, selection: Selection) -> None:
    """Labels that come meanwhile are not waited for."""
    seq = await turns.read(lambda: engine.classifier.seq, indexed=True)
    await _repeat(turns, lambda: engine.desk.catch_up(selection, seq), AWAITED_SECONDS)


async def for_the_portfolio(engine: Engine, turns: Turns, task: str | None, rank: bool) -> None:
    task = await turns.read(lambda: engine.desk.task(task), indexed=True)
    await _repeat(turns, engine.desk.read_portfolio, _PORTFOLIO_SECONDS)
    if rank:
        await for_todays_model(engine, turns, Selection(task))


async def _repeat(turns: Turns, step: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while await turns.read(step) and time.monotonic() < deadline:
        pass
