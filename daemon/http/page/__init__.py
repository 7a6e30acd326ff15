"""The live page, as one document that may load nothing from elsewhere."""

import base64
import hashlib
from functools import cache
from importlib.resources import files

from starlette.responses import HTMLResponse


def page_response(status: int = 200) -> HTMLResponse:
    html, policy = _page()
    return HTMLResponse(html, status, {"Content-Security-Policy": policy})


@cache
def _page() -> tuple[str, str]:
    html, style, script = (
        files(__name__).joinpath(name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", "page.js")
    )
    html = html.replace("<style></style>", f"<style>{style}</style>")
    html = html.replace("<script></script>", f"<script>{script}</script>")
    return html, (
        "default-src 'none'; connect-src 'self'; img-src data:; frame-ancestors 'none'; "
        f"form-action 'none'; style-src {_source(style)}; script-src {_source(script)}"
    )


def _source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
