"""Snapshots: folders of parts that cache the model at one journal position."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import xxhash

from daemon.runtime.errors import StateError
from daemon.store import parts
from daemon.store.epoch import Epoch
from daemon.store.parts import CorruptSnapshot, State

FORMAT = 3
_MANIFEST = "manifest.json"


class Snapshot(NamedTuple):
    """A finished snapshot, named SEQ-MODEL or SEQ-MODEL+ERASED."""

    path: Path

    @property
    def seq(self) -> int:
        return int(self.path.name.partition("-")[0])

    @property
    def model(self) -> str:
        """As `Epoch.name_at` gives it."""
        return self.path.name.partition("-")[2].partition("+")[0]

    @property
    def erased_through(self) -> int:
        """No patent that was erased up to this position is in its index."""
        return int(self.path.name.partition("+")[2] or self.seq)

    def is_of(self, epoch: Epoch) -> bool:
        return self.model == epoch.name_at(self.seq) and (self.path / _MANIFEST).exists()

    def delete(self) -> None:
        # The manifest goes first, so that what a kill leaves is never taken for a snapshot.
        with suppress(OSError):
            (self.path / _MANIFEST).unlink()
        shutil.rmtree(self.path, ignore_errors=True)

    def checksums(self) -> dict[str, str]:
        return dict(self._manifest()["parts"])

    def is_of_earlier_format(self) -> bool:
        with suppress(CorruptSnapshot):
            return bool(self._manifest()["format"] < FORMAT)
        return False

    def damage(self) -> str | None:
        try:
            for name, checksum in self.checksums().items():
                parts.check(self.path / name, checksum)
        except CorruptSnapshot as error:
            return str(error)
        return None

    def _manifest(self) -> dict[str, Any]:
        try:
            manifest = orjson.loads((self.path / _MANIFEST).read_bytes())
            intact = manifest.pop("checksum") == _checksum(manifest)
        except FileNotFoundError:
            raise CorruptSnapshot(f"{self.path / _MANIFEST} is missing") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            intact = False
        if not intact or manifest["name"] != self.path.name:
            raise CorruptSnapshot(f"{self.path / _MANIFEST} is damaged")
        if manifest["format"] > FORMAT:
            raise StateError(f"{self.path} has a newer snapshot format; upgrade patentd")
        return dict(manifest)


class BaseLost(StateError):
    def __init__(self, damage: str) -> None:
        super().__init__(
            f"{damage}, and only that snapshot holds what was learned from text that has since "
            "been erased or has expired.\nBring a backup back with `patentd restore`. Without one, "
            "`patentd rebuild --forget-expired` learns again from the text that is left."
        )


class Draft:
    """A snapshot in the making, invisible until `finish` renames it into place."""

    def __init__(self, scratch: Path, destination: Path) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="draft-", dir=scratch))
        self.destination = destination
        self._checksums: dict[str, str] = {}

    def link(self, path: Path, checksum: str) -> None:
        link_or_copy(path, self.path / path.name)
        self._checksums[path.name] = checksum

    def finish(self, states: Mapping[str, State]) -> None:
        for name, state in states.items():
            self._checksums[name] = parts.write(self.path / name, state, gently=True)
        manifest = {"format": FORMAT, "name": self.destination.name, "parts": self._checksums}
        signed = manifest | {"checksum": _checksum(manifest)}
        (self.path / _MANIFEST).write_bytes(orjson.dumps(signed))
        sync_folder(self.path)
        move_into_place(self.path, self.destination)

    def discard(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "snapshots"

    def path_for(self, seq: int, epoch: Epoch, erased_through: int = 0) -> Path:
        """With `erased_through` at `seq` or later, it differs from the plain snapshot's path."""
        erased = f"+{erased_through}" if erased_through >= max(seq, 1) else ""
        return self.folder / f"{seq:012d}-{epoch.name_at(seq)}{erased}"

    def newest_first(self) -> list[Snapshot]:
        found = map(Snapshot, self.folder.glob("[0-9]" * 12 + "-*"))
        return sorted(found, key=lambda each: (each.seq, each.erased_through, each), reverse=True)


def link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)


def move_into_place(source: Path, destination: Path) -> None:
    destination.parent.mkdir(exist_ok=True)
    shutil.rmtree(destination, ignore_errors=True)
    source.rename(destination)
    _sync(destination.parent)


def sync_folder(folder: Path) -> None:
    for path in [*folder.rglob("*"), folder]:
        _sync(path)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _checksum(manifest: dict[str, Any]) -> str:
    return xxhash.xxh3_128_hexdigest(orjson.dumps(manifest, option=orjson.OPT_SORT_KEYS))
