"""Read stored patents: by number, by id, their precedents, the review queue and its progress."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import Response

from daemon.engine.desk.orders import Order, Selection
from daemon.engine.engine import Engine
from daemon.http import waiting
from daemon.http.schemas import Found, PatentRecord, Precedent, Progress, ReviewPage, refusals
from daemon.http.turns import Turns, answer
from daemon.records.messages import MAX_ID_LENGTH

MAX_PAGE = 500

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Wait = Annotated[bool, Query(description="Wait up to 2 s for today's model to rank the queue.")]


def _filter(description: str, **more: Any) -> Any:
    return Query(max_length=MAX_ID_LENGTH, description=description, **more)


def routes(engine: Engine, turns: Turns) -> APIRouter:
    router = APIRouter(responses=refusals(422, 503))

    def record_of(patent_id: str) -> dict[str, Any] | None:
        record = engine.record_of(patent_id)
        return record and record | {"revision": engine.desk.revision(patent_id)}

    @router.get("/v1/review", response_model=ReviewPage)
    async def review(
        task: Annotated[str | None, _filter("Those that lack a label for this task.")] = None,
        unit: Annotated[str | None, _filter("The suggested unit.")] = None,
        within: Annotated[
            str | None, _filter("The first suggestion is this symbol or below it.", alias="class")
        ] = None,
        known: Annotated[str | None, _filter("A known symbol is this one or below it.")] = None,
        order: Order = "oldest",
        label: Annotated[str | None, _filter("What the order `likely` looks for.")] = None,
        limit: Limit = 50,
        cursor: Annotated[
            str | None, _filter("The last page's `next`.", pattern="^[0-9]{1,5}-[0-9]{1,18}$")
        ] = None,
        wait: Wait = True,
    ) -> Response:
        """Patents with no confirmed label that were not routed `auto`, in pages."""
        selection = Selection(task, unit, within, order, label, known)
        if wait and selection.follows_the_model:
            await waiting.for_todays_model(engine, turns, selection)
        page = await turns.read(lambda: engine.desk.review(selection, cursor, limit), indexed=True)
        return answer(page)

    @router.get("/v1/progress", response_model=Progress)
    async def progress(
        task: Annotated[str | None, _filter("Needed if there are several.")] = None,
        wait: Wait = True,
    ) -> Response:
        """How far the work is. Each range is a 90% one."""
        await waiting.for_the_portfolio(engine, turns, task, rank=wait)
        return answer(await turns.read(lambda: engine.desk.progress(task, wait=False)))

    @router.get("/v1/patents", response_model=list[Found])
    async def find(
        number: Annotated[str, _filter("Spaced and punctuated in any way.")],
    ) -> Response:
        """The stored patents that a number stands for."""
        return answer(await turns.read(lambda: engine.desk.find(number)))

    @router.get(
        "/v1/patents/{id:path}/similar", response_model=list[Precedent], responses=refusals(404)
    )
    async def similar(
        id: str,
        task: Annotated[str | None, _filter("Those with a label in its scheme.")] = None,
    ) -> Response:
        """The labelled patents that are most like a stored one."""

        def read() -> Any:
            found = engine.desk.precedents_of(id, task)
            # An id may itself end in these letters.
            return record_of(f"{id}/similar") if found is None else found["similar"]

        return answer(await turns.read(read))

    @router.get("/v1/patents/{id:path}", response_model=PatentRecord, responses=refusals(404))
    async def patent_record(id: str) -> Response:
        """What was suggested for a patent, when, and what was confirmed."""
        return answer(await turns.read(lambda: record_of(id)))

    return router
