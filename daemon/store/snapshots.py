"""Snapshots: folders of parts that cache the model at one journal position."""

import os
import shutil
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import xxhash

from daemon.runtime.errors import StateError
from daemon.store import parts
from daemon.store.parts import CorruptSnapshot, State

FORMAT = 2
KEPT = 2
_MANIFEST = "manifest.json"


class Snapshot(NamedTuple):
    """A finished snapshot, named for its journal position and the epoch that it belongs to."""

    path: Path

    @property
    def seq(self) -> int:
        return int(self.path.name.partition("-")[0])

    @property
    def epoch(self) -> str:
        return self.path.name.partition("-")[2]

    def delete(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def checksums(self) -> dict[str, str]:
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
        return dict(manifest["parts"])

    def damage(self) -> str | None:
        try:
            for name, checksum in self.checksums().items():
                parts.check(self.path / name, checksum)
        except CorruptSnapshot as error:
            return str(error)
        return None


class BaseLost(StateError):
    def __init__(self, damage: str) -> None:
        super().__init__(
            f"{damage}, and only that snapshot holds what was learned from text that has since "
            "been erased or has expired.\nBring a backup back with `patentd restore`. Without one, "
            "`patentd rebuild` learns again from the text that is left."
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

    def path_for(self, seq: int, epoch: str) -> Path:
        return self.folder / f"{seq:012d}-{epoch}"

    def newest_first(self) -> list[Snapshot]:
        found = self.folder.glob("[0-9]" * 12 + "-*")
        return [Snapshot(path) for path in sorted(found, reverse=True)]

    def surplus(self, usable: Collection[Snapshot], base: str | None) -> list[Snapshot]:
        """Return all but the newest usable ones, and the base that a replay starts from."""
        kept = sorted(usable, reverse=True)[:KEPT]
        return [each for each in self.newest_first() if each not in kept and each.path.name != base]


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
