"""Requests and learning take turns, and a request that cannot have one is refused at once."""

import asyncio
import threading
from contextlib import closing

import httpx
import pytest

from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.http.admission import MOST_WAITING
from daemon.http.server import serving
from daemon.runtime.fair_lock import FairLock
from daemon.service.inbox import Inbox
from daemon.service.vitals import Vitals
from daemon.store.folder import Store
from scripts.broker import free_port
from scripts.harness import wait_until


def test_a_thread_that_asks_again_goes_behind_those_that_wait():
    lock, turns = FairLock(), []

    def take_a_turn(name):
        with lock, lock:
            turns.append(name)

    with lock:
        for waiting, name in enumerate(("reader", "scrape"), 2):
            threading.Thread(target=take_a_turn, args=(name,)).start()
            wait_until(lambda waiting=waiting: len(lock._queue) == waiting)
        impatient = threading.Thread(target=lambda: turns.append(lock.acquire(0)))
        impatient.start()
        impatient.join()
    take_a_turn("writer")
    assert turns == [False, "reader", "scrape", "writer"]


@pytest.fixture
def served(tmp_path):
    with Store(tmp_path, writable=True) as store, closing(Engine(store)) as engine:
        engine.start(load_settings())
        engine.warm_up()
        port, vitals = free_port(), Vitals(engine)
        settings = load_settings(overrides=[f"http.port={port}"])
        with closing(Inbox(vitals)) as inbox, serving(settings, vitals, inbox):
            yield engine, f"http://127.0.0.1:{port}"


def test_requests_past_the_queue_are_refused_while_the_engine_is_still_busy(served):
    engine, url = served

    async def crowd():
        async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=60) as client:
            posts = [client.post("/v1/classify", json={"title": "pump"}) for _ in range(40)]
            answers = asyncio.as_completed(posts)
            with engine.lock:
                refused = [await next(answers) for _ in range(40 - MOST_WAITING)]
                assert (await client.get("/healthz")).status_code == 200
            return refused, [await each for each in answers]

    refused, answered = asyncio.run(crowd())
    assert {(each.status_code, each.headers["Retry-After"]) for each in refused} == {(503, "1")}
    assert [each.status_code for each in answered] == [200] * MOST_WAITING
