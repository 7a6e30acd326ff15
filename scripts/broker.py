"""Real Apache Kafka brokers on 127.0.0.1, from Apache's jars on Maven Central."""

import argparse
import fcntl
import hashlib
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

_POM = Path(__file__).with_name("kafka-pom.xml")
_TOOLS = _POM.parent.parent / ".tools"
_START_SECONDS = 240
_MESSAGE_BYTES = 20 * 2**20
_LOGGING = """
rootLogger.level = WARN
rootLogger.appenderRef.out.ref = out
appender.out.type = Console
appender.out.name = out
logger.raft.name = kafka.server.KafkaRaftServer
logger.raft.level = INFO
"""


def missing_tool() -> str | None:
    needed = ["java"] if _jar_folder().exists() else ["java", "mvn"]
    absent = [name for name in needed if not shutil.which(name)]
    return f"Kafka needs Java 17 and Maven; not found: {', '.join(absent)}" if absent else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def jars() -> Path:
    folder = _jar_folder()
    _TOOLS.mkdir(exist_ok=True)
    with (_TOOLS / "kafka.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            draft = folder.with_suffix(".draft")
            goal = "dependency:copy-dependencies", "-DincludeScope=runtime"
            command = ["mvn", "-q", "-B", "-f", str(_POM), *goal, f"-DoutputDirectory={draft}"]
            subprocess.run(command, check=True)
            draft.rename(folder)
    return folder


class Broker:
    """Starts empty. `listeners` maps further security protocols to their ports.

    It stands alone, or is number `node` of a cluster whose controllers have the ports in `quorum`.
    """

    def __init__(
        self,
        port: int | None = None,
        listeners: Mapping[str, int] | None = None,
        properties: Mapping[str, object] | None = None,
        format_options: Sequence[str] = (),
        plugins: Sequence[Path] = (),
        node: int = 1,
        quorum: Sequence[int] = (),
    ) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._port = port or free_port()
        self.address = f"127.0.0.1:{self._port}"
        self._classpath = ":".join([f"{jars()}/*", *map(str, plugins)])
        self._folder = Path(tempfile.mkdtemp(prefix="patentd-kafka-"))
        self._log = self._folder / "broker.log"
        self._config = self._folder / "server.properties"
        self._format_options = format_options
        ports = {"PLAINTEXT": self._port, **(listeners or {})}
        settings = _properties(ports, self._folder / "data", node, quorum or [free_port()])
        settings |= properties or {}
        self._config.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        (self._folder / "log4j2.properties").write_text(_LOGGING)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        if not (self._folder / "data").exists():
            arguments = "format", "-t", "patentd-development-AA", "-c", str(self._config)
            command = self._java("kafka.tools.StorageTool", *arguments, *self._format_options)
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with self._log.open("w") as log:
            command = self._java("kafka.Kafka", str(self._config))
            self.process = subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        deadline = time.monotonic() + _START_SECONDS
        while "Kafka Server started" not in (output := self._log.read_text()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Kafka did not start on {self.address}:\n{output[:2000]}")
            time.sleep(0.1)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def _java(self, *arguments: str) -> list[str]:
        logging = f"-Dlog4j2.configurationFile={self._folder / 'log4j2.properties'}"
        # The optimising compiler would take a core from the daemon for minutes.
        light = "-Xmx512M", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"
        return ["java", *light, logging, "-cp", self._classpath, *arguments]


@contextmanager
def cluster(size: int = 3) -> Iterator[list[Broker]]:
    """Brokers that each hold a copy of every partition, and soon notice when one of them dies."""
    quorum = [free_port() for _ in range(size)]
    properties = {
        "default.replication.factor": size,
        "offsets.topic.replication.factor": size,
        "transaction.state.log.replication.factor": size,
        "min.insync.replicas": size - 1,
        "transaction.state.log.min.isr": size - 1,
        "broker.heartbeat.interval.ms": 500,
        "broker.session.timeout.ms": 4000,
    }
    brokers = [Broker(properties=properties, node=n + 1, quorum=quorum) for n in range(size)]
    with ExitStack() as stack:
        for broker in brokers:
            stack.push(broker)
        # None is up until most of them are.
        with ThreadPoolExecutor(size) as pool:
            list(pool.map(Broker.start, brokers))
        yield brokers


def _jar_folder() -> Path:
    return _TOOLS / f"kafka-{hashlib.sha256(_POM.read_bytes()).hexdigest()[:8]}"


def _properties(
    ports: Mapping[str, int], data: Path, node: int, quorum: Sequence[int]
) -> dict[str, object]:
    controller = f"127.0.0.1:{quorum[node - 1]}"
    voters = ",".join(f"{number}@127.0.0.1:{port}" for number, port in enumerate(quorum, 1))
    listeners = ",".join(f"{protocol}://127.0.0.1:{port}" for protocol, port in ports.items())
    return {
        "process.roles": "broker,controller",
        "node.id": node,
        "log.dirs": data,
        "listeners": f"{listeners},CONTROLLER://{controller}",
        "listener.security.protocol.map": "".join(f"{p}:{p}," for p in ports)
        + "CONTROLLER:PLAINTEXT",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": voters,
        "log.cleaner.dedupe.buffer.size": 8 * 2**20,
        "message.max.bytes": _MESSAGE_BYTES,
        "group.initial.rebalance.delay.ms": 0,
        "offsets.topic.num.partitions": 2,
        "offsets.topic.replication.factor": 1,
        "transaction.state.log.num.partitions": 2,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
        "share.coordinator.state.topic.replication.factor": 1,
        "share.coordinator.state.topic.min.isr": 1,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9092)
    port = parser.parse_args().port
    if problem := missing_tool():
        sys.exit(problem)
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        sys.exit(f"cannot listen on 127.0.0.1:{port}: {error.strerror}")
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    with Broker(port) as broker:
        print(f"Kafka is up on {broker.address}, empty. Ctrl-C stops it.", flush=True)
        sys.exit(broker.process and broker.process.wait())


if __name__ == "__main__":
    main()
