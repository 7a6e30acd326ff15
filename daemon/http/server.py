"""Run the web application on a thread beside the engine."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from daemon.config.model import Http, Settings
from daemon.http.access import Access
from daemon.http.app import build_app
from daemon.http.connections import MOST_CONNECTIONS, BoundedProtocol
from daemon.metrics.exporter import Exporter
from daemon.runtime.errors import PatentdError
from daemon.service.inbox import Destination
from daemon.service.vitals import Vitals

log = logging.getLogger(__name__)


@contextmanager
def serving(settings: Settings, vitals: Vitals, destination: Destination) -> Iterator[str]:
    """Yield the page's address."""
    tokens, exporter = settings.http.read_tokens(), Exporter(vitals)
    vitals.engine.on_scored = exporter.note_scored
    vitals.on_batch, vitals.on_published = exporter.note_batch, exporter.note_published
    with _listen(settings.http) as listener:
        host, port = listener.getsockname()[:2]
        app = build_app(settings, vitals, exporter, destination)
        config = uvicorn.Config(
            Access(app, host, *tokens, write=settings.http.write),
            http=BoundedProtocol,
            ws="none",
            # This many are accepted in one go, before any can be dropped.
            backlog=MOST_CONNECTIONS // 2,
            log_config=None,
            access_log=False,
            lifespan="off",
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        log.info("serving %s", url)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(3)


def _listen(settings: Http) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise PatentdError(
            f"cannot listen on {settings.host}:{settings.port}: {error.strerror}; "
            "set http.host or http.port"
        ) from None
    # asyncio does not set it on a socket made this way, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
