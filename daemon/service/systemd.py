"""systemd's notify protocol: readiness, status and the watchdog."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


def notify(message: str) -> None:
    address = os.environ.get("NOTIFY_SOCKET")
    if address:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.setblocking(False)
            sender.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)


@contextmanager
def watchdog(is_healthy: Callable[[], bool], status: Callable[[], str]) -> Iterator[None]:
    """While work moves, feed the watchdog and extend the time allowed for start-up."""
    period = int(os.environ.get("WATCHDOG_USEC") or 30_000_000)
    done = threading.Event()

    def feed() -> None:
        while not done.wait(min(period / 3e6, 5)):
            if is_healthy():
                line = " ".join(status().split())
                notify(f"WATCHDOG=1\nEXTEND_TIMEOUT_USEC={period}\nSTATUS={line}")

    if "NOTIFY_SOCKET" in os.environ:
        threading.Thread(target=feed, daemon=True).start()
    try:
        yield
    finally:
        done.set()
