import os
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson
import pytest

from daemon.store.folder import Store
from daemon.store.outbox import Outgoing
from scripts.harness import Daemon, Topics
from tests.office import patent


@pytest.fixture
def run(office):
    """Start the daemon on the office's state."""

    def start(topics, *options, state=office.state, **popen):
        return Daemon("run", "--state", state, *topics.settings, *options, **popen)

    return start


@pytest.fixture
def wide_topics(broker):
    return Topics(broker, partitions=3)


def answered(topics, at_least):
    return sorted(each["id"] for each in topics.read("predictions", at_least))


def ids(records):
    return sorted(each["id"] for each in records)


def refusal(daemon):
    """Return the log of a daemon that must stop by itself."""
    with daemon:
        assert daemon.process.wait(120) == 1
    return daemon.log


def link_pid(daemon):
    """Return the process that holds the daemon's Kafka clients, once there is one."""
    pid = daemon.process.pid

    def find():
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(OSError):
                if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes():
                    return int(child)
        return None

    return daemon.until(find)


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


@contextmanager
def trickle(topics):
    """Send patents until the block ends. Yields the list of those sent."""
    sent, done = [], threading.Event()

    def send():
        with topics.producer() as producer:
            while not done.wait(0.02):
                sent.append(patent(f"T{len(sent)}"))
                value, key = orjson.dumps(sent[-1]), sent[-1]["id"].encode()
                producer.send(topics.names["patents"], value, key).get(120)

    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send)
        try:
            yield sent
        finally:
            done.set()
        sending.result()


def noise(size):
    """Text that does not compress to under half its size."""
    return random.Random(size).randbytes(size // 2).hex(" ", 4)[:size]


def expire_mark(topics):
    with topics.admin() as admin:
        admin.delete_groups([topics.group])


def reopen_outbox(office, topics):
    """Leave what a kill between Kafka's commit and the tidying of the outbox does, a week on."""
    with Store(office.state, writable=True) as store, store.database.transaction():
        for each in topics.records("predictions"):
            seq = orjson.loads(each.value)["seq"]
            store.outbox.add(Outgoing(seq, "predictions", each.key, each.value))
        for letter, each in zip(
            store.dead_letters.all(), topics.records("dead_letters"), strict=True
        ):
            store.outbox.add(Outgoing(letter.seq, "dead_letters", each.key, each.value))
    expire_mark(topics)
