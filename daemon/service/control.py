"""Reach a state's one writer through a Unix socket in its folder, or stand in for it."""

import logging
import os
import pickle
import socket
import sqlite3
import struct
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache, partial
from importlib.metadata import version
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import orjson

from daemon.arrivals import Arrival, batched
from daemon.config import Settings
from daemon.runtime.errors import PatentdError, SettingsError, StateError
from daemon.store.folder import StateInUse, Store

if TYPE_CHECKING:
    from daemon.engine.engine import Engine, Ingested

log = logging.getLogger(__name__)

# The engine's methods that may be asked for. Their arguments and results are JSON.
_QUESTIONS = (
    "status",
    "counts",
    "cases",
    "standings",
    "repair_status",
    "owed_ids",
    "suggestions",
    "progress",
    "measures",
    "level_measures",
    "task_reports",
    "compare_with_served",
    "explain",
    "explain_text",
)
_ACTIONS = (
    "pause",
    "resume",
    "promote",
    "retry",
    "erase",
    "learn_again",
    "edit_label",
    "finish_repair",
    "adopt_rebuild",
)
_STEPS_OF_A_LOAD = ("keep_rows",)
_STEPS_OF_A_REBUILD = ("add_vectors", "adopt_rebuild")
"""These need no model in memory."""
_OPERATIONS = {*_QUESTIONS, *_ACTIONS, *_STEPS_OF_A_LOAD, *_STEPS_OF_A_REBUILD}

HandOver = Callable[[Sequence[Arrival]], Future["Ingested"]]

# Unlike the rest, a batch is pickled: only the state's owner can reach the socket.
_BATCH = b"batch "
_SOCKET = "control.sock"
_CLIENT_SECONDS = 5
_MOST_REQUEST_BYTES = 2**28
_WRITER_WAIT_SECONDS = 10


class Ask(Protocol):
    def __call__(self, operation: str, **arguments: Any) -> Any: ...


class ControlSocket:
    """The writer's end. Its loop calls `serve` between batches."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _SOCKET
        self._path.unlink(missing_ok=True)
        self.socket = socket.socket(socket.AF_UNIX)
        with _address(folder) as address:
            self.socket.bind(address)
        self._path.chmod(0o600)
        self.socket.listen(64)
        self.socket.setblocking(False)

    def serve(self, engine: "Engine", hand_over: HandOver) -> None:
        """Answer one request, if there is any. No request and no client can stop the daemon."""
        with suppress(EOFError, OSError), ExitStack() as stack:
            client, _ = self.socket.accept()
            client.setblocking(True)
            for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
                client.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", _CLIENT_SECONDS, 0))
            connection = stack.enter_context(Connection(client.detach()))
            request = connection.recv_bytes(_MOST_REQUEST_BYTES)
            if request.startswith(_BATCH):
                stack.pop_all()
                _take(request, hand_over).add_done_callback(partial(_answer_batch, connection))
            else:
                connection.send_bytes(_reply(partial(_perform_and_log, engine, request)))

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self.socket.close()


class RunningDaemon:
    """The engine of the daemon that runs on a state, as far as a command on files needs it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def ask(self, operation: str, **arguments: Any) -> Any:
        return _exchange(self._folder, _request(operation, arguments))

    def ingest(self, arrivals: Sequence[Arrival]) -> "Ingested":
        """The daemon commits a batch in parts, so after a failure its start may be kept."""
        from daemon.engine.engine import Ingested

        predictions, *counts = _exchange(self._folder, _batch_start() + pickle.dumps(arrivals))
        return Ingested([each.encode() for each in predictions], *counts)

    def ingest_all(self, arrivals: Iterable[Arrival]) -> Iterator["Ingested"]:
        return map(self.ingest, batched(arrivals))


@contextmanager
def store_or_daemon(folder: Path, *, writes: bool = True) -> Iterator[Store | RunningDaemon]:
    """Yield the daemon that runs on a state, or else the state, which a writer may create."""
    deadline = time.monotonic() + _WRITER_WAIT_SECONDS
    while not is_served(folder):
        try:
            store = Store(folder, writable=writes)
        except StateInUse:
            # A daemon that is starting holds the lock a moment before it listens.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
            continue
        with store:
            yield store
        return
    yield RunningDaemon(folder)


@contextmanager
def operator(folder: Path, *, writes: bool) -> Iterator[Ask]:
    """Yield a way to run operations: in the running daemon, or else on an engine opened here."""
    if not is_served(folder):
        # An operation must not create a state.
        Store(folder, writable=False).close()
    with store_or_daemon(folder, writes=writes) as reached:
        if isinstance(reached, RunningDaemon):
            yield reached.ask
        else:
            with local(reached) as ask:
                yield ask


@contextmanager
def local(store: Store, settings: Settings | None = None) -> Iterator[Ask]:
    """Run operations on an engine of this process, under the state's own settings or these."""
    from daemon.engine.engine import Engine

    # A state that has met Kafka owes it the prediction of a retried patent.
    queue = bool(store.metadata.positions)
    with closing(Engine(store, live=queue, queue=queue)) as engine:
        if settings:
            engine.start(settings)
        yield lambda operation, **arguments: _perform(engine, _request(operation, arguments))


def _request(operation: str, arguments: dict[str, Any]) -> bytes:
    try:
        return orjson.dumps({"operation": operation, "arguments": arguments})
    except orjson.JSONEncodeError as error:
        raise SettingsError(f"an argument cannot be used: {error}") from None


def _perform(engine: "Engine", request: bytes) -> Any:
    asked = orjson.loads(request)
    if (operation := asked["operation"]) not in _OPERATIONS:
        raise PatentdError(f"the running daemon has no operation {operation!r}")
    with engine.lock:
        if not engine.sound and operation not in _STEPS_OF_A_REBUILD:
            engine.recover()
        return getattr(engine, operation)(**asked["arguments"])


def _perform_and_log(engine: "Engine", request: bytes) -> Any:
    result = _perform(engine, request)
    if (operation := orjson.loads(request)["operation"]) in _ACTIONS:
        log.info("applied an operator's request: %s", operation)
    return result


@cache
def _batch_start() -> bytes:
    return b"%b%b\n" % (_BATCH, version("patentd").encode())


def _take(request: bytes, hand_over: HandOver) -> Future["Ingested"]:
    try:
        if not request.startswith(_batch_start()):
            raise PatentdError("the running daemon is another release of patentd; restart it")
        return hand_over(pickle.loads(request.removeprefix(_batch_start())))
    except Exception as error:
        failed = Future["Ingested"]()
        failed.set_exception(error)
        return failed


def _answer_batch(connection: Connection, taken: Future["Ingested"]) -> None:
    def result() -> list[Any]:
        predictions, *counts = taken.result()
        return [[each.decode() for each in predictions], *counts]

    with connection, suppress(OSError):
        connection.send_bytes(_reply(result))


def _reply(result: Callable[[], Any]) -> bytes:
    try:
        return orjson.dumps({"result": result()})
    except PatentdError as error:
        cause, usage = str(error), isinstance(error, SettingsError)
    except (OSError, sqlite3.OperationalError) as error:
        cause, usage = f"the daemon could not write its state: {error}", False
    except Exception as error:
        log.exception("an operator's request failed")
        cause, usage = f"the request failed with {type(error).__name__}; see the log", False
    return orjson.dumps({"error": cause.encode(errors="replace").decode(), "usage": usage})


@contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's path may be only about 100 bytes long, so it goes through an open folder."""
    descriptor = os.open(folder, os.O_PATH)
    try:
        yield f"/proc/self/fd/{descriptor}/{_SOCKET}"
    finally:
        os.close(descriptor)


def _connect(folder: Path) -> Connection:
    with socket.socket(socket.AF_UNIX) as client, _address(folder) as address:
        client.connect(address)
        return Connection(client.detach())


def is_served(folder: Path) -> bool:
    try:
        _connect(folder).close()
    except PermissionError:
        raise StateError(f"no access to {folder}; run this as the user that owns it") from None
    except OSError:
        return False
    return True


def _exchange(folder: Path, request: bytes) -> Any:
    try:
        with _connect(folder) as connection:
            connection.send_bytes(request)
            reply = orjson.loads(connection.recv_bytes())
    except (EOFError, OSError):
        raise PatentdError("the daemon stopped before it answered; run this again") from None
    if "error" in reply:
        raise (SettingsError if reply["usage"] else PatentdError)(reply["error"])
    return reply["result"]
