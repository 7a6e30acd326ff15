"""What the page needs to sort a portfolio: its labels, a search, and its counts."""

import time
from functools import partial
from typing import Annotated, Any, Literal

import anyio
from fastapi import APIRouter, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic import BaseModel, ValidationError

from daemon.engine.engine import Engine
from daemon.engine.portfolio.counts import Bar, Status
from daemon.http import bodies, waiting
from daemon.http.admission import MOST_WAITING, Allowance
from daemon.http.routes.page_data import Text
from daemon.http.routes.patents import Limit
from daemon.http.turns import Turns, answer
from daemon.records.messages import decode
from daemon.runtime.errors import PatentdError, Rejected, SettingsError, Unavailable
from daemon.service.control import operator

_SEARCH_SECONDS = 2

Position = Annotated[int, Query(ge=0, lt=2**63)]


class LabelEdit(BaseModel):
    scheme: str
    action: Literal["add", "describe", "rename", "delete"]
    label: str
    to: str | None = None
    description: str | None = None


def routes(engine: Engine, turns: Turns, buffer: Allowance) -> APIRouter:
    router, desk = APIRouter(prefix="/page", include_in_schema=False), engine.desk
    editing, places = anyio.CapacityLimiter(1), Allowance(MOST_WAITING)

    @router.get("/labels")
    async def labels(task: Text = None) -> Response:
        await waiting.for_the_portfolio(engine, turns, task, rank=False)
        return answer(await turns.read(partial(desk.own_labels, task)))

    @router.post("/labels")
    async def edit_label(request: Request) -> Response:
        try:
            edit = LabelEdit.model_validate(decode(await bodies.receive(request, buffer)))
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        with places.taking():
            return answer(await anyio.to_thread.run_sync(_edit, engine, edit, limiter=editing))

    @router.get("/search")
    async def search(
        words: Annotated[str, Query(max_length=1000)],
        task: Text = None,
        only_waiting: Annotated[bool, Query(alias="waiting")] = False,
        limit: Limit = 50,
        cursor: Position | None = None,
    ) -> Response:
        """A large state is searched for a while, and `next` goes on from there."""
        head = await turns.read(lambda: engine.classifier.seq)
        items, total, last, before = list[dict[str, Any]](), 0, None, cursor or head + 1
        deadline = time.monotonic() + _SEARCH_SECONDS
        while True:
            step = partial(desk.search, words, task, only_waiting, before, limit - len(items))
            found = await turns.read(step)
            items, total, last = items + found.items, total + found.total, found.last or last
            before = found.reached + 1
            if not found.reached or time.monotonic() > deadline:
                break
        following = str(last) if total > len(items) else str(before) if found.reached else None
        searched = round(1 - found.reached / max(head, 1), 3)
        return answer({"items": items, "total": total, "next": following, "searched": searched})

    @router.get("/portfolio")
    async def portfolio(task: Text = None, wait: bool = True) -> Response:
        await waiting.for_the_portfolio(engine, turns, task, rank=wait)
        return answer(await turns.read(partial(desk.portfolio, task)))

    @router.get("/portfolio/patents")
    async def behind_a_bar(
        task: Text = None,
        label: Text = None,
        year: Annotated[str | None, Query(pattern="^([0-9]{4}|none)$")] = None,
        applicant: str | None = None,
        status: Status | None = None,
        limit: Limit = 50,
        offset: Position = 0,
    ) -> Response:
        number = 0 if year == "none" else int(year) if year else None
        bar = Bar(label or None, number, applicant or None, status)
        await waiting.for_the_portfolio(engine, turns, task, rank=False)
        return answer(await turns.read(partial(desk.behind, task, bar, offset, limit)))

    return router


def _edit(engine: Engine, edit: LabelEdit) -> Any:
    """It goes the way of an operator's command, since only the daemon's own thread writes."""
    try:
        with operator(engine.store.folder, writes=True) as ask:
            return ask("edit_label", **edit.model_dump())
    except SettingsError as error:
        raise Rejected("invalid_label", str(error)) from None
    except PatentdError as error:
        raise Unavailable(str(error)) from None
