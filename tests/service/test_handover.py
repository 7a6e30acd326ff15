"""A running daemon takes a file's records from a command, and goes on answering."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import orjson
import pytest

from daemon.arrivals import from_files
from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.readers import Record
from daemon.runtime.errors import PatentdError, Unavailable
from daemon.service.control import RunningDaemon, store_or_daemon
from daemon.service.handover import Handover
from daemon.service.vitals import Vitals
from daemon.store.folder import Store
from scripts.harness import Daemon
from scripts.synthetic import corpus
from tests.office import patent


def arrivals(records):
    items = [Record(each, f"a.jsonl:{number}") for number, each in enumerate(records)]
    return list(from_files(items))


@pytest.fixture
def handover(tmp_path):
    with Store(tmp_path, writable=True) as store, closing(Engine(store)) as engine:
        engine.start(load_settings())
        yield Handover(Vitals(engine), lambda: None)


def test_a_short_batch_does_not_wait_for_a_long_one(handover):
    long = handover.submit(arrivals(corpus(40)))
    short = handover.submit(arrivals([patent("short")]))
    assert handover.step()
    handover.step()
    assert (short.done(), long.done()) == (True, False)
    while handover.step():
        pass
    ids = [orjson.loads(each)["id"] for each in long.result().predictions]
    assert ids == [each["id"] for each in corpus(40)]


def test_no_batch_is_left_waiting_at_a_stop(handover):
    waiting = handover.submit(arrivals(corpus(40)))
    handover.step()
    handover.close()
    assert isinstance(waiting.exception(0), Unavailable)
    with pytest.raises(Unavailable):
        handover.submit([])


def test_a_batch_that_fails_leaves_the_daemon_and_its_state_as_they_were(office):
    (broken,) = arrivals([patent("broken")])
    broken.parsed.patent.version = object()
    with Daemon("serve", "--state", office.state) as daemon:
        daemon.wait_ready()
        with pytest.raises(PatentdError, match="see the log"):
            RunningDaemon(office.state).ingest([*arrivals([patent("first")]), broken])
        assert RunningDaemon(office.state).ingest(arrivals([patent("next")])).predictions
        assert office.status["patents"] == 1


@pytest.mark.parametrize("command", ["serve", "run"])
def test_handed_records_give_the_model_of_a_replay(command, new_office, request):
    records, stopped, running = [*corpus(150), {"id": "no text"}], new_office(), new_office()
    stopped.take(records, status=1)
    kafka = request.getfixturevalue("topics").settings if command == "run" else []
    with Daemon(command, "--state", running.state, *kafka) as daemon, ThreadPoolExecutor() as pool:
        daemon.wait_ready()
        with store_or_daemon(running.state) as engine:
            assert isinstance(engine, RunningDaemon)
            taken = pool.submit(engine.ingest, arrivals(records))
            while not taken.done():
                assert daemon.get("/v1/review")[0] == 200
            assert len(taken.result().predictions) == 150
            again = engine.ingest(arrivals(records))
        assert (again.predictions, again.known) == ([], 301)
        assert running.digest == stopped.digest
        daemon.kill()
    running("verify")
