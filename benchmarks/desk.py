"""The desk's answers with a million patents stored, while the daemon learns as fast as it is fed.

A few thousand real patents are replayed, and the journal is filled up with copies of their rows
under new numbers. Three in ten copies have no label.
"""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks.common import corpus_argument, corpus_of, records
from daemon.engine.engine import Engine
from daemon.store.folder import Store
from scripts import synthetic
from scripts.broker import Broker
from scripts.harness import Daemon, Topics, patentd

REPLAYED = 5000
FIRST_NUMBER = 20_000_000
WRITERS = 4
BACKLOG = 40_000
UNITS = "".join(f"{section},unit {section}\n" for section in "ABCDEFGH")

Record = dict[str, Any]


def fill(state: Path, patents: int) -> None:
    """Copy the replayed rows, and save the model as if it had seen them."""
    with Store(state, writable=True, durable=False) as store, closing(Engine(store)) as engine:
        engine.recover()
        sql, head = store.database.sql, store.journal.head()
        sql.execute("PRAGMA journal_mode = OFF")
        for copy in range(1, patents // REPLAYED):
            # Each label follows its patent, so half of a row's position numbers the patent.
            number = f"({FIRST_NUMBER + (copy - 1) * REPLAYED} + (seq - 1) / 2)"
            waits = f"(kind = 'label' AND {number} % 10 < 3)"
            sql.executescript(f"""
                INSERT INTO journal
                SELECT seq + {copy * head}, iif({waits}, 'repeat', kind), at,
                    iif({waits}, '', 'US' || {number}), iif({waits}, NULL, 'US' || {number}),
                    origin, head, terms, body, NULL
                FROM journal WHERE seq <= {head};
                INSERT INTO rankings
                SELECT seq + {copy * head}, packed, NULL FROM rankings WHERE seq <= {head};
            """)
        sql.execute("PRAGMA journal_mode = WAL")
        engine.classifier.seq = store.journal.head()
        engine.snapshotter.save()


def questions(patents: int) -> dict[str, Callable[[], str]]:
    chance = random.Random(0)

    def number() -> int:
        return FIRST_NUMBER + chance.randrange(patents - REPLAYED)

    orders = cycle(("oldest", "newest", "uncertainty"))
    filters = cycle(("task=cpc", "class=G", "class=H01L", "unit=unit H", "task=cpc&class=H"))
    return {
        "look-up": lambda: f"/v1/patents?number=US {number():,} B2",
        "queue": lambda: f"/v1/review?order={next(orders)}",
        "filtered queue": lambda: f"/v1/review?order={next(orders)}&{next(filters)}",
        "precedents": lambda: f"/v1/patents/US{number()}/similar",
        "whole view": lambda: f"/page/patent?id=US{number()}",
    }


def connected(daemon: Daemon) -> httpx.Client:
    return httpx.Client(base_url=daemon.url, trust_env=False, timeout=60)


def measure(name: str, daemon: Daemon, patents: int, rounds: int) -> None:
    asked, seconds = questions(patents), dict[str, list[float]]()
    before, began = daemon.metric("patentd_labels_total") or 0, time.monotonic()
    with connected(daemon) as client:
        for _ in range(rounds):
            for kind, question in asked.items():
                started = time.monotonic()
                if not client.get(question()).raise_for_status().json():
                    raise SystemExit(f"an empty answer to a {kind}")
                seconds.setdefault(kind, []).append(time.monotonic() - started)
    learned = (daemon.metric("patentd_labels_total") or 0) - before
    print(f"{name}, learning {learned / (time.monotonic() - began):,.0f} patents/s")
    for kind, own in seconds.items():
        median, high = 1000 * np.percentile(own, [50, 95])
        print(f"  {kind:<15} median {median:4.0f} ms   p95 {high:4.0f} ms", flush=True)


def wait_for_index(daemon: Daemon) -> None:
    process = psutil.Process(daemon.wait_ready().process.pid)
    started = sum(process.cpu_times()[:2])
    with connected(daemon) as client:
        while (page := client.get("/v1/review?limit=1").json())["indexed"] < 1:
            time.sleep(2)
    cpu, megabytes = sum(process.cpu_times()[:2]) - started, process.memory_info().rss / 1e6
    print(f"indexed in {cpu:.0f} CPU s, in {megabytes:.0f} MB; {page['total']:,} wait", flush=True)


@contextmanager
def posting(daemon: Daemon, new: Callable[[], Iterator[Record]]) -> Iterator[None]:
    done = threading.Event()

    def post() -> None:
        with connected(daemon) as client:
            for record in new():
                if done.is_set():
                    return
                client.post("/v1/patents", json=record).raise_for_status()

    with ExitStack() as stack:
        for _ in range(WRITERS):
            (thread := threading.Thread(target=post)).start()
            stack.callback(thread.join)
        stack.callback(done.set)
        yield


def main() -> None:
    parser = corpus_argument(__doc__)
    parser.add_argument("--patents", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--keep", type=Path, help="Make the state here, or use the one there.")
    arguments = parser.parse_args()
    real = list(islice(records(corpus_of(arguments)), 2 * REPLAYED))
    numbers = count(time.time_ns())

    def new() -> Iterator[Record]:
        return (record | {"id": f"N{next(numbers)}"} for record in cycle(real[REPLAYED:]))

    with TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        state, units = folder / "state", folder / "units.csv"
        options = "--state", state, f"--set=tasks.cpc.units={units}", "--set=http.write=true"
        if not state.exists():
            units.write_text(UNITS)
            patentd("replay", synthetic.write(folder / "real.jsonl", real[:REPLAYED]), *options)
            fill(state, arguments.patents)
        with Daemon("serve", *options) as daemon:
            wait_for_index(daemon)
            with posting(daemon, new):
                measure("serve", daemon, arguments.patents, arguments.rounds)
            daemon.stop()
        with Broker() as broker:
            topics = Topics(broker.address)
            topics.send("patents", islice(new(), BACKLOG))
            with Daemon("run", *options, *topics.settings) as daemon:
                daemon.wait_ready().until(lambda: daemon.metric("patentd_records_total"))
                measure("run, on a backlog", daemon, arguments.patents, arguments.rounds)
                if not daemon.metric("patentd_consumer_lag_records"):
                    print("The backlog ran out before the end; ask for fewer --rounds.")


if __name__ == "__main__":
    main()
