"""Take a whole file, as `patentd load` does."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import anyio
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import Response
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from daemon import readers
from daemon.arrivals import Arrival, from_files
from daemon.backfile.loading import load
from daemon.backfile.spool import Spool
from daemon.config import Settings
from daemon.http.admission import Allowance
from daemon.http.child import in_child
from daemon.http.schemas import refusals
from daemon.http.turns import answer
from daemon.service.control import RunningDaemon
from daemon.store.folder import Store
from daemon.store.journal import Kind

MAX_FILE_BYTES = 256 * 2**20
_MOST_WAITING = 2
_STALL_SECONDS = 20
_LISTED_REJECTIONS = 50
_BODY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Upload(BaseModel):
    name: str = Field(min_length=1, max_length=1000, description="The file's name.")
    column: list[str] = Field([], max_length=100, description="FIELD=HEADER, as for --column.")
    encoding: str | None = Field(None, max_length=100)
    dry_run: bool = Field(False, description="Only say how the file is read.")


class Column(BaseModel):
    header: str
    field: str | None
    sample: str | None


class Rejection(BaseModel):
    where: str
    reason: str


class Reading(BaseModel):
    name: str
    rows: int = 0
    patents: int = 0
    new: int = 0
    labels: int = 0
    rejected: int = 0
    rejections: list[Rejection] = []
    columns: list[Column] | None = None
    fields: list[str]
    problem: str | None = None


def routes(store: Store, settings: Settings) -> APIRouter:
    router = APIRouter(responses=refusals(408, 409, 413, 422, 503))
    places, turn = Allowance(_MOST_WAITING), anyio.CapacityLimiter(1)
    settings = settings.model_copy(update={"state": store.folder.resolve()})
    body = {"requestBody": {"required": True, "content": _BODY}}

    @router.post("/v1/files", response_model=Reading, openapi_extra=body)
    async def add_file(request: Request, upload: Annotated[Upload, Query()]) -> Response:
        """Load a file of any kind that the readers take. Sending it again changes nothing."""
        if settings.shard.count > 1:
            raise HTTPException(409, "a file would reach only this shard; use `patentd publish`")
        with places.taking(), tempfile.TemporaryDirectory(dir=store.scratch) as folder:
            path = Path(folder).resolve() / _file_name(upload.name)
            await _receive(request, path)
            async with turn:
                reading = await in_child(request, _take, path, upload, settings)
        if reading.problem and not upload.dry_run:
            raise HTTPException(422, reading.problem)
        return answer(reading.model_dump())

    return router


def _file_name(given: str) -> str:
    """Keep its ending, and nothing that could lead out of its folder."""
    name = "".join(filter(str.isprintable, given.replace("\\", "/").rpartition("/")[2]))
    return name.encode()[-200:].decode(errors="ignore").lstrip(".-") or "file"


async def _receive(request: Request, path: Path) -> None:
    too_large = HTTPException(
        413, f"a file may have {MAX_FILE_BYTES >> 20} MiB; use `patentd load`"
    )
    if int(request.headers.get("content-length", 0)) > MAX_FILE_BYTES:
        raise too_large
    try:
        with path.open("wb") as file, anyio.fail_after(_STALL_SECONDS) as waiting:
            async for chunk in request.stream():
                waiting.deadline = anyio.current_time() + _STALL_SECONDS
                if file.tell() + len(chunk) > MAX_FILE_BYTES:
                    raise too_large
                file.write(chunk)
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the body stalled for {_STALL_SECONDS} s") from None
    except OSError as error:
        raise HTTPException(503, f"the file could not be kept: {error.strerror}") from None


def _take(path: Path, upload: Upload, settings: Settings) -> Reading:
    # Rows are then named by the file's name alone.
    os.chdir(path.parent)
    options = readers.options_for(settings, upload.encoding, upload.column)
    reading = Reading(name=path.name, fields=[*readers.fields(options)])

    def note_columns(_: str, header: readers.Header) -> None:
        reading.columns = reading.columns or [
            Column(**each, sample=next(iter(each["samples"]), None))
            for each in header.as_data()["columns"]
        ]

    items = readers.read([Path(path.name)], replace(options, on_header=note_columns, warns=False))
    with Spool(settings) as spool:
        spool.fill(_counted(from_files(items, schemes=settings.all_schemes), reading))
        with Store(settings.state, writable=False) as store:
            journal, head = store.journal, store.journal.head()
            for patent_id in spool.patent_ids():
                reading.patents += 1
                reading.new += all(e.kind != Kind.PATENT for e in journal.history(patent_id, head))
        if not (reading.patents or reading.labels):
            causes = (each.reason for each in reading.rejections)
            reading.problem = next(causes, "the file holds no patent and no label")
        elif not upload.dry_run:
            load(spool, RunningDaemon(settings.state))
    return reading


def _counted(arrivals: Iterable[Arrival], reading: Reading) -> Iterator[Arrival]:
    last = None
    for arrival in arrivals:
        where, last, before = str(arrival.origin), arrival.origin, last
        reading.rows += last != before
        reading.labels += arrival.parsed.label is not None
        for rejection in arrival.parsed.rejections:
            reading.rejected += 1
            if reading.rejected <= _LISTED_REJECTIONS:
                reading.rejections.append(Rejection(where=where, reason=str(rejection)))
        yield arrival
