"""The registry: the engine's state, and what this process has seen since it started."""

import shutil
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from daemon.engine.engine import Scored
from daemon.metrics.drift import Drift
from daemon.metrics.state import counter, gauge, of_engine, single
from daemon.service.vitals import Vitals

_LATENCY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)
_DAY = 86_400
_DELAY_BUCKETS = (1, 10, 60, 600, 3600, *(days * _DAY for days in (1, 7, 30, 90, 180, 365, 730)))
_ENGINE_WAIT_SECONDS = 2


class Exporter(Collector):
    def __init__(self, vitals: Vitals) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._vitals = vitals
        self._version = version("patentd")
        self._drift = Drift()
        self._last_read: list[Metric] = []
        registry = self._registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)
        self._records = Counter("patentd_records", "Input records journalled.", registry=registry)
        self._batch, self._latency, self._label_delay = (
            Histogram(f"patentd_{name}_seconds", meaning, buckets=buckets, registry=registry)
            for name, meaning, buckets in (
                ("batch_duration", "Time to rank, learn and commit a batch.", _LATENCY_BUCKETS),
                ("prediction_latency", "From a patent's stamp to its answer.", _LATENCY_BUCKETS),
                ("label_delay", "From a patent's arrival to its first label.", _DELAY_BUCKETS),
            )
        )

    def note_batch(self, records: int, seconds: float) -> None:
        self._records.inc(records)
        self._batch.observe(seconds)

    def note_published(self, latencies: Sequence[float]) -> None:
        for seconds in latencies:
            self._latency.observe(seconds)

    def note_scored(self, scored: Scored) -> None:
        self._label_delay.observe(scored.delay_seconds)
        self._drift.note(scored)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        vitals = self._vitals
        # During a long batch or a recovery, the last reading is better than a failed scrape.
        starting = vitals.problem is not None and not self._last_read
        with vitals.engine.reading(0.2 if starting else _ENGINE_WAIT_SECONDS) as readable:
            if readable:
                self._last_read = [*of_engine(vitals.engine), *self._drift_metrics()]
        yield from (family for family in self._last_read if family.samples)
        yield gauge("build_info", "The running version.", ("version",), [((self._version,), 1)])
        yield single("ready", "Whether /readyz passes.", vitals.problem is None)
        yield single("healthy", "Whether /healthz passes.", vitals.is_healthy())
        yield single("state_writable", "Whether the state can be written.", not vitals.cannot_write)
        free = shutil.disk_usage(vitals.engine.store.folder).free
        yield single("state_free_bytes", "Free space on the state's disk.", free)
        yield single("outbox_messages", "Messages not yet in Kafka.", vitals.unpublished)
        for name, meaning, by_topic in (
            ("consumer_lag_records", "Records not yet journalled.", vitals.lag),
            ("input_blocked_records", "Held by an open transaction.", vitals.blocked_records),
            ("input_blocked_seconds", "How long one has held them.", vitals.blocked_seconds),
        ):
            yield gauge(name, meaning, ("topic",), (((t,), n) for t, n in by_topic.items()))

    def _drift_metrics(self) -> Iterator[Metric]:
        tasks, drift = self._vitals.engine.classifier.tasks, self._drift
        keys = [(task, direction) for task in tasks for direction in ("down", "up")]
        changes = ((key, drift.changes[key]) for key in keys)
        yield counter("drifts", "Changes that ADWIN detected.", ("task", "direction"), changes)
        levels = (((task,), detector.estimation) for task, detector in drift.detectors.items())
        yield gauge("drift_level", "Mean average precision in ADWIN's window.", ("task",), levels)
