"""The link's process and its pipes, as the daemon holds them."""

import socket
import struct
from multiprocessing.connection import Connection
from typing import Any

from daemon.kafka import link
from daemon.kafka.notices import Start
from daemon.runtime.processes import SPAWN

_STUCK_AFTER_SECONDS = 5
_STUCK = "the Kafka client's process is stuck"


class LinkLost(Exception):
    """The link is of no more use. The message says why."""


class Child:
    def __init__(self, start: Start) -> None:
        self.records, records = _pipe()
        self.control, control = _pipe()
        self._process = SPAWN.Process(target=link.main, args=(start, records, control))
        self._process.start()
        records.close()
        control.close()

    def send(self, message: tuple[Any, ...]) -> None:
        try:
            self.control.send(message)
        except BlockingIOError:
            raise LinkLost(_STUCK) from None
        except OSError:
            # A link that ends says why on the control pipe, so reading that pipe decides.
            return

    def receive(self, pipe: Connection) -> Any:
        """Return the next message, or None if none has begun to arrive."""
        try:
            return pipe.recv() if pipe.poll() else None
        except BlockingIOError:
            raise LinkLost(_STUCK) from None
        except (EOFError, OSError):
            if pipe is self.control:
                raise LinkLost("the Kafka client's process ended") from None
            return None

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.control.close()
        self.records.close()


def _pipe() -> tuple[Connection, Connection]:
    """The daemon's end gives up on a link that stops in the middle of a long message."""
    ours, theirs = socket.socketpair()
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        ours.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", _STUCK_AFTER_SECONDS, 0))
    return Connection(ours.detach()), Connection(theirs.detach())
