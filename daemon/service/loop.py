"""The one thread that writes: batches from a feed, operator requests, snapshots and retention."""

import logging
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from multiprocessing.connection import wait
from typing import Any, Protocol

from daemon.config import Settings
from daemon.engine.engine import Engine
from daemon.http.server import serving
from daemon.service import systemd
from daemon.service.control import ControlSocket
from daemon.service.handover import Handover
from daemon.service.inbox import Destination, Inbox
from daemon.service.vitals import RECOVERING, Vitals

log = logging.getLogger(__name__)

_RESERVE_BYTES = 64 * 2**20
_RETENTION_SECONDS = 6 * 3600
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 2, 60


class Feed(Protocol):
    def waitables(self) -> Sequence[Any]: ...
    def step(self) -> None: ...
    def finish(self) -> None: ...
    def halt(self) -> None: ...


class _Stopped(Exception):
    """A signal came during recovery."""


def serve(
    engine: Engine,
    settings: Settings,
    make_feed: Callable[[Vitals], Feed],
    stop: threading.Event,
    make_destination: Callable[[Vitals], Destination] | None = None,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Recover, then work until `stop` is set. Without a destination, HTTP writes come here.

    `on_ready` gets the page's address, once and on the loop's thread.
    """
    vitals = Vitals(engine)
    feed = make_feed(vitals)
    with ExitStack() as stack, suppress(_Stopped):
        stack.callback(engine.close)
        control = stack.enter_context(closing(ControlSocket(engine.store.folder)))
        inbox = stack.enter_context(closing(Inbox(vitals)))
        handover = stack.enter_context(closing(Handover(vitals, inbox.wake)))
        vitals.hand_over = handover.submit
        destination: Destination = inbox
        if make_destination:
            destination = stack.enter_context(closing(make_destination(vitals)))
        url = stack.enter_context(serving(settings, vitals, destination))
        stack.enter_context(
            systemd.watchdog(vitals.is_healthy, lambda: vitals.problem or "working")
        )
        stack.callback(feed.halt)
        _Loop(settings, vitals, feed, inbox, handover, control, stop).run(
            partial(on_ready, url) if on_ready else None
        )


class _Loop:
    def __init__(
        self,
        settings: Settings,
        vitals: Vitals,
        feed: Feed,
        inbox: Inbox,
        handover: Handover,
        control: ControlSocket,
        stop: threading.Event,
    ) -> None:
        self._settings = settings
        self._vitals = vitals
        self._engine = vitals.engine
        self._feed = feed
        self._inbox = inbox
        self._handover = handover
        self._control = control
        self._stop = stop
        self._retention_at = self._retry_at = 0.0
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._busy = False

    def run(self, on_ready: Callable[[], None] | None) -> None:
        engine = self._engine
        engine.start(self._settings, self._recovering)
        engine.warm_up()
        log.info("state %s is at seq %d", engine.store.folder, engine.classifier.seq)
        systemd.notify("READY=1")
        while not self._stop.is_set():
            self._vitals.beat()
            self._guarded(self._turn)
            if on_ready and not self._vitals.problem:
                on_ready()
                on_ready = None
            waitables = [self._control.socket, self._inbox.socket, *self._feed.waitables()]
            wait(waitables, timeout=0 if self._busy else 0.05)
            self._control.serve(engine, self._handover.submit)
        systemd.notify("STOPPING=1")
        self._vitals.problem = "stopping"
        if engine.sound:
            self._guarded(self._finish)
        log.info("stopped")

    def _turn(self) -> None:
        engine, self._busy = self._engine, False
        if time.monotonic() < self._retry_at:
            self._refuse_waiting()
            return
        if shutil.disk_usage(engine.store.folder).free < _RESERVE_BYTES:
            self._stop_consuming(f"under {_RESERVE_BYTES >> 20} MiB of the disk is free")
            return
        self._recover_if_need_be()
        if self._vitals.cannot_write:
            with engine.writing():
                engine.store.metadata.resumed_at = time.time()
            self._vitals.cannot_write = False
            log.info("the state can be written again")
        self._feed.step()
        self._inbox.step()
        handed = self._handover.step()
        with engine.lock:
            self._recover_if_need_be()
            self._busy = engine.keep_up() or handed
            engine.snapshotter.tick(self._settings.snapshots)
            if time.monotonic() >= self._retention_at:
                more = engine.apply_retention(self._settings.retention)
                self._retention_at = time.monotonic() + (1 if more else _RETENTION_SECONDS)

    def _recover_if_need_be(self) -> None:
        """After a failed write nothing can be read until the model is back, so be unready."""
        with self._engine.lock:
            if not self._engine.sound:
                problem, self._vitals.problem = self._vitals.problem, RECOVERING
                self._engine.recover(self._recovering)
                self._vitals.problem = problem

    def _finish(self) -> None:
        self._inbox.step()
        self._feed.finish()
        self._feed.halt()
        with self._engine.lock:
            self._engine.snapshotter.save()

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except (OSError, sqlite3.OperationalError) as error:
            self._stop_consuming(str(error))
            # Each try reloads the model, so tries grow rarer while the fault lasts.
            lasting = time.monotonic() - self._retry_at < _LAST_RETRY_SECONDS
            longer = min(2 * self._retry_seconds, _LAST_RETRY_SECONDS)
            self._retry_seconds = longer if lasting else _FIRST_RETRY_SECONDS
            self._retry_at = time.monotonic() + self._retry_seconds

    def _stop_consuming(self, cause: str) -> None:
        self._feed.halt()
        self._vitals.problem = f"cannot write the state (is the disk full?): {cause}"
        self._refuse_waiting()
        if not self._vitals.cannot_write:
            log.error("%s; consuming stops until it can, and nothing is lost", self._vitals.problem)
        self._vitals.cannot_write = True

    def _refuse_waiting(self) -> None:
        self._inbox.refuse_waiting()
        self._handover.refuse_waiting()

    def _recovering(self, _seq: int, _head: int) -> None:
        if self._stop.is_set():
            raise _Stopped
