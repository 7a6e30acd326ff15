"""A state folder: its one writer, its tables and its scratch space."""

import fcntl
import os
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Self

from daemon.runtime.errors import StateError
from daemon.store.database import Database
from daemon.store.dead_letters import DeadLetters
from daemon.store.editions import Editions
from daemon.store.file_rows import FileRows
from daemon.store.journal import Journal
from daemon.store.links import Links
from daemon.store.metadata import Metadata
from daemon.store.migration import fill_tables
from daemon.store.originals import Originals
from daemon.store.outbox import Outbox
from daemon.store.snapshots import Snapshot, Snapshots
from daemon.store.vectors import Vectors


class StateInUse(StateError):
    """Another process is the writer."""


class Store(ExitStack):
    """Any number of readers may have the folder open beside the writer."""

    def __init__(self, folder: Path, *, writable: bool, durable: bool = True) -> None:
        super().__init__()
        self.folder = folder
        self.writable = writable
        with ExitStack() as opening:
            try:
                if writable:
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                    opening.enter_context(_lock(folder / "lock", folder))
                self.database = Database(
                    folder, writable=writable, durable=durable, fill=fill_tables
                )
                opening.callback(self.database.close)
                self.scratch = self._make_scratch(opening)
            except OSError as error:
                raise StateError(f"cannot use {folder} as state: {error.strerror}") from None
            self.push(opening.pop_all())
        self.metadata = Metadata(self.database)
        self.editions = Editions(self.database, self.scratch, writable=writable)
        self.file_rows = FileRows(self.database)
        self.originals = Originals(self.database)
        self.links = Links(self.database)
        self.journal = Journal(self.database)
        self.vectors = Vectors(self.database)
        self.outbox = Outbox(self.database)
        self.dead_letters = DeadLetters(self.database)
        self.snapshots = Snapshots(folder)

    def __enter__(self) -> Self:
        return self

    def base_snapshot(self) -> Snapshot | None:
        """Return the snapshot that stands in for the journal's start since text was dropped."""
        name = self.metadata.base
        return Snapshot(self.snapshots.folder / name) if name else None

    def sweep_scratch(self) -> None:
        """Remove the scratch folders of processes that have ended."""
        for lock in self.folder.glob("scratch/*/lock"):
            with suppress(StateInUse, OSError), _lock(lock, self.folder):
                shutil.rmtree(lock.parent)

    def _make_scratch(self, stack: ExitStack) -> Path:
        """Scratch lies beside the snapshots, so that files move between them by hard link."""
        root = self.folder / "scratch"
        if not os.access(self.folder, os.W_OK) or self.folder.stat().st_uid != os.geteuid():
            return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="patentd-")))
        root.mkdir(exist_ok=True)
        if self.writable:
            self.sweep_scratch()
        scratch = Path(tempfile.mkdtemp(dir=root))
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        stack.enter_context(_lock(scratch / "lock", scratch))
        return scratch


def _lock(path: Path, folder: Path) -> IO[bytes]:
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise StateInUse(f"{folder} is in use by another patentd") from None
    return file
