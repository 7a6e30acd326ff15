"""A child process that learns for one repair, so that the daemon goes on answering."""

import os
import sqlite3
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from daemon.engine.durability.rebuild import Interrupted, retrain
from daemon.runtime.errors import PatentdError
from daemon.runtime.processes import SPAWN, follow_parent
from daemon.store.epoch import Epoch, Repair
from daemon.store.folder import Store

SLOW_CORE_SHARE = 1 / 6
"""Leaves room, within a fifth of a core, for loading, saving and the newest events."""


class Outcome(NamedTuple):
    """It has neither if the process stopped as it was asked to."""

    snapshot: Path | None = None
    failure: str | None = None


class RepairProcess:
    def __init__(self, store: Store, repair: Repair, epoch: Epoch, *, slow: bool) -> None:
        self.repair, self.epoch, self.slow = repair, epoch, slow
        self.started_at = time.monotonic()
        self.erased_at = store.metadata.erased_at
        self._asked_to_stop = False
        self._connection, theirs = SPAWN.Pipe()
        arguments = store.folder, epoch, repair.horizon if slow else 0, theirs
        self._process = SPAWN.Process(target=_work, args=arguments, name="repair")
        with theirs:
            self._process.start()

    def ask_to_stop(self) -> None:
        if not self._asked_to_stop:
            self._asked_to_stop = True
            with suppress(OSError):
                self._connection.send(None)

    def outcome(self) -> Outcome | None:
        """Return None while it works. After that its memory is free again."""
        if not self._connection.poll():
            return None
        try:
            outcome: Outcome = self._connection.recv()
        except (EOFError, OSError):
            self._process.join()
            outcome = Outcome(failure=f"its process ended with status {self._process.exitcode}")
        self.kill()
        return outcome

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()


class _Pace:
    """Sleeps so as to use a share of a core, up to a position. Stops when the daemon asks."""

    def __init__(self, connection: Connection, slow_until: int) -> None:
        self._connection = connection
        self._slow_until = slow_until
        self._used: float | None = None

    def __call__(self, seq: int, _head: int) -> None:
        used, rest = time.process_time(), 0.0
        if self._used is not None and seq < self._slow_until:
            rest = (used - self._used) * (1 / SLOW_CORE_SHARE - 1)
        self._used = used
        if self._connection.poll(rest):
            raise Interrupted


def _work(folder: Path, epoch: Epoch, slow_until: int, connection: Connection) -> None:
    follow_parent()
    if slow_until:
        os.nice(10)
    try:
        with Store(folder, writable=False) as store:
            pace = _Pace(connection, slow_until)
            outcome = Outcome(retrain(store, epoch, pace, into=store.snapshots))
    except Interrupted:
        outcome = Outcome()
    except (PatentdError, OSError, sqlite3.Error) as error:
        outcome = Outcome(failure=" ".join(str(error).split()).rstrip("."))
    # Another exception's message may quote a patent.
    except Exception as error:
        outcome = Outcome(failure=type(error).__name__)
    connection.send(outcome)
