"""Drive patentd from outside, as its users do: processes, HTTP and Kafka topics."""

import re
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

PATENTD = sys.executable, "-m", "daemon"
TOPIC_ROLES = "patents", "labels", "predictions", "dead_letters", "featurized"
_LARGEST_MESSAGE = 24 * 2**20
_T = TypeVar("_T")


def wait_until(condition: Callable[[], _T | None], seconds: float = 180) -> _T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not come true in {seconds} s")
        time.sleep(0.1)
    return result


def patentd(*arguments: object) -> str:
    """Run a command that must succeed, and return what it printed."""
    command = [*PATENTD, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Daemon:
    """A long-running command, serving HTTP on a free port of 127.0.0.1."""

    def __init__(self, *arguments: object, program: Sequence[str] = PATENTD, **popen: Any) -> None:
        self._output = tempfile.NamedTemporaryFile("ab", prefix="patentd-log-")  # noqa: SIM115
        command = [*program, arguments[0], "--set", "http.port=0", *arguments[1:]]
        self.process = subprocess.Popen(
            list(map(str, command)), stdout=self._output, stderr=subprocess.STDOUT, **popen
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.kill()
        if failure:
            print(self.log, file=sys.stderr)

    @property
    def log(self) -> str:
        return Path(self._output.name).read_text()

    @property
    def url(self) -> str:
        return self.until(lambda: re.search(r"serving (http://\S+:\d+)/", self.log))[1]

    def until(self, condition: Callable[[], _T | None], seconds: float = 180) -> _T:
        """Wait for a condition, and fail at once if the process ends."""

        def checked() -> _T | None:
            if self.process.poll() is not None:
                raise RuntimeError(f"patentd exited with {self.process.returncode}:\n{self.log}")
            return condition()

        return wait_until(checked, seconds)

    def get(self, path: str) -> tuple[int, str]:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(self.url + path, timeout=60) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name: str, **labels: str) -> float | None:
        """Return the sum of the matching samples, or None if there is none."""
        lines = [line for line in self.get("/metrics")[1].splitlines() if line.startswith(name)]
        values = [
            sample.value
            for family in text_string_to_metric_families("\n".join(lines))
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        ]
        return sum(values) if values else None

    def wait_ready(self) -> Self:
        self.until(lambda: self.get("/readyz")[0] == 200)
        return self

    def wait_for(self, seconds: float = 180, **totals: int) -> None:
        """Wait for counters, as in `wait_for(patents=10, labels=10)`."""
        for name, total in totals.items():
            self.until(
                lambda name=name, total=total: (self.metric(f"patentd_{name}_total") or 0) >= total,  # type: ignore[misc]
                seconds,
            )

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(90)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Topics:
    """A group and a set of topics that no other run uses."""

    def __init__(self, address: str, partitions: int = 1) -> None:
        """`address` names a broker, or several between commas."""
        self.address = address
        self._servers = address.split(",")
        self.group = f"test-{uuid.uuid4().hex[:10]}"
        self.names = {role: f"{self.group}-{role}" for role in TOPIC_ROLES}
        self.create(TOPIC_ROLES, partitions)

    @property
    def settings(self) -> list[str]:
        values = {"bootstrap_servers": self.address, "group_id": self.group}
        values |= {f"topics.{role}": name for role, name in self.names.items()}
        return [f"--set=kafka.{key}={value}" for key, value in values.items()]

    def admin(self) -> Any:
        return closing(KafkaAdminClient(bootstrap_servers=self._servers))

    def create(
        self,
        roles: Iterable[str],
        partitions: int = 1,
        limit: int = _LARGEST_MESSAGE,
        configs: Mapping[str, str] | None = None,
    ) -> None:
        configs = {"max.message.bytes": str(limit), **(configs or {})}
        spec = {"num_partitions": partitions, "configs": configs}
        with self.admin() as admin:
            admin.create_topics({self.names[role]: spec for role in roles}, wait_for_metadata=True)

    def replace(self, role: str, **options: Any) -> None:
        """Give a role a new topic, made with these options of `create`."""
        self.names[role] += "-2"
        self.create([role], **options)

    def producer(self, **options: Any) -> Any:
        return closing(
            KafkaProducer(
                bootstrap_servers=self._servers, max_request_size=_LARGEST_MESSAGE, **options
            )
        )

    def send(
        self, role: str, records: Iterable[Mapping[str, Any] | bytes | None], **options: Any
    ) -> None:
        with self.producer(**options) as producer:
            futures = [
                producer.send(self.names[role], orjson.dumps(each), str(each.get("id")).encode())
                if isinstance(each, Mapping)
                else producer.send(self.names[role], each, b"raw")
                for each in records
            ]
            for future in futures:
                future.get(60)

    def consumer(self, role: str) -> Any:
        consumer = KafkaConsumer(
            bootstrap_servers=self._servers,
            isolation_level="read_committed",
            enable_auto_commit=False,
            fetch_max_wait_ms=50,
        )
        name = self.names[role]
        consumer.assign([TopicPartition(name, n) for n in consumer.partitions_for_topic(name)])
        consumer.seek_to_beginning()
        return closing(consumer)

    def records(self, role: str, at_least: int = 0) -> list[Any]:
        """Wait for so many records, and return all that a `read_committed` consumer can see."""
        found: list[Any] = []
        with self.consumer(role) as consumer:

            def read_to_the_end() -> bool:
                ends = consumer.end_offsets(list(consumer.assignment()))
                while any(consumer.position(each) < end for each, end in ends.items()):
                    found.extend(each for batch in consumer.poll(100).values() for each in batch)
                return len(found) >= at_least

            wait_until(read_to_the_end)
        return found

    def read(self, role: str, at_least: int = 0) -> list[Any]:
        return [orjson.loads(record.value) for record in self.records(role, at_least)]
