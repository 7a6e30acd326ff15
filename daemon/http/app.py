"""Put the routes together, and give each failure its status."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.security import HTTPBearer

from daemon.config import Settings
from daemon.http import page
from daemon.http.admission import MOST_BUFFERED_BYTES, Allowance, busy
from daemon.http.routes import (
    classifying,
    files,
    page_data,
    patents,
    portfolio,
    probes,
    reports,
    writing,
)
from daemon.http.schemas import refusals
from daemon.http.turns import Turns
from daemon.metrics.exporter import Exporter
from daemon.runtime.errors import Rejected, Unavailable
from daemon.service.inbox import Destination
from daemon.service.vitals import Vitals

_STATUSES = {"conflict": 409, "erased": 409, "too_large": 413}


def build_app(
    settings: Settings, vitals: Vitals, exporter: Exporter, destination: Destination
) -> FastAPI:
    # FastAPI's documentation pages load scripts from elsewhere.
    app = FastAPI(title="patentd", version=version("patentd"), docs_url=None, redoc_url=None)
    engine, turns, buffer = vitals.engine, Turns(vitals), Allowance(MOST_BUFFERED_BYTES)
    app.include_router(probes.routes(vitals, exporter))
    app.include_router(page.routes())
    app.include_router(page_data.routes(vitals, turns))
    app.include_router(portfolio.routes(engine, turns, buffer))
    app.include_router(reports.routes(engine.store))
    # `Access` enforces the token; this only describes it.
    bearer = [Depends(HTTPBearer(auto_error=False))]
    for router in (
        classifying.routes(engine, turns, settings.all_schemes, buffer),
        patents.routes(engine, turns),
        writing.routes(vitals, destination, settings.all_schemes, buffer),
        files.routes(engine.store, settings),
    ):
        app.include_router(router, dependencies=bearer, responses=refusals(401, 403))

    @app.exception_handler(Rejected)
    async def rejected(_: Request, rejection: Rejected) -> Response:
        return JSONResponse({"detail": str(rejection)}, _STATUSES.get(rejection.reason, 422))

    @app.exception_handler(RequestValidationError)
    async def invalid_query(_: Request, error: RequestValidationError) -> Response:
        causes = "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        return JSONResponse({"detail": f"invalid_query: {causes}"}, 422)

    @app.exception_handler(Unavailable)
    async def unavailable(request: Request, error: Unavailable) -> Response:
        return await http_exception_handler(request, busy(str(error)))

    return app
