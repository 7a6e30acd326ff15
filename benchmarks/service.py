"""The daemon on a real broker: draining a backlog, restarting, and answering a steady stream."""

import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from benchmarks import common
from benchmarks.common import LABEL_DELAY, run_module
from scripts.broker import Broker
from scripts.harness import Daemon, Topics, patentd

_PATENTS_PER_SECOND, _STEADY_SECONDS, _SECONDS_BETWEEN_SNAPSHOTS = 100, 45, 10


def _drain(daemon: Daemon, count: int) -> float:
    def drained() -> bool:
        time.sleep(0.4)
        done = daemon.metric("patentd_labels_total") == count
        return done and not daemon.metric("patentd_outbox_messages")

    started = time.monotonic()
    daemon.until(drained, 3600)
    return time.monotonic() - started


def _send_steadily(topics: Topics, records: Sequence[dict[str, Any]]) -> dict[str, float]:
    sent = {}
    with topics.producer(linger_ms=0) as producer:
        for role in ("patents", "labels"):
            producer.partitions_for(topics.names[role])
        started = time.monotonic()
        for number, record in enumerate(records):
            time.sleep(max(0.0, started + number / _PATENTS_PER_SECOND - time.monotonic()))
            name = f"steady-{number}"
            sent[name] = time.monotonic()
            patent = record | {"id": name, "labels": None}
            producer.send(topics.names["patents"], orjson.dumps(patent), name.encode())
            label = {"id": name, "labels": record["labels"]}
            producer.send(topics.names["labels"], orjson.dumps(label), name.encode())
    return sent


def _latencies(topics: Topics, records: Sequence[dict[str, Any]]) -> list[float]:
    """From each send to its prediction in a `read_committed` consumer."""
    seen: dict[str, float] = {}
    with topics.consumer("predictions") as consumer, ThreadPoolExecutor(1) as pool:
        for partition, end in consumer.end_offsets(list(consumer.assignment())).items():
            consumer.seek(partition, end)
        sending = pool.submit(_send_steadily, topics, records)
        while len(seen) < len(records):
            for batch in consumer.poll(100).values():
                seen |= {record.key.decode(): time.monotonic() for record in batch}
    return [seen[name] - at for name, at in sending.result().items()]


def main() -> None:
    corpus = common.corpus_of(common.corpus_argument(__doc__).parse_args())
    count = sum(1 for _ in common.records(corpus))
    common.warm_kernels()
    replay = run_module("daemon", "replay", corpus, "--label-delay", LABEL_DELAY).wall_seconds
    with Broker() as broker, tempfile.TemporaryDirectory() as folder:
        topics = Topics(broker.address)
        patentd("publish", corpus, "--label-delay", LABEL_DELAY, *topics.settings)
        command = "run", "--state", Path(folder) / "state", *topics.settings
        with Daemon(*command) as daemon:
            drain = _drain(daemon, count)
            daemon.stop()
        print(f"replay {count / replay:,.0f}/s, run {count / drain:,.0f}/s: {replay / drain:.2f}x")
        size = (Path(folder) / "state" / "journal.sqlite").stat().st_size
        print(f"journal {size / count:,.0f} bytes for each labelled patent")
        started = time.monotonic()
        with Daemon(
            *command, f"--set=snapshots.every_seconds={_SECONDS_BETWEEN_SNAPSHOTS}"
        ) as daemon:
            daemon.wait_ready()
            print(f"restart to ready {time.monotonic() - started:.1f} s")
            steady = list(islice(common.records(corpus), _PATENTS_PER_SECOND * _STEADY_SECONDS))
            median, p99 = 1000 * np.percentile(_latencies(topics, steady), [50, 99])
    print(
        f"publish to prediction at {_PATENTS_PER_SECOND}/s: p50 {median:.0f} ms, p99 {p99:.0f} ms"
    )


if __name__ == "__main__":
    main()
