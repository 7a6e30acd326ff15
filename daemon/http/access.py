"""Who may read patent text, and who may write: holders of a token, or this machine alone."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from daemon.http.page import FILES_PATH, page_response

WHY_READ_ONLY = "patentd.why_read_only"
"""The key in a request's scope of why its sender may not write; None if they may."""

_OPEN_PATHS = ("/metrics", "/healthz", "/readyz")
_QUESTIONS_BY_POST = ("/v1/classify", "/v1/classify/batch")
_TOKEN = "http.token or http.token_file"
_UPLOAD = "/v1/files"
_FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data", "text/plain")
_FROM_A_PROXY = re.compile(
    r"(x-)?(forwarded|original|envoy)(-.*)?|via|cdn-loop|.*-(real|client|connecting)-ip|client-ip"
)
_LOCAL_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)


class Access:
    def __init__(
        self,
        app: ASGIApp,
        address: str,
        token: str | None,
        read_only_token: str | None = None,
        *,
        write: bool = False,
    ) -> None:
        self._app = app
        self._on_loopback = ipaddress.ip_address(address).is_loopback
        self._token = token
        self._read_only_token = read_only_token
        self._write = write

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["path"] not in _OPEN_PATHS:
            headers = Headers(scope=scope)
            scope[WHY_READ_ONLY] = self._why_read_only(headers)
            refusal = self._refusal_to_read(scope, headers) or _refusal_to_write(scope, headers)
        await (refusal or self._app)(scope, receive, send)

    def _refusal_to_read(self, scope: Scope, headers: Headers) -> Response | None:
        if not (self._token or self._read_only_token):
            if sign := _sign_of_a_proxy(scope, headers):
                detail = f"through a proxy (it sent {sign}), this is off until {_TOKEN} is set"
                return _refusal(403, detail)
            # Any web site can point its own name at 127.0.0.1, so the name is checked too.
            if self._on_loopback and _LOCAL_HOST.fullmatch(headers.get("host", "")):
                return None
            return _refusal(403, f"off loopback, this is off until {_TOKEN} is set")
        if _bears(headers, self._token) or _bears(headers, self._read_only_token):
            return None
        # A browser cannot send a token for the page or its files; the empty page asks for one.
        if scope["path"].startswith(FILES_PATH):
            return None
        from_browser = scope["path"] == "/" and "text/html" in headers.get("accept", "")
        detail = "send the token as `Authorization: Bearer TOKEN`"
        refusal = page_response(401) if from_browser else _refusal(401, detail)
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _why_read_only(self, headers: Headers) -> str | None:
        if not self._write:
            return "writing is off; start the daemon with http.write: true"
        if self._read_only_token and not _bears(headers, self._token):
            return "this token may only read"
        return None


def _sign_of_a_proxy(scope: Scope, headers: Headers) -> str | None:
    # By default nginx adds no header, but most releases speak HTTP/1.0, as no browser does.
    if scope["http_version"] == "1.0":
        return "HTTP/1.0"
    return next(filter(_FROM_A_PROXY.fullmatch, headers), None)


def _refusal_to_write(scope: Scope, headers: Headers) -> Response | None:
    if scope["method"] in ("GET", "HEAD") or scope["path"].rstrip("/") in _QUESTIONS_BY_POST:
        return None
    if scope[WHY_READ_ONLY]:
        return _refusal(403, scope[WHY_READ_ONLY])
    if _is_from_another_site(headers):
        return _refusal(403, "a page of another site may not write here")
    # An old browser names no origin for a form, but no form can claim to be JSON.
    kind = headers.get("content-type", "application/json").partition(";")[0].strip().lower()
    if scope["path"].rstrip("/") == _UPLOAD:
        # curl and urllib give a file a form's type, unless they are told otherwise.
        if kind in _FORM_TYPES and _could_be_an_old_browser(headers):
            return _refusal(415, "send the file with `Content-Type: application/octet-stream`")
    elif kind != "application/json":
        return _refusal(415, "send the message with `Content-Type: application/json`")
    return None


def _is_from_another_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # A proxy may rewrite the host. Another site's script cannot add a header without our consent.
    if "origin" not in headers or "x-requested-with" in headers:
        return False
    return headers["origin"].partition("://")[2].lower() != headers.get("host", "").lower()


def _could_be_an_old_browser(headers: Headers) -> bool:
    vouched = {"sec-fetch-site", "origin", "authorization", "x-requested-with"} & {*headers}
    return not vouched and headers.get("user-agent", "").startswith(("Mozilla/", "Opera/"))


def _bears(headers: Headers, token: str | None) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if not token or scheme.lower() != "bearer":
        return False
    return hmac.compare_digest(given.encode("latin-1"), token.encode())


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
