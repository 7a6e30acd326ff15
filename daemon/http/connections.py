"""Bound the open connections, so that idle clients cannot use up the daemon's file descriptors."""

import asyncio
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

MOST_CONNECTIONS = 256


class BoundedProtocol(H11Protocol):
    """Drops the oldest connection. uvicorn's own limit refuses the newest, which is the scrape."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._opened_at = time.monotonic()
        if len(self.connections) > MOST_CONNECTIONS:
            ours = (each for each in self.connections if isinstance(each, BoundedProtocol))
            oldest = min(ours, key=lambda each: each._opened_at)
            self.connections.discard(oldest)
            oldest.transport.abort()
