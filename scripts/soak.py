"""Kill the daemon at seeded moments while input flows; nothing may be lost or doubled."""

import argparse
import os
import random
import signal
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import orjson

from scripts.broker import Broker
from scripts.harness import Daemon, Topics, patentd
from scripts.synthetic import corpus

_MOMENTS = "working", "snapshot", "working", "starting"
_ROUND = 50


def soak(address: str, folder: Path, kills: int, seed: int) -> dict[str, int]:
    topics, chance, done = Topics(address, partitions=3), random.Random(seed), threading.Event()
    state = folder / "state"
    command = "run", "--state", state, *topics.settings, "--set=snapshots.every_events=300"
    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(_feed, topics, done)
        try:
            for number in range(kills):
                with Daemon(*command, start_new_session=True) as daemon:
                    _wait_for_moment(daemon, state, _MOMENTS[number % len(_MOMENTS)], chance)
                    # A service manager kills the whole group; the kernel, out of memory, only one.
                    chance.choice((os.kill, os.killpg))(daemon.process.pid, signal.SIGKILL)
        finally:
            done.set()
    rounds = feeding.result()
    patents = rounds * _ROUND
    with Daemon(*command) as daemon:
        daemon.wait_for(patents=patents, labels=patents, dead_letters=rounds)
        topics.read("predictions", patents)
        topics.read("dead_letters", rounds)
        patentd("verify", "--state", state)
        _require("exit status", daemon.stop(), 0)
    _check(topics, state, rounds)
    return {"kills": kills, "patents": patents, "dead_letters": rounds}


def _feed(topics: Topics, done: threading.Event) -> int:
    """Send rounds of patents, their labels and one broken record; return how many."""
    rounds = 0
    with topics.producer() as producer:
        while not done.wait(0.15):
            for record in corpus(_ROUND, rounds, f"R{rounds}-"):
                label = {"id": record["id"], "labels": record.pop("labels")}
                for role, message in (("patents", record), ("labels", label)):
                    producer.send(topics.names[role], orjson.dumps(message), record["id"].encode())
            producer.send(topics.names["patents"], b"not JSON")
            producer.flush()
            rounds += 1
    return rounds


def _wait_for_moment(daemon: Daemon, state: Path, moment: str, chance: random.Random) -> None:
    if moment == "starting":
        time.sleep(chance.uniform(0.5, 3.5))
        return
    daemon.wait_ready()
    if moment == "working":
        time.sleep(chance.uniform(0, 1))
        return
    deadline = time.monotonic() + 60
    while not any(state.glob("scratch/*/draft-*")):
        _require("a snapshot began in time", time.monotonic() < deadline, True)


def _check(topics: Topics, state: Path, rounds: int) -> None:
    inputs = [record for role in ("patents", "labels") for record in topics.records(role)]
    with closing(sqlite3.connect(state / "journal.sqlite")) as sql:
        origins = sql.execute("SELECT origin FROM journal WHERE origin IS NOT NULL").fetchall()
        ranked = sql.execute("SELECT id, seq FROM journal WHERE kind = 'patent'").fetchall()
    sent = Counter((f"{each.topic}/{each.partition}/{each.offset}",) for each in inputs)
    _require("records in the journal", Counter(origins), sent)
    answered = Counter((each["id"], each["seq"]) for each in topics.read("predictions"))
    _require("predictions", answered, Counter(ranked))
    _require("dead letters", len(topics.read("dead_letters")), rounds)
    status = orjson.loads(patentd("status", "--json", "--state", state))
    counts = {
        status["patents"],
        status["labels"],
        status["tasks"]["cpc"]["labels_learned"],
        status["measures"]["cpc"]["ensemble"]["all"]["cases"],
    }
    _require("counts", counts, {rounds * _ROUND})
    patentd("verify", "--state", state)


def _require(what: str, found: Any, expected: Any) -> None:
    if found != expected:
        if isinstance(found, Counter):
            found, expected = found - expected, expected - found
        raise AssertionError(f"{what}: found {found}, expected {expected}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with Broker() as broker, tempfile.TemporaryDirectory() as folder:
        result = soak(broker.address, Path(folder), arguments.kills, arguments.seed)
    print(f"Nothing lost or doubled: {result}")


if __name__ == "__main__":
    main()
