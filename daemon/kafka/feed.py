"""The daemon's side of the link: feed the engine from it, and hand it the outbox."""

import logging
import time
import uuid
from collections import deque
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

import orjson

from daemon.arrivals import Arrival, Origin, from_bytes
from daemon.config import Settings
from daemon.kafka import clients, link
from daemon.kafka.merge import Fetched
from daemon.kafka.positions import MustStop, Positions, stored_offset
from daemon.kafka.sink import Mark
from daemon.kafka.source import BATCH_RECORDS
from daemon.processes import SPAWN
from daemon.service.vitals import Vitals

log = logging.getLogger(__name__)

_UNREADY_AFTER_SECONDS = 5
# Under the broker's transaction timeout of 60 s, after which it would fence this producer.
_RECONNECT_AFTER_SECONDS = 40
_RETRY_SECONDS = 2
_OUTBOX_WAIT_SECONDS = 2
_PARTING_SECONDS = 5
_COALESCED_BYTES = 4 * 2**20


class KafkaFeed:
    def __init__(self, settings: Settings, vitals: Vitals) -> None:
        clients.options(settings.kafka)
        self._settings = settings
        self._vitals = vitals
        self._engine = vitals.engine
        self._store = vitals.engine.store
        self._run = uuid.uuid4().hex[:16]
        self._process: BaseProcess | None = None
        self._connected = self._was_connected = False
        self._retry_at = self._heard_at = self._moved_at = self._tidied_at = self._logged_at = 0.0
        self._sent_at: float | None = None
        self._published = 0
        self._unpublished_times: deque[tuple[int, list[int]]] = deque()
        self._last_cause = ""

    def waitables(self) -> list[Connection]:
        if not self._process:
            return []
        return [self._control, self._records] if self._accepts_records() else [self._control]

    def step(self) -> None:
        """One turn: hear the link, commit a batch to the journal, then publish."""
        if not self._process and time.monotonic() >= self._retry_at:
            self._spawn()
        self._hear()
        if self._accepts_records():
            self._consume()
        self._supervise()
        self._publish()

    def finish(self) -> None:
        """Publish what is journalled, if the broker takes it soon; else it waits for a restart."""
        deadline = time.monotonic() + _PARTING_SECONDS
        self._publish(eager=True)
        while self._connected and self._sent_at and time.monotonic() < deadline:
            self._control.poll(0.1)
            self._hear()
            self._publish(eager=True)
        self._tidy()

    def halt(self) -> None:
        """Drop the link. What it had read ahead is read again from the journal's positions."""
        if self._process:
            self._process.kill()
            self._process.join()
            self._control.close()
            self._records.close()
        self._process, self._connected, self._sent_at = None, False, None

    def _spawn(self) -> None:
        metadata = self._store.metadata
        mark = Mark(metadata.state_id, metadata.lineage, self._run, self._store.journal.head())
        self._stored = metadata.positions
        start = link.Start(
            self._settings,
            mark,
            self._stored,
            metadata.inherited,
            metadata.may_take_over,
            self._was_connected,
        )
        self._records, records = SPAWN.Pipe(duplex=False)
        self._control, control = SPAWN.Pipe()
        self._process = SPAWN.Process(target=link.main, args=(start, records, control))
        self._process.start()
        records.close()
        control.close()
        self._heard_at = self._moved_at = time.monotonic()
        self._vitals.problem = self._last_cause or "connecting to Kafka"

    def _accepts_records(self) -> bool:
        waited = time.monotonic() - self._sent_at if self._sent_at else 0
        return self._connected and waited < _OUTBOX_WAIT_SECONDS

    def _receive(self, connection: Connection) -> Any:
        try:
            return connection.recv() if self._process and connection.poll() else None
        except (EOFError, OSError):
            # A link that ends says why on the control pipe, so that pipe decides.
            if connection is self._control:
                self._lose("the Kafka client's process ended")
            return None

    def _hear(self) -> None:
        while self._process and (notice := self._receive(self._control)):
            self._heard_at = time.monotonic()
            match notice:
                case link.Connected(published, positions):
                    self._on_connected(published, positions)
                case link.Published(seq):
                    self._on_published(seq)
                case link.Heartbeat(ends):
                    self._on_heartbeat(ends)
                case link.Failed(cause, True):
                    raise MustStop(cause)
                case link.Failed(cause):
                    self._lose(cause)

    def _on_connected(self, published: int, positions: Positions) -> None:
        with self._engine.writing():
            self._store_positions(positions)
            self._store.metadata.may_take_over = False
        self._published, self._positions, self._committed = published, positions, positions
        self._connected = self._was_connected = True
        self._last_cause = ""
        log.info("connected to Kafka at %s", ",".join(self._settings.kafka.bootstrap_servers))

    def _store_positions(self, positions: Positions) -> None:
        self._store.metadata.positions = self._stored | positions

    def _on_published(self, seq: int) -> None:
        self._published, self._sent_at = seq, None
        while self._unpublished_times and self._unpublished_times[0][0] <= seq:
            now, (_, stamps) = time.time(), self._unpublished_times.popleft()
            self._vitals.on_published([max(0.0, now - stamp / 1000) for stamp in stamps])

    def _on_heartbeat(self, ends: dict[Any, int]) -> None:
        lag = dict.fromkeys(self._positions, 0)
        for partition, end in ends.items():
            lag[partition.topic] += max(0, end - (stored_offset(self._positions, partition) or 0))
        self._vitals.lag = lag
        if not any(lag.values()):
            self._moved_at = time.monotonic()

    def _consume(self) -> None:
        records: list[Fetched] = []
        positions, size = None, 0
        while len(records) < BATCH_RECORDS // 2 and size < _COALESCED_BYTES:
            if (received := self._receive(self._records)) is None:
                break
            batch, positions = received
            records += batch
            size += sum(record.size for record in batch)
        if positions is None:
            return
        started = time.monotonic()
        arrivals, store = list(map(_arrival, records)), partial(self._store_positions, positions)
        predictions = self._engine.ingest(arrivals, store).predictions
        self._positions, self._moved_at = positions, time.monotonic()
        self._vitals.on_batch(len(records), self._moved_at - started)
        if predictions:
            stamps = [record.timestamp for record in records if not record.is_label]
            self._unpublished_times.append((orjson.loads(predictions[-1])["seq"], stamps))

    def _publish(self, *, eager: bool = False) -> None:
        if not self._connected or self._sent_at:
            return
        outbox = self._store.outbox
        messages = outbox.after(self._published)
        # Offsets alone only serve lag monitors, so they wait for a quiet moment.
        quiet = eager or time.monotonic() - self._moved_at > 0.2
        if not messages and not (quiet and self._committed != self._positions):
            return
        seq = messages[-1].seq if messages else self._published
        if not outbox.count_after(seq):
            self._committed = self._positions
        try:
            self._control.send((messages, self._committed, seq))
        except OSError:
            return
        self._sent_at = time.monotonic()

    def _supervise(self) -> None:
        now = time.monotonic()
        if now - self._tidied_at > 1:
            self._tidy()
        # Notices may have waited behind a long batch.
        self._hear()
        if not self._process:
            return
        silence = now - min(self._heard_at, self._sent_at or now)
        stalled = now - self._moved_at > 3 * _RECONNECT_AFTER_SECONDS
        if silence > _RECONNECT_AFTER_SECONDS or stalled:
            self._lose("Kafka stopped answering")
        elif self._connected:
            unready = silence > _UNREADY_AFTER_SECONDS
            self._vitals.problem = "Kafka is not answering" if unready else None

    def _tidy(self) -> None:
        self._tidied_at = time.monotonic()
        with self._engine.lock:
            self._store.outbox.drop_through(self._published)
            self._vitals.unpublished = self._store.outbox.count_after(self._published)

    def _lose(self, cause: str) -> None:
        self.halt()
        if not self._last_cause or time.monotonic() - self._logged_at > 60:
            log.warning("%s; trying again until it works", cause)
            self._logged_at = time.monotonic()
        self._vitals.problem = self._last_cause = cause
        self._retry_at = time.monotonic() + _RETRY_SECONDS


def _arrival(record: Fetched) -> Arrival:
    origin = Origin(record.topic, record.partition, record.offset)
    role: Any = "label" if record.is_label else "patent"
    return from_bytes(record.value, role, origin, record.key, record.features)
