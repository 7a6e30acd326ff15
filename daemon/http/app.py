"""The routes."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from importlib.metadata import version
from typing import Any

import anyio
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from fastapi.security import HTTPBearer
from starlette.requests import ClientDisconnect

from daemon.errors import Rejected
from daemon.http.admission import MOST_BUFFERED_BYTES, MOST_WAITING, Allowance, busy
from daemon.http.overview import Overview
from daemon.http.page import page_response
from daemon.http.schemas import PatentRecord, Prediction, Refusal
from daemon.messages import Patent, decode, parse_patent
from daemon.metrics.exporter import Exporter
from daemon.service.vitals import Vitals

MAX_BODY_BYTES = 4 * 2**20
_BODY_SECONDS = 20
_ENGINE_WAIT_SECONDS = 10
_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def build_app(vitals: Vitals, exporter: Exporter, overview: Overview) -> FastAPI:
    engine = vitals.engine
    # FastAPI's documentation pages load scripts from elsewhere.
    app = FastAPI(title="patentd", version=version("patentd"), docs_url=None, redoc_url=None)
    # `Access` enforces the token; this only describes it.
    bearer = [Depends(HTTPBearer(auto_error=False))]
    # One request at a time competes with learning, and none takes a thread from scraping.
    turn = anyio.CapacityLimiter(1)
    places, buffer = Allowance(MOST_WAITING), Allowance(MOST_BUFFERED_BYTES)

    async def answer(read: Callable[[], Any]) -> Response:
        deadline = time.monotonic() + _ENGINE_WAIT_SECONDS

        def locked() -> Any:
            with engine.reading(max(0, deadline - time.monotonic())) as readable:
                if not readable:
                    raise busy(vitals.problem or "the engine is busy; try again")
                return read()

        with places.taking():
            result = await anyio.to_thread.run_sync(locked, limiter=turn)
        if result is None:
            raise HTTPException(404, "no patent or label has this id")
        return JSONResponse(result, headers={"Cache-Control": "no-store"})

    @app.get("/healthz", response_class=PlainTextResponse)
    async def healthz() -> Response:
        """Fails when the loop has stopped making progress."""
        return _probe(None if vitals.is_healthy() else "the loop has stopped making progress")

    @app.get("/readyz", response_class=PlainTextResponse)
    async def readyz() -> Response:
        """Fails while recovering, without Kafka, or with a full disk."""
        return _probe(vitals.problem)

    @app.get("/metrics", response_class=PlainTextResponse)
    def metrics() -> Response:
        """Prometheus metrics."""
        return Response(exporter.text(), media_type=_METRICS_TYPE)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return page_response()

    @app.get("/page/overview", include_in_schema=False)
    async def page_overview() -> Response:
        return await answer(lambda: overview.read() | {"problem": vitals.problem})

    @app.post(
        "/v1/classify",
        response_model=Prediction,
        responses=_refusals(408, 413, 422, 503),
        dependencies=bearer,
        openapi_extra={"requestBody": _patent_body()},
    )
    async def classify(request: Request) -> Response:
        """Rank a patent with today's model, with the words behind each label. Changes nothing."""
        patent = _patent(await _body(request, buffer))
        return await answer(lambda: engine.explained(patent))

    @app.get(
        "/v1/patents/{id:path}",
        response_model=PatentRecord,
        responses=_refusals(404, 422, 503),
        dependencies=bearer,
    )
    async def patent_record(id: str) -> Response:
        """What was suggested for a patent, when, and what was confirmed."""
        return await answer(lambda: engine.record_of(id))

    return app


def _probe(problem: str | None) -> Response:
    return PlainTextResponse(f"{problem or 'ok'}\n", 503 if problem else 200)


def _refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Refusal} for status in (401, 403, *statuses)}


def _patent_body() -> dict[str, Any]:
    schema = Patent.model_json_schema()
    del schema["required"]
    return {"required": True, "content": {"application/json": {"schema": schema}}}


async def _body(request: Request, buffer: Allowance) -> bytes:
    too_large = HTTPException(413, f"the body may have at most {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        with anyio.fail_after(_BODY_SECONDS), ExitStack() as buffered:
            async for chunk in request.stream():
                buffered.enter_context(buffer.taking(len(chunk)))
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the body did not arrive in {_BODY_SECONDS} s") from None
    return bytes(body)


def _patent(body: bytes) -> Patent:
    try:
        parsed = parse_patent({"id": "unnamed"} | decode(body) | {"labels": None})
    except Rejected as rejection:
        raise HTTPException(422, str(rejection)) from None
    if parsed.patent is None or parsed.rejections:
        raise HTTPException(422, "; ".join(map(str, parsed.rejections)))
    return parsed.patent
