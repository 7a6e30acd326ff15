"""The quality report and the exports, for the page. Each reads the whole journal."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Annotated, Literal

import anyio
import orjson
from fastapi import APIRouter, Query, Request
from fastapi.responses import Response, StreamingResponse
from pydantic import BaseModel, Field

from daemon.engine.engine import Export, Period, report, report_table, sheet
from daemon.http.admission import Allowance
from daemon.http.child import in_child
from daemon.output.writers import write_cells, write_table
from daemon.service.control import RunningDaemon
from daemon.store.folder import Store

_MOST_WAITING = 4
_TYPES = {
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class Asked(BaseModel):
    task: str | None = Field(None, max_length=100)
    since: str | None = Field(None, max_length=100)
    until: str | None = Field(None, max_length=100)


class AskedReport(Asked):
    by: Literal["month", "source", "label", "unit"] = "month"
    level: str | None = Field(None, max_length=100)
    all: bool = False
    format: Literal["json", "csv", "xlsx"] = "json"


class AskedExport(Asked):
    original: bool = False
    format: Literal["csv", "xlsx"]


def routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/page", include_in_schema=False)
    places, turn = Allowance(_MOST_WAITING), anyio.CapacityLimiter(1)

    async def made(request: Request, asked: AskedReport | AskedExport) -> Response:
        with places.taking(), tempfile.NamedTemporaryFile(dir=store.scratch) as named:
            async with turn:
                await in_child(request, _write, store.folder, asked, Path(named.name))
            # It loses its name here, and is gone once it has been sent.
            chunks = _chunks(Path(named.name).open("rb"))  # noqa: SIM115
        return StreamingResponse(chunks, 200, {"Cache-Control": "no-store"}, _TYPES[asked.format])

    @router.get("/report")
    async def quality_report(request: Request, asked: Annotated[AskedReport, Query()]) -> Response:
        return await made(request, asked)

    @router.get("/export")
    async def export(request: Request, asked: Annotated[AskedExport, Query()]) -> Response:
        return await made(request, asked)

    return router


def _write(folder: Path, asked: AskedReport | AskedExport, out: Path) -> None:
    period, ask = Period.of(asked.since, asked.until), RunningDaemon(folder).ask
    with Store(folder, writable=False) as store, out.open("wb") as file:
        if isinstance(asked, AskedReport):
            rows = report(store, asked.by, asked.task, period, asked.level, everything=asked.all)
            if asked.format == "json":
                file.write(orjson.dumps(rows))
            else:
                write_table(file, asked.format, *report_table(rows, asked.by))
        elif asked.original:
            write_cells(file, asked.format, *sheet(store, ask, asked.task))
        else:
            write_table(file, asked.format, *Export(store, asked.task, period).table(ask))


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(2**16), b"")
