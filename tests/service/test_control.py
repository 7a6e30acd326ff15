"""No request on the control socket stops the daemon."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import orjson
import pytest

from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.runtime.errors import PatentdError, SettingsError
from daemon.service import control
from daemon.store.folder import Store


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Yield an engine in a folder too long for a socket's path, and a way to be its client."""
    monkeypatch.setattr(os, "chdir", lambda _: pytest.fail("other threads use relative paths"))
    monkeypatch.setattr(control, "_CLIENT_SECONDS", 1)
    folder = tmp_path / ("long" * 40)
    with (
        Store(folder, writable=True) as store,
        closing(Engine(store)) as engine,
        closing(control.ControlSocket(folder)) as server,
        ThreadPoolExecutor(1) as pool,
    ):
        engine.start(load_settings())

        def as_client(work):
            done = pool.submit(work, folder)
            while not done.done():
                server.serve(engine, None)
            return done.result()

        yield engine, as_client


def asking(operation, **arguments):
    def work(folder):
        with control.operator(folder, writes=True) as ask:
            return ask(operation, **arguments)

    return work


@pytest.mark.parametrize("request_", [b"{", b"[]", b'{"operation": "status"}', b"batch 0\n"])
def test_a_malformed_request_gets_an_error(served, request_):
    def send(folder):
        with control._connect(folder) as connection:
            connection.send_bytes(request_)
            return orjson.loads(connection.recv_bytes())

    assert "error" in served[1](send)
    assert served[1](asking("status"))["seq"] == 0


def test_a_client_that_stops_half_way_is_dropped(served):
    def stall(folder):
        with control._connect(folder) as connection:
            os.write(connection.fileno(), b"\0\0\0\x09half")
            return asking("status")(folder)

    assert served[1](stall)["seq"] == 0


@pytest.mark.parametrize(
    ("work", "error"),
    [
        (asking("close"), PatentdError),
        (asking("erase", nonsense=1), PatentdError),
        (asking("explain", patent_id="\udcff"), SettingsError),
        (asking("retry", seq=2**70), SettingsError),
        (asking("retry", seq=2**63), PatentdError),
    ],
)
def test_an_unusable_request_is_refused(served, work, error):
    with pytest.raises(error):
        served[1](work)
    assert served[1](asking("pause")) is True


def test_a_failure_inside_a_write_leaves_the_state_as_it_was(served, monkeypatch):
    engine, as_client = served
    apply = engine.classifier.apply
    monkeypatch.setattr(engine.classifier, "apply", lambda event: (apply(event), 1 / 0))
    with pytest.raises(PatentdError, match="ZeroDivisionError"):
        as_client(asking("pause"))
    status = as_client(asking("status"))
    assert (status["paused"], status["seq"]) == (False, 0)
