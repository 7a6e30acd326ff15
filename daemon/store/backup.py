"""Copy a state while it is in use, and bring a copy back."""

import os
import shutil
import sqlite3
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from daemon.runtime.errors import StateError
from daemon.store.database import FILE_NAME
from daemon.store.folder import Store
from daemon.store.integrity import require_sound
from daemon.store.snapshots import BaseLost, Snapshot, link_or_copy, sync_folder

_NEWEST_COPIED = 2
_ORIGIN = "copied-from"


def back_up(source: Path, destination: Path) -> int:
    """Write a state folder of its own at `destination`, and return its journal position."""
    with _new_folder(destination) as draft:
        head = _copy(source, draft)
        (draft / _ORIGIN).write_bytes(bytes(source.resolve()))
    return head


def origin_of(backup: Path) -> Path | None:
    """Return the folder that a backup was copied from. Formats 1 and 2 did not note it."""
    path = backup / _ORIGIN
    return Path(os.fsdecode(path.read_bytes())) if path.is_file() else None


@contextmanager
def restoring(backup: Path, destination: Path) -> Iterator[Store]:
    """Yield the new state. It appears in `destination` only when the caller has finished."""
    if not (backup / FILE_NAME).is_file():
        raise StateError(f"{backup} is no backup: it has no {FILE_NAME}")
    with _new_folder(destination) as draft:
        head = _copy(backup, draft)
        with Store(draft, writable=True) as store:
            with store.database.transaction():
                metadata = store.metadata
                metadata.inherited, metadata.lineage = {metadata.lineage: head}, uuid.uuid4().hex
            yield store


def _copy(source: Path, target: Path) -> int:
    with Store(source, writable=False) as store, store.database.transaction():
        head, base = store.journal.head(), store.base_snapshot()
        # Linked first, as the writer may prune them during a long copy.
        held = [kept for each in _worth_copying(store) if (kept := _hold(each, store.scratch))]
        require_sound(store.database)
        if base and (damage := Snapshot(store.scratch / base.path.name).damage()):
            raise BaseLost(damage.replace(str(store.scratch), str(store.snapshots.folder)))
        with closing(sqlite3.connect(target / FILE_NAME)) as copy:
            store.database.sql.backup(copy)
        _copy_snapshots(held, target / "snapshots")
    return head


def _worth_copying(store: Store) -> list[Snapshot]:
    """Return the newest, and those that hold what dropped text taught."""
    metadata, head, base = store.metadata, store.journal.head(), store.base_snapshot()
    epoch, found = metadata.epoch, store.snapshots.newest_first()
    own = [each for each in found if each.seq <= head and epoch and each.is_of(epoch)]
    needed = (each for each in own if each == base or each.seq == metadata.earliest_start)
    return [*dict.fromkeys([*own[:_NEWEST_COPIED], *needed])]


def _copy_snapshots(folders: Sequence[Path], target: Path) -> None:
    """A file that snapshots share, as those of the neighbour index, is copied once."""
    copies: dict[int, Path] = {}
    for folder in folders:
        (target / folder.name).mkdir(mode=0o700, parents=True)
        for path in folder.iterdir():
            copy, inode = target / folder.name / path.name, path.stat().st_ino
            if inode in copies:
                link_or_copy(copies[inode], copy)
            else:
                copies[inode] = shutil.copyfile(path, copy)


def _hold(snapshot: Snapshot, scratch: Path) -> Path | None:
    held = scratch / snapshot.path.name
    try:
        shutil.copytree(snapshot.path, held, copy_function=_link)
    except (FileNotFoundError, shutil.Error):
        return None
    return held


def _link(source: str, target: str) -> None:
    link_or_copy(Path(source), Path(target))


@contextmanager
def _new_folder(destination: Path) -> Iterator[Path]:
    """Fill a hidden folder and move its files up, the journal last, so a mount point works."""
    destination.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(path.name != "lost+found" for path in destination.iterdir()):
        raise StateError(f"{destination} is not empty; move it aside or name a new folder")
    draft = destination / ".incomplete"
    draft.mkdir()
    try:
        yield draft
        (draft / FILE_NAME).chmod(0o600)
        sync_folder(draft)
        for path in sorted(draft.iterdir(), key=lambda path: path.name == FILE_NAME):
            path.rename(destination / path.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    sync_folder(destination)
