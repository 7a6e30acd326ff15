"""The daemon's side of the link: feed the engine from it, and hand it the outbox."""

import logging
import time
import uuid
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

import orjson

from daemon.arrivals import Arrival, Origin, Role, from_bytes
from daemon.config import Settings
from daemon.kafka import clients, lookup, notices
from daemon.kafka.blockage import Ends
from daemon.kafka.child import Child, LinkLost
from daemon.kafka.marks import Mark
from daemon.kafka.merge import UNDATED, Fetched
from daemon.kafka.parts import parts
from daemon.kafka.positions import MustStop, stored_offset
from daemon.kafka.source import BATCH_RECORDS
from daemon.records.messages import Parsed
from daemon.runtime.errors import Rejected
from daemon.schemes import Scheme
from daemon.service.pace import Pace
from daemon.service.vitals import Vitals
from daemon.store.metadata import Positions

log = logging.getLogger(__name__)

_UNREADY_AFTER_SECONDS = 5
_CONNECT_SECONDS = 40
_STALLED_AFTER_SECONDS = 120
_RETRY_SECONDS = 2
_OUTBOX_WAIT_SECONDS = 2
_PARTING_SECONDS = 5
_COALESCED_BYTES = 4 * 2**20


class KafkaFeed:
    def __init__(self, settings: Settings, vitals: Vitals) -> None:
        clients.options(settings.kafka)
        self._settings = settings
        self._schemes = settings.all_schemes
        self._vitals = vitals
        self._pace = Pace(vitals)
        self._engine = vitals.engine
        self._store = vitals.engine.store
        self._run = uuid.uuid4().hex[:16]
        self._child: Child | None = None
        # Under the transaction timeout, past which the link's transaction is lost anyway.
        patience = settings.kafka.transaction_timeout_seconds * 2 / 3
        self._patience = max(patience, _UNREADY_AFTER_SECONDS)
        self._refused: dict[str, int] = {}
        self._erased_at_sending: int | None = None
        """The last erasure when the link was handed dead letters; None if it was handed none."""
        self._connected = self._was_connected = False
        self._retry_at = self._heard_at = self._moved_at = self._tidied_at = self._logged_at = 0.0
        self._sent_at: float | None = None
        self._published = 0
        self._unpublished_times: deque[tuple[int, list[int]]] = deque()
        self._last_cause = ""

    def waitables(self) -> list[Connection]:
        if not (child := self._child):
            return []
        return [child.control, child.records] if self._accepts_records() else [child.control]

    def step(self) -> None:
        """One turn: hear the link, commit a batch to the journal, then publish."""
        if not self._child and time.monotonic() >= self._retry_at:
            self._spawn()
        try:
            if child := self._child:
                self._hear(child)
                if self._accepts_records():
                    self._consume(child)
                self._supervise(child)
                self._publish(child)
        except LinkLost as lost:
            self._lose(str(lost))
        if time.monotonic() - self._tidied_at > 1:
            self._tidy()

    def finish(self) -> None:
        """Publish what is journalled, if the broker takes it soon; else it waits for a restart."""
        deadline = time.monotonic() + _PARTING_SECONDS
        with suppress(LinkLost):
            while (child := self._child) and time.monotonic() < deadline:
                self._hear(child)
                self._publish(child, eager=True)
                if not self._sent_at:
                    break
                child.control.poll(0.1)
        self._tidy()

    def halt(self) -> None:
        """Drop the link. What it had read ahead is read again from the journal's positions."""
        if self._child:
            self._child.kill()
        self._child, self._connected, self._sent_at = None, False, None
        self._vitals.blocked_records, self._vitals.blocked_seconds = {}, {}

    def _spawn(self) -> None:
        metadata = self._store.metadata
        mark = Mark(metadata.state_id, metadata.lineage, self._run, self._store.journal.head())
        self._stored = metadata.positions
        start = notices.Start(
            self._settings,
            mark,
            self._stored,
            metadata.inherited,
            metadata.may_take_over,
            self._was_connected,
            self._refused,
        )
        self._child = Child(start)
        self._heard_at = self._moved_at = time.monotonic()
        self._vitals.problem = self._last_cause or "connecting to Kafka"

    def _accepts_records(self) -> bool:
        waited = time.monotonic() - self._sent_at if self._sent_at else 0
        return self._connected and waited < _OUTBOX_WAIT_SECONDS

    def _hear(self, child: Child) -> None:
        while (notice := child.receive(child.control)) is not None:
            self._heard_at = time.monotonic()
            match notice:
                case notices.NoMark():
                    child.send(lookup.in_doubt(self._store, self._settings.kafka))
                case notices.Connected(published, positions):
                    self._on_connected(published, positions)
                case notices.Published(seq):
                    self._on_published(seq)
                case Ends():
                    self._on_ends(notice)
                case notices.Failed(cause, True):
                    raise MustStop(cause)
                case notices.Failed(cause, False, refused):
                    self._refused |= refused
                    raise LinkLost(cause)

    def _on_connected(self, published: int, positions: Positions) -> None:
        with self._engine.writing():
            self._store_positions(positions)
            self._store.metadata.may_take_over = False
        self._published, self._positions, self._committed = published, positions, positions
        self._connected = self._was_connected = True
        self._last_cause, self._moved_at = "", time.monotonic()
        log.info("connected to Kafka at %s", ",".join(self._settings.kafka.bootstrap_servers))

    def _store_positions(self, positions: Positions) -> None:
        self._store.metadata.positions = self._stored | positions

    def _on_published(self, seq: int) -> None:
        self._published, self._sent_at = seq, None
        while self._unpublished_times and self._unpublished_times[0][0] <= seq:
            now, (_, stamps) = time.time(), self._unpublished_times.popleft()
            self._vitals.on_published([max(0.0, now - stamp / 1000) for stamp in stamps])

    def _on_ends(self, ends: Ends) -> None:
        lag = dict.fromkeys(self._positions, 0)
        for partition, end in ends.readable.items():
            if (offset := stored_offset(self._positions, partition)) is not None:
                lag[partition.topic] += max(0, end - offset)
        self._vitals.blocked_records = ends.blocked_records
        self._vitals.blocked_seconds = ends.blocked_seconds
        self._vitals.lag = lag
        if not any(lag.values()):
            self._moved_at = time.monotonic()

    def _consume(self, child: Child) -> None:
        records: list[Fetched] = []
        positions, size = None, 0
        while len(records) < BATCH_RECORDS // 2 and size < _COALESCED_BYTES:
            if (received := child.receive(child.records)) is None:
                break
            batch, positions = received
            records += batch
            size += sum(record.size for record in batch)
        if positions is None:
            return
        if not self._vitals.has_readers():
            self._commit(records, positions)
            return
        for part in parts(records, self._positions, positions, self._pace):
            self._commit(*part)

    def _commit(self, records: Sequence[Fetched], positions: Positions) -> None:
        started = time.monotonic()
        arrivals = [_arrival(record, self._schemes) for record in records]
        store = partial(self._store_positions, positions)
        predictions = self._engine.ingest(arrivals, store).predictions
        self._positions, self._moved_at = positions, time.monotonic()
        self._vitals.on_batch(len(records), self._moved_at - started)
        self._pace.note(len(records), self._moved_at - started)
        if predictions:
            stamps = [r.timestamp for r in records if not r.is_label and r.timestamp != UNDATED]
            self._unpublished_times.append((orjson.loads(predictions[-1])["seq"], stamps))

    def _publish(self, child: Child, *, eager: bool = False) -> None:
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
        child.send(notices.Publish(messages, self._committed, seq))
        self._sent_at = time.monotonic()
        has_text = any(message.topic == "dead_letters" for message in messages)
        self._erased_at_sending = self._store.metadata.erased_at if has_text else None

    def _supervise(self, child: Child) -> None:
        # Notices may have waited behind a long batch.
        self._hear(child)
        if self._sent_at and self._erased_at_sending not in (None, self._store.metadata.erased_at):
            raise LinkLost("dead letters on their way to Kafka may hold text that is now erased")
        now = time.monotonic()
        silence = now - min(self._heard_at, self._sent_at or now)
        stalled = self._connected and now - self._moved_at > _STALLED_AFTER_SECONDS
        if stalled or silence > (self._patience if self._connected else _CONNECT_SECONDS):
            raise LinkLost("Kafka stopped answering")
        if self._connected:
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


def _arrival(record: Fetched, schemes: Mapping[str, Scheme]) -> Arrival:
    origin = Origin(record.topic, record.partition, record.offset)
    role: Role = "label" if record.is_label else "patent"
    if refusal := record.refusal:
        rejection = Rejected(refusal.reason, refusal.detail)
        return Arrival(Parsed(rejections=(rejection,)), origin, role, None, refusal.id)
    arrival = from_bytes(record.value, role, origin, record.key, record.features, schemes)
    arrival.vector = record.vector
    if record.over_http:
        # A sender's clock that is far ahead leaves the record undated.
        arrival.received_at = (
            time.time() if record.timestamp == UNDATED else record.timestamp / 1000
        )
    return arrival
