"""What the page reads besides the API. These change with the page, so they are not public."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from daemon.engine.engine import Engine
from daemon.http.access import WHY_READ_ONLY
from daemon.http.turns import Turns, answer
from daemon.records.messages import MAX_ID_LENGTH, MAX_THEMES
from daemon.service.vitals import Vitals

Text = Annotated[str | None, Query(max_length=MAX_ID_LENGTH)]
Themes = Annotated[tuple[str, ...], Query(alias="theme", max_length=MAX_THEMES)]
Accepted = Annotated[tuple[str, ...], Query(max_length=MAX_THEMES)]


def routes(vitals: Vitals, turns: Turns) -> APIRouter:
    router = APIRouter(prefix="/page", include_in_schema=False)
    engine: Engine = vitals.engine

    @router.get("/summary")
    async def summary(request: Request) -> Response:
        found = await turns.read(lambda: engine.desk.summary() | {"owed": engine.repair_status()})
        problem = (
            vitals.problem if vitals.is_healthy() else "the daemon has stopped making progress"
        )
        return answer(found | {"problem": problem, "read_only": request.scope[WHY_READ_ONLY]})

    @router.get("/overview")
    async def overview(task: Text = None) -> Response:
        return answer(await turns.read(lambda: engine.desk.overview(task), indexed=True))

    @router.get("/patent")
    async def patent(id: str, task: Text = None, known: Accepted = ()) -> Response:
        return answer(await turns.read(lambda: engine.desk.view(id, task, known)))

    @router.get("/label-events")
    async def label_events(id: str) -> Response:
        return answer(await turns.read(lambda: engine.desk.label_events(id)))

    @router.get("/scheme")
    async def scheme(
        name: str, themes: Themes = (), parent: Text = None, query: Text = None
    ) -> Response:
        browse = partial(engine.desk.browse, name, themes, parent, query)
        return answer(await turns.read(browse, indexed=True))

    return router
