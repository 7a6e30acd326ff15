"""Arrays of words for 131,072 patents each: the newest in memory, and the full ones in files."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from daemon.store import parts
from daemon.store.snapshots import link_or_copy
from learners.arrays import Ids


class Segments:
    """A file is never changed, only replaced, so snapshots share it by a hard link.

    Files are read and not mapped, since mapped pages would count as the daemon's memory.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self.tail: Ids = np.zeros(0, np.uint32)
        self.used = 0
        """How many of the tail's words count."""
        self.files = np.zeros((0, 2), np.int64)
        """Each file's descriptor, and the byte at which its words start."""
        self._checksums: dict[Path, str] = {}

    def reserve(self, words: int) -> None:
        """Grow in place, as a copy would double the memory. No view of the tail outlives this."""
        if words > len(self.tail):
            self.tail.resize(words + words // 16, refcheck=False)

    def seal(self, words: Ids) -> None:
        """Write the next file, and start an empty tail."""
        self._write(len(self.files), words)
        self.tail, self.used = np.zeros(0, np.uint32), 0

    @contextmanager
    def changing(self, segment: int) -> Iterator[Ids]:
        if segment == len(self.files):
            yield self.tail
        else:
            path = self._path(segment)
            words = parts.read(path, self._checksums[path])["words"]
            yield words
            self._write(segment, words)

    def unsaved(self) -> dict[str, parts.State]:
        return {self._name: {"words": self.tail[: self.used]}}

    def saved(self) -> dict[Path, str]:
        return self._checksums

    def load(self, snapshot: Path, checksums: Mapping[str, str]) -> None:
        self.tail = parts.read(snapshot / self._name, checksums[self._name])["words"]
        self.used = len(self.tail)
        while (path := self._path(len(self.files))).name in checksums:
            parts.check(snapshot / path.name, checksums[path.name])
            link_or_copy(snapshot / path.name, path)
            self._open(len(self.files), checksums[path.name])

    def close(self) -> None:
        for descriptor in self.files[:, 0]:
            os.close(descriptor)
        self.files = self.files[:0]

    def _path(self, segment: int) -> Path:
        return self._folder / f"{self._name}.{segment}"

    def _write(self, segment: int, words: Ids) -> None:
        self._open(segment, parts.write(self._path(segment), {"words": words}))

    def _open(self, segment: int, checksum: str) -> None:
        descriptor = os.open(self._path(segment), os.O_RDONLY)
        # A part starts with the length of its header, in eight bytes.
        file = descriptor, 8 + int.from_bytes(os.pread(descriptor, 8, 0), "little")
        if segment == len(self.files):
            self.files = np.vstack([self.files, file])
        else:
            os.close(self.files[segment, 0])
            self.files[segment] = file
        self._checksums[self._path(segment)] = checksum
