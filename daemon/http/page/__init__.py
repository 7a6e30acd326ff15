"""The page and its files. It may load nothing from elsewhere."""

from functools import cache
from importlib.resources import files

import xxhash
from fastapi import APIRouter, HTTPException, Request
from starlette.responses import Response

FILES_PATH = "/page/files/"

_TYPES = {"js": "text/javascript", "css": "text/css"}
_POLICY = (
    "default-src 'none'; connect-src 'self'; script-src 'self'; style-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def page() -> Response:
        return page_response()

    @router.get(FILES_PATH + "{name:path}")
    async def file(name: str, request: Request) -> Response:
        kind = _TYPES.get(name.rpartition(".")[2])
        if not kind or name not in _files():
            raise HTTPException(404, "the page has no such file")
        # A browser asks each time, so that it never mixes the files of two releases.
        tag = f'"{xxhash.xxh3_64_hexdigest(_files()[name])}"'
        headers = {"ETag": tag, "Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
        if request.headers.get("if-none-match") == tag:
            return Response(None, 304, headers)
        return Response(_files()[name], 200, headers, kind)

    return router


def page_response(status: int = 200) -> Response:
    headers = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-cache"}
    return Response(_files()["page.html"], status, headers, "text/html")


@cache
def _files() -> dict[str, bytes]:
    folders = {"": files(__name__), "vendor/": files(__name__) / "vendor"}
    return {
        prefix + each.name: each.read_bytes()
        for prefix, folder in folders.items()
        for each in folder.iterdir()
        if each.is_file()
    }
