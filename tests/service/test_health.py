"""The liveness probe tells a stuck loop from an idle one."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.service import vitals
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
