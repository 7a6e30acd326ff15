"""The quality report and the export, for the page.

Both read the whole journal. On a thread that would slow learning down, so a process does it.
"""

import tempfile
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO, Annotated, Literal

import anyio
import orjson
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import Response, StreamingResponse
from pydantic import BaseModel, Field

from daemon.engine.engine import Export, Period, report, report_table
from daemon.http.admission import Allowance
from daemon.output.writers import write_table
from daemon.runtime.errors import PatentdError
from daemon.runtime.processes import SPAWN, follow_parent
from daemon.store.folder import Store

_MOST_WAITING = 4
_POLL_SECONDS = 0.05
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
    by: Literal["month", "source", "label"] = "month"
    level: str | None = Field(None, max_length=100)
    format: Literal["json", "csv", "xlsx"] = "json"


class AskedExport(Asked):
    format: Literal["csv", "xlsx"]


def routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/page", include_in_schema=False)
    places, turn = Allowance(_MOST_WAITING), anyio.CapacityLimiter(1)

    async def made(request: Request, asked: AskedReport | AskedExport) -> Response:
        with places.taking(), tempfile.NamedTemporaryFile(dir=store.scratch) as named:
            async with turn:
                await _in_process(request, store.folder, asked, Path(named.name))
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


async def _in_process(
    request: Request, folder: Path, asked: AskedReport | AskedExport, out: Path
) -> None:
    ours, theirs = SPAWN.Pipe(duplex=False)
    process = SPAWN.Process(target=_work, args=(folder, asked, out, theirs))
    with theirs:
        process.start()
    try:
        while not ours.poll():
            if await request.is_disconnected():
                raise HTTPException(408, "the client has gone")
            await anyio.sleep(_POLL_SECONDS)
        if cause := ours.recv():
            raise HTTPException(422, cause)
    except EOFError:
        raise HTTPException(500, "the report failed; the daemon's log says why") from None
    finally:
        ours.close()
        process.kill()
        process.join()


def _work(folder: Path, asked: AskedReport | AskedExport, out: Path, parent: Connection) -> None:
    follow_parent()
    try:
        with Store(folder, writable=False) as store, out.open("wb") as file:
            _write(file, store, asked)
    except PatentdError as error:
        parent.send(str(error))
    else:
        parent.send(None)


def _write(file: IO[bytes], store: Store, asked: AskedReport | AskedExport) -> None:
    period = Period.of(asked.since, asked.until)
    if isinstance(asked, AskedExport):
        write_table(file, asked.format, *Export(store, asked.task, period).table())
        return
    rows = report(store, asked.by, asked.task, period, asked.level)
    if asked.format == "json":
        file.write(orjson.dumps(rows))
    else:
        write_table(file, asked.format, *report_table(rows, asked.by))


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(2**16), b"")
