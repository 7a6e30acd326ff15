"""Who may see patent text: holders of the token, or without one, this machine alone."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from daemon.http.page import page_response

_OPEN_PATHS = ("/metrics", "/healthz", "/readyz")
_LOCAL_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)


class Access:
    def __init__(self, app: ASGIApp, address: str, token: str | None) -> None:
        self._app = app
        self._on_loopback = ipaddress.ip_address(address).is_loopback
        self._token = token.encode() if token else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["path"] in _OPEN_PATHS else self._refusal(scope)
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if self._token is None:
            # Any web site can point its own name at 127.0.0.1, so the name is checked too.
            if self._on_loopback and _LOCAL_HOST.fullmatch(headers.get("host", "")):
                return None
            detail = "off loopback, this is off until http.token or http.token_file is set"
            return JSONResponse({"detail": detail}, 403)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(given.encode("latin-1"), self._token):
            return None
        # A browser cannot send a token with its first request; the empty page asks for one.
        from_browser = scope["path"] == "/" and "text/html" in headers.get("accept", "")
        detail = "send the token as `Authorization: Bearer TOKEN`"
        refusal = page_response(401) if from_browser else JSONResponse({"detail": detail}, 401)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal
