"""Receive a request's body within its limits, and describe it for OpenAPI."""

from contextlib import ExitStack
from typing import Any

import anyio
from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from daemon.http.admission import Allowance

MAX_BODY_BYTES = 4 * 2**20
_BODY_SECONDS = 20


async def receive(request: Request, buffer: Allowance) -> bytes:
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


def described(schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}
