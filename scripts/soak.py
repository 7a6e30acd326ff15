"""Kill the daemon at seeded moments while input flows; nothing may be lost or doubled.

Corrections keep repairs going. Learning is paused across half of the kills. The later half of the
run adds erasures and retention. They move the start of `verify` to a base snapshot, so it also
runs once before them.
"""

import argparse
import itertools
import os
import random
import signal
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import orjson

from scripts import synthetic
from scripts.broker import Broker
from scripts.harness import PATENTD, Daemon, Topics, patentd

Record = dict[str, Any]

_ROUND = 50
_RETENTION = f"--set=retention.text_days={1 / 86_400:.7f}"
_CATCH_UP_SECONDS = 1800
_EXPIRING = {"id": "expiring", "title": "quokkaesque pump", "labels": {"cpc": ["F04D29/12"]}}


def soak(
    address: str,
    folder: Path,
    kills: int,
    seed: int,
    *,
    settings: Sequence[str] = (),
    corpus: Sequence[Record] = (),
    rate: float = 300,
) -> dict[str, int]:
    """`settings` are KEY=VALUE. The labelled records of `corpus` are sent round and round."""
    run = _Run(Topics(address, partitions=3), folder, random.Random(seed), settings)
    records, done = corpus or synthetic.corpus(5000, seed), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(_feed, run.topics, _rounds(records), _ROUND / rate, done)
        try:
            for number in range(kills):
                if number == kills // 2:
                    run.begin_removing()
                run.live_and_die(number)
        finally:
            done.set()
    rounds = feeding.result()
    sent = itertools.chain.from_iterable(itertools.islice(_rounds(records), rounds))
    expected = orjson.loads(
        patentd("replay", synthetic.write(folder / "sent.jsonl", sent), "--json", *run.settings)
    )
    letters = rounds + 2 * len(run.erased)
    run.finish(expected, letters)
    run.check(expected, letters)
    counts = {"patents": expected["patents"], "dead_letters": letters, "erasures": len(run.erased)}
    return {"kills": kills} | counts


def _withdrawn(number: int) -> Record:
    """A patent that gets no label, so that only an erasure removes its text."""
    return {"id": f"W{number}", "title": f"withdrawn{number}x pump"}


def _rounds(records: Sequence[Record]) -> Iterator[list[Record]]:
    renamed = (each | {"id": f"R{n}"} for n, each in enumerate(itertools.cycle(records)))
    patents = itertools.chain([_EXPIRING], renamed)
    for number in itertools.count():
        *earlier, last = itertools.islice(patents, _ROUND)
        correction = {"id": last["id"], "labels": earlier[-1]["labels"]}
        yield [*earlier, last, correction, _withdrawn(number)]


def _feed(
    topics: Topics, rounds: Iterable[list[Record]], period: float, done: threading.Event
) -> int:
    """Send rounds of patents, their labels and one broken record; return how many."""
    count = 0
    with topics.producer() as producer:
        for records in rounds:
            if done.wait(period):
                break
            for record in records:
                key = record["id"].encode()
                if record.keys() - {"id", "labels"}:
                    patent = orjson.dumps(record | {"labels": None})
                    producer.send(topics.names["patents"], patent, key)
                if "labels" in record:
                    label = {"id": record["id"], "labels": record["labels"]}
                    producer.send(topics.names["labels"], orjson.dumps(label), key)
            producer.send(topics.names["patents"], b"not JSON")
            producer.flush()
            count += 1
    return count


class _Run:
    def __init__(
        self, topics: Topics, folder: Path, chance: random.Random, settings: Sequence[str]
    ) -> None:
        self.topics = topics
        self.settings = [f"--set={each}" for each in ("snapshots.every_events=300", *settings)]
        self.erased: list[Record] = []
        self._state = folder / "state"
        self._chance = chance
        self._removing = False

    def begin_removing(self) -> None:
        self._ask("verify")
        self._removing = True

    def live_and_die(self, number: int) -> None:
        erasing = None
        with self._daemon() as daemon:
            match number % 4:
                case 0:
                    self._operate(daemon, "pause")
                case 1:
                    daemon.wait_ready()
                    self._wait_for_snapshot()
                case 2:
                    self._operate(daemon, "resume")
                    erasing = self._start_erasure(daemon) if self._removing else None
                case 3:
                    time.sleep(self._chance.uniform(0.5, 3.5))
            _require("exit status before the kill", daemon.process.poll(), None)
            # A service manager kills the whole group; the kernel, out of memory, only one.
            self._chance.choice((os.kill, os.killpg))(daemon.process.pid, signal.SIGKILL)
        if erasing:
            patent = self.erased[-1]
            if erasing.wait():
                self._ask("erase", patent["id"])
            self.topics.send("patents", [patent, patent | {"version": "not a number"}])

    def finish(self, expected: Record, letters: int) -> None:
        # Retention waits for the end of a pause.
        self._ask("resume")
        with self._daemon() as daemon:
            totals = {name: expected[name] for name in ("patents", "labels")}
            daemon.wait_for(_CATCH_UP_SECONDS, **totals, dead_letters=letters)
            self.topics.read("predictions", expected["patents"])
            self.topics.read("dead_letters", letters)
            self._ask("verify")
            _require("exit status", daemon.stop(), 0)

    def check(self, expected: Record, letters: int) -> None:
        topics = self.topics
        inputs = [record for role in ("patents", "labels") for record in topics.records(role)]
        with closing(sqlite3.connect(self._state / "journal.sqlite")) as sql:
            origins = sql.execute("SELECT origin FROM journal WHERE origin IS NOT NULL").fetchall()
            ranked = sql.execute("SELECT id, seq FROM journal WHERE kind = 'patent'").fetchall()
        sent = Counter((f"{each.topic}/{each.partition}/{each.offset}",) for each in inputs)
        _require("records in the journal", Counter(origins), sent)
        answered = Counter((each["id"], each["seq"]) for each in topics.read("predictions"))
        _require("predictions", answered, Counter(ranked))
        published = topics.read("dead_letters")
        _require("dead letters", len(published), letters)
        originals = [each["original_base64"] for each in published if each["id"]]
        _require("originals of erased patents", originals, [None] * 2 * len(self.erased))
        _require("counts", _counts(orjson.loads(self._ask("status", "--json"))), _counts(expected))
        stored = [path.read_bytes() for path in self._state.rglob("*") if path.is_file()]
        for patent in (_EXPIRING, *self.erased):
            word = str(patent["title"]).split()[0].encode()
            _require(f"files with the text of {patent['id']}", sum(word in b for b in stored), 0)
        self._ask("verify")

    def _daemon(self) -> Daemon:
        settings = *self.topics.settings, *self.settings, *[_RETENTION] * self._removing
        return Daemon("run", "--state", self._state, *settings, start_new_session=True)

    def _ask(self, *arguments: str) -> str:
        return patentd(*arguments, "--state", self._state)

    def _operate(self, daemon: Daemon, command: str) -> None:
        daemon.wait_ready()
        self._ask(command)
        time.sleep(self._chance.uniform(0, 1))

    def _wait_for_snapshot(self) -> None:
        deadline = time.monotonic() + 180
        while not any(self._state.glob("scratch/*/draft-*")):
            _require("a snapshot began in time", time.monotonic() < deadline, True)
            time.sleep(0.001)

    def _start_erasure(self, daemon: Daemon) -> subprocess.Popen[bytes]:
        """The kill comes before, during or after the daemon's part in it."""
        self.erased.append(patent := _withdrawn(len(self.erased)))
        daemon.until(lambda: daemon.get(f"/v1/patents/{patent['id']}")[0] == 200)
        command = [*PATENTD, "erase", patent["id"], "--state", str(self._state)]
        erasing = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        with suppress(subprocess.TimeoutExpired):
            erasing.wait(self._chance.uniform(0.5, 3))
        return erasing


def _counts(status: Record) -> Record:
    """Return what does not depend on how patents and labels were interleaved."""
    cases = {
        (task, learner): windows["all"]["cases"]
        for task, learners in status["measures"].items()
        for learner, windows in learners.items()
    }
    learned = {name: task["labels_learned"] for name, task in status["tasks"].items()}
    return {name: status[name] for name in ("patents", "labels")} | {
        "cases": cases,
        "learned": learned,
    }


def _require(what: str, found: Any, expected: Any) -> None:
    if found != expected:
        if isinstance(found, Counter):
            found, expected = found - expected, expected - found
        raise AssertionError(f"{what}: found {found}, expected {expected}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50, help="4 or more")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=float, default=300, help="patents per second")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", dest="settings")
    parser.add_argument("--corpus", nargs="+", metavar="FILE", help="labelled patents to send")
    options = parser.parse_args()
    if options.kills < 4:
        parser.error("--kills must be 4 or more, one for each kind of moment")
    corpus = []
    if options.corpus:
        settings = (f"--set={each}" for each in options.settings)
        lines = patentd("convert", *options.corpus, *settings).encode().splitlines()
        corpus = [orjson.loads(line) for line in lines]
    with Broker() as broker, tempfile.TemporaryDirectory() as folder:
        result = soak(
            broker.address,
            Path(folder),
            options.kills,
            options.seed,
            settings=options.settings,
            corpus=corpus,
            rate=options.rate,
        )
    print(f"Nothing lost or doubled: {result}")


if __name__ == "__main__":
    main()
