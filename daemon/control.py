"""Reach a state's one writer through a Unix socket in its folder, or stand in for it."""

import socket
import sqlite3
import time
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Protocol

import orjson

from daemon.errors import PatentdError, SettingsError, StateError
from daemon.store.folder import StateInUse, Store

_SOCKET = "control.sock"
_REQUEST_SECONDS = 5
_WRITER_WAIT_SECONDS = 10


class Ask(Protocol):
    def __call__(self, operation: str, **arguments: Any) -> Any: ...


class ControlSocket:
    """The writer's end. Its loop calls `serve` between batches."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _SOCKET
        self._path.unlink(missing_ok=True)
        self.socket = socket.socket(socket.AF_UNIX)
        # A socket's path may be only about 100 bytes long.
        with chdir(folder):
            self.socket.bind(_SOCKET)
        self._path.chmod(0o600)
        self.socket.listen(64)
        self.socket.setblocking(False)

    def serve(self, ask: Ask) -> None:
        try:
            client, _ = self.socket.accept()
        except BlockingIOError:
            return
        client.setblocking(True)
        with Connection(client.detach()) as connection:
            try:
                request = connection.recv_bytes() if connection.poll(_REQUEST_SECONDS) else None
            except (EOFError, OSError):
                return
            if request:
                reply = _reply(ask, orjson.loads(request))
                with suppress(OSError):
                    connection.send_bytes(orjson.dumps(reply))

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self.socket.close()


@contextmanager
def operator(folder: Path, *, writes: bool) -> Iterator[Ask]:
    """Yield a way to run operations: in the running daemon, or else on an engine opened here."""
    deadline = time.monotonic() + _WRITER_WAIT_SECONDS
    while not _is_served(folder):
        Store(folder, writable=False).close()
        try:
            store = Store(folder, writable=writes)
        except StateInUse:
            # A daemon that is starting holds the lock a moment before it listens.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
            continue
        with store, _local(store) as ask:
            yield ask
        return
    yield lambda operation, **arguments: _remote(folder, operation, arguments)


@contextmanager
def _local(store: Store) -> Iterator[Ask]:
    from daemon.engine.engine import Engine
    from daemon.engine.operations import OPERATIONS

    # A state that has met Kafka owes it the prediction of a retried patent.
    queue = store.database.get("positions") is not None
    with closing(Engine(store, live=queue, queue=queue)) as engine:
        engine.recover()
        yield lambda operation, **arguments: OPERATIONS[operation](engine, **arguments)


def _reply(ask: Ask, request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"result": ask(request["operation"], **request["arguments"])}
    except PatentdError as error:
        return {"error": str(error), "usage": isinstance(error, SettingsError)}
    except (OSError, sqlite3.OperationalError) as error:
        return {"error": f"the daemon could not write its state: {error}", "usage": False}


def _connect(folder: Path) -> Connection:
    with socket.socket(socket.AF_UNIX) as client, chdir(folder):
        client.connect(_SOCKET)
        return Connection(client.detach())


def _is_served(folder: Path) -> bool:
    try:
        _connect(folder).close()
    except PermissionError:
        raise StateError(f"no access to {folder}; run this as the user that owns it") from None
    except OSError:
        return False
    return True


def _remote(folder: Path, operation: str, arguments: dict[str, Any]) -> Any:
    try:
        with _connect(folder) as connection:
            connection.send_bytes(orjson.dumps({"operation": operation, "arguments": arguments}))
            reply = orjson.loads(connection.recv_bytes())
    except (EOFError, OSError):
        raise PatentdError("the daemon stopped before it answered; run this again") from None
    if "error" in reply:
        raise (SettingsError if reply["usage"] else PatentdError)(reply["error"])
    return reply["result"]
