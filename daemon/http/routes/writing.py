"""Take one patent or label, and answer once it is durable. `Access` decides who may."""

import asyncio
import time
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import Response

from daemon.arrivals import Arrival, Origin
from daemon.http import bodies
from daemon.http.admission import Allowance, busy
from daemon.http.schemas import Accepted, refusals
from daemon.http.turns import answer
from daemon.records.messages import Label, Patent, decode, parse_label, parse_patent
from daemon.runtime.errors import Rejected
from daemon.schemes import Scheme
from daemon.service.inbox import Destination
from daemon.service.vitals import Vitals

MOST_WAITING_WRITES = 128
DEFAULT_SOURCE = "http"
_DURABLE_SECONDS = 15
_REVISION = "Refuse the label with 409 unless the patent's `revision` is still this."

Role = Literal["patent", "label"]


def routes(
    vitals: Vitals, destination: Destination, schemes: Mapping[str, Scheme], buffer: Allowance
) -> APIRouter:
    router = APIRouter(responses=refusals(408, 409, 413, 415, 422, 503))
    places = Allowance(MOST_WAITING_WRITES)
    accepted: dict[str, Any] = {"status_code": 202, "response_model": Accepted}

    async def take(request: Request, role: Role, revision: int | None = None) -> Response:
        body = await bodies.receive(request, buffer)
        arrival = _arrival(decode(body), role, schemes)
        if vitals.problem:
            raise busy(f"nothing was stored: {vitals.problem}")
        with places.taking(), buffer.taking(len(body)):
            durable = asyncio.wrap_future(destination.submit(arrival, revision))
            try:
                await asyncio.wait_for(durable, _DURABLE_SECONDS)
            except TimeoutError:
                cause = vitals.problem or f"not stored within {_DURABLE_SECONDS} s"
                raise busy(f"{cause}; send it again, which is harmless") from None
        return answer({"id": arrival.id}, 202)

    @router.post("/v1/patents", openapi_extra=_body(Patent), **accepted)
    async def add_patent(request: Request) -> Response:
        """Store a patent, or a labelled record. Sending it again changes nothing."""
        return await take(request, "patent")

    @router.post("/v1/labels", openapi_extra=_body(Label), **accepted)
    async def add_label(
        request: Request,
        if_revision: Annotated[int | None, Query(ge=0, description=_REVISION)] = None,
    ) -> Response:
        """Confirm, correct or retract a patent's labels. Sending it again changes nothing."""
        return await take(request, "label", if_revision)

    return router


def _body(message: type[Patent | Label]) -> dict[str, Any]:
    return bodies.described(message.model_json_schema())


def _arrival(record: dict[str, Any], role: Role, schemes: Mapping[str, Scheme]) -> Arrival:
    """The sender can mend a message at once, so none is taken in part."""
    parsed = (parse_label if role == "label" else parse_patent)(record, schemes)
    if parsed.rejections:
        raise _with_field(parsed.rejections[0])
    if parsed.ignored:
        unknown, known = ", ".join(map(repr, parsed.ignored)), ", ".join(schemes)
        raise Rejected("invalid_label", f"labels: there is no scheme {unknown}; there are {known}")
    if parsed.label and not parsed.label.source:
        parsed.label.source = DEFAULT_SOURCE
    return Arrival(parsed, Origin("http"), role, None, record["id"], received_at=time.time())


def _with_field(rejection: Rejected) -> Rejected:
    """A bad symbol's detail starts with its scheme, or with "theme"."""
    if rejection.reason != "invalid_symbol":
        return rejection
    scheme, _, cause = rejection.detail.partition(": ")
    field = "themes" if scheme == "theme" else f"labels.{scheme}"
    return Rejected(rejection.reason, f"{field}: {cause}")
