"""Write snapshots, in a forked child where the engine must not wait."""

import gc
import logging
import os
import signal
import time
import warnings
from pathlib import Path

from daemon.config.model import Snapshots as Schedule
from daemon.engine.classifier import Classifier
from daemon.engine.durability.checkpoints import surplus
from daemon.store.folder import Store
from daemon.store.snapshots import Draft, Snapshot

log = logging.getLogger(__name__)


def write_snapshot(classifier: Classifier, store: Store, destination: Path) -> None:
    draft = _draft(classifier, store, destination)
    try:
        draft.finish(classifier.unsaved_parts())
    finally:
        draft.discard()


class Snapshotter:
    def __init__(self, store: Store, classifier: Classifier, saved_seq: int) -> None:
        self._store = store
        self._classifier = classifier
        self._saved_seq = self._started_seq = saved_seq
        self._started_at = time.monotonic()
        self._child: tuple[int, Draft] | None = None

    def tick(self, schedule: Schedule) -> None:
        """Collect a finished child, and start another when a snapshot is due."""
        self._collect(wait=False)
        events = self._classifier.seq - self._started_seq
        overdue = time.monotonic() - self._started_at >= schedule.every_seconds
        due = events >= schedule.every_events or (
            overdue and self._classifier.seq > self._saved_seq
        )
        if due and not self._child:
            self._started_seq, self._started_at = self._classifier.seq, time.monotonic()
            try:
                self._fork()
            except OSError as error:
                log.error("could not start a snapshot: %s", error.strerror)

    def save(self) -> Snapshot:
        """Return a finished snapshot of this very position."""
        self._collect(wait=True)
        path = self._store.snapshots.path_for(self._classifier.seq, self._classifier.epoch)
        # It may become the base, so one that is already there is checked.
        if self._saved_seq != self._classifier.seq or Snapshot(path).damage():
            write_snapshot(self._classifier, self._store, path)
            self._saved_seq = self._started_seq = self._classifier.seq
            self.prune()
        return Snapshot(path)

    def prune(self) -> None:
        for snapshot in surplus(self._store, self._classifier.epoch):
            snapshot.delete()

    def wait(self) -> None:
        self._collect(wait=True)

    def abandon(self) -> None:
        """End a child whose model is being replaced."""
        if self._child:
            (pid, draft), self._child = self._child, None
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
            draft.discard()

    def _fork(self) -> None:
        path = self._store.snapshots.path_for(self._classifier.seq, self._classifier.epoch)
        # Deleting a large file takes long enough to delay predictions, so the child does that too.
        unwanted = surplus(self._store, self._classifier.epoch, Snapshot(path))
        draft = _draft(self._classifier, self._store, path)
        # The child only hashes and writes files, so it needs no lock of another thread.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pid = os.fork()
        if pid:
            self._child = pid, draft
            return
        status = 255
        try:
            gc.disable()
            # Were the parent killed, its lock and its port must be free for the next at once.
            os.closerange(0, min(os.sysconf("SC_OPEN_MAX"), 2**16))
            os.nice(19)
            draft.finish(self._classifier.unsaved_parts())
            for snapshot in unwanted:
                snapshot.delete()
            status = 0
        except OSError as error:
            status = error.errno or 255
        finally:
            os._exit(status)

    def _collect(self, *, wait: bool) -> None:
        if not self._child:
            return
        pid, draft = self._child
        finished, status = os.waitpid(pid, 0 if wait else os.WNOHANG)
        if not finished:
            return
        self._child = None
        draft.discard()
        if code := os.waitstatus_to_exitcode(status):
            cause = os.strerror(code) if code > 0 else f"signal {-code}"
            log.error("snapshot %s failed (%s); the journal holds all", draft.destination, cause)
        else:
            self._saved_seq = Snapshot(draft.destination).seq


def _draft(classifier: Classifier, store: Store, destination: Path) -> Draft:
    draft = Draft(store.scratch, destination)
    for path, checksum in classifier.saved_files().items():
        draft.link(path, checksum)
    return draft
