"""Rank patents that are not stored."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import orjson
from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import Response

from daemon.engine.engine import Engine
from daemon.http import bodies
from daemon.http.admission import Allowance
from daemon.http.schemas import Classification, refusals
from daemon.http.turns import Turns, answer
from daemon.records.messages import Patent, decode, parse_label, parse_patent
from daemon.runtime.errors import Rejected
from daemon.schemes import Scheme

MAX_BATCH = 200

Schemes = Mapping[str, Scheme]


def routes(engine: Engine, turns: Turns, schemes: Schemes, buffer: Allowance) -> APIRouter:
    router, one = APIRouter(responses=refusals(408, 413, 422, 503)), Patent.model_json_schema()
    del one["required"]
    many = {"type": "array", "items": one, "maxItems": MAX_BATCH}

    def classified(patent: Patent) -> dict[str, Any]:
        return engine.explained(patent) | engine.desk.precedents(patent)

    @router.post("/v1/classify", response_model=Classification, openapi_extra=bodies.described(one))
    async def classify(request: Request) -> Response:
        """Rank a patent with today's model, with its reasons and precedents. Changes nothing."""
        patent = _patent(decode(await bodies.receive(request, buffer)), schemes)
        return answer(await turns.read(partial(classified, patent)))

    @router.post(
        "/v1/classify/batch",
        response_model=list[Classification],
        openapi_extra=bodies.described(many),
        description=f"The same for a list of up to {MAX_BATCH} patents, answered in their order.",
    )
    async def classify_batch(request: Request) -> Response:
        patents = _patents(await bodies.receive(request, buffer), schemes)
        return answer(await turns.read_each([partial(classified, p) for p in patents]))

    return router


def _patent(record: Mapping[str, Any], schemes: Schemes) -> Patent:
    patent, _, rejections = parse_patent({"id": "unnamed", **record, "labels": None}, schemes)
    if patent is None or rejections:
        raise rejections[0]
    # The offices' symbols that a record carries are evidence for an own scheme.
    if record.get("labels") and (label := parse_label({"id": patent.id, **record}).label):
        patent.carried = label.labels
    return patent


def _patents(body: bytes, schemes: Schemes) -> list[Patent]:
    try:
        records = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise Rejected("invalid_json", f"{error.msg} at character {error.pos}") from None
    if not isinstance(records, list):
        raise Rejected("invalid_json", "expected a list of patents")
    if len(records) > MAX_BATCH:
        raise HTTPException(413, f"a batch may have at most {MAX_BATCH} patents")
    return [_item(index, record, schemes) for index, record in enumerate(records)]


def _item(index: int, record: Any, schemes: Schemes) -> Patent:
    if not isinstance(record, dict):
        raise Rejected("invalid_json", f"item {index}: expected an object")
    try:
        return _patent(record, schemes)
    except Rejected as rejection:
        raise Rejected(rejection.reason, f"item {index}: {rejection.detail}") from None
