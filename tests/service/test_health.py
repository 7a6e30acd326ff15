"""The probes tell a stuck loop from an idle one, and say when nothing can be read."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.runtime.errors import PatentdError
from daemon.service import vitals
from daemon.service.control import RunningDaemon
from daemon.service.inbox import NoFeed
from daemon.service.loop import serve
from daemon.store.folder import Store
from scripts.broker import free_port
from scripts.harness import wait_until


class JammingFeed:
    def __init__(self):
        self.steps = 0
        self.flowing = threading.Event()
        self.flowing.set()

    def step(self):
        self.flowing.wait()
        self.steps += 1

    waitables = finish = halt = tuple


def test_healthz_fails_only_while_the_loop_is_stuck(tmp_path, monkeypatch):
    monkeypatch.setattr(vitals, "STALLED_AFTER_SECONDS", 1)
    port, feed, stop = free_port(), JammingFeed(), threading.Event()
    settings = load_settings(overrides=[f"http.port={port}"])

    def health():
        return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).status_code

    with Store(tmp_path, writable=True) as store, ThreadPoolExecutor(1) as pool:
        serving = pool.submit(serve, Engine(store), settings, lambda _: feed, stop)
        try:
            wait_until(lambda: feed.steps > 30)
            wait_until(lambda: health() == 200, 30)
            feed.flowing.clear()
            wait_until(lambda: health() == 503, 30)
            feed.flowing.set()
            wait_until(lambda: health() == 200, 30)
        finally:
            feed.flowing.set()
            stop.set()
        assert serving.result() is None


def test_readyz_fails_while_the_model_is_reloaded_after_a_failed_write(tmp_path, monkeypatch):
    ready, reloading, go_on, stop = (threading.Event() for _ in range(4))
    port = free_port()
    settings = load_settings(overrides=[f"http.port={port}"])

    def readiness():
        return httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).status_code

    with Store(tmp_path, writable=True) as store, ThreadPoolExecutor(1) as pool:
        engine = Engine(store)
        serving = pool.submit(serve, engine, settings, NoFeed, stop, on_ready=lambda _: ready.set())
        try:
            assert ready.wait(180)
            recover = engine.recover
            monkeypatch.setattr(engine, "record", lambda *_: 1 / 0)
            monkeypatch.setattr(
                engine, "recover", lambda _: (reloading.set(), go_on.wait(), recover())
            )
            with pytest.raises(PatentdError):
                RunningDaemon(tmp_path).ask("pause")
            assert reloading.wait(30)
            assert readiness() == 503
            go_on.set()
            wait_until(lambda: readiness() == 200, 30)
        finally:
            go_on.set()
            stop.set()
        assert serving.result() is None
