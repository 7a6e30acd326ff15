"""The probes and the metrics, which are always open and hold no patent text."""

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse, Response

from daemon.metrics.exporter import Exporter
from daemon.service.vitals import Vitals

_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def routes(vitals: Vitals, exporter: Exporter) -> APIRouter:
    router = APIRouter(default_response_class=PlainTextResponse)

    @router.get("/healthz")
    async def healthz() -> Response:
        """Fails when the loop has stopped making progress."""
        return _probe(None if vitals.is_healthy() else "the loop has stopped making progress")

    @router.get("/readyz")
    async def readyz() -> Response:
        """Fails while recovering, without Kafka, or with a full disk."""
        return _probe(vitals.problem)

    @router.get("/metrics")
    def metrics() -> Response:
        """Prometheus metrics."""
        return Response(exporter.text(), media_type=_METRICS_TYPE)

    return router


def _probe(problem: str | None) -> Response:
    return PlainTextResponse(f"{problem or 'ok'}\n", 503 if problem else 200)
