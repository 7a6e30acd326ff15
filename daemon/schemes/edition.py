"""One edition of a scheme: its titles and tree, in flat arrays that load without parsing."""

import io
import zipfile
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, Self

from xxhash import xxh3_64_intdigest


class Entry(NamedTuple):
    label: str
    title: str = ""
    parent: str | None = None
    description: str = ""
    placed: bool = False
    """Whether a file gave the parent, and not just the label's spelling."""
    borrowed: bool = False
    """Whether the title is the IPC's, standing in for another scheme's."""


class Texts:
    """Many strings in one buffer, which takes a third of the memory of a list."""

    def __init__(self, data: bytes, starts: bytes) -> None:
        self.data = data
        self.starts = memoryview(starts).cast("I")

    def __getitem__(self, index: int) -> str:
        return self.data[self.starts[index] : self.starts[index + 1] - 1].decode()


class Edition:
    """Labels are numbered depth first, so those below `i` are `i + 1` up to `ends[i]`."""

    def __init__(self, digest: str, columns: Mapping[str, bytes]) -> None:
        self.digest = digest
        """Names the files that it was read from; empty for a scheme without files."""
        self._columns = columns
        self.labels, self.titles, self.descriptions = (
            Texts(columns[name], columns[f"{name}_starts"])
            for name in ("label", "title", "description")
        )
        self.parents = memoryview(columns["parents"]).cast("i")
        """-1 for a root."""
        self.ends = memoryview(columns["ends"]).cast("I")
        self.placed, self.borrowed = columns["placed"], columns["borrowed"]
        self.has_own_titles = False in self.borrowed
        self._hashes = memoryview(columns["hashes"]).cast("Q")
        self._by_hash = memoryview(columns["by_hash"]).cast("I")

    @classmethod
    def of(cls, digest: str, entries: Sequence[Entry]) -> Self:
        """Pack entries that are in depth-first order."""
        numbers = {entry.label: number for number, entry in enumerate(entries)}
        parents = array("i", (numbers[entry.parent] if entry.parent else -1 for entry in entries))
        ends = array("I", range(1, len(entries) + 1))
        for number in reversed(range(len(entries))):
            if (parent := parents[number]) >= 0:
                ends[parent] = max(ends[parent], ends[number])
        hashes = array("Q", map(_hash, numbers))
        by_hash = array("I", sorted(numbers.values(), key=hashes.__getitem__))
        columns = {
            "parents": bytes(parents),
            "ends": bytes(ends),
            "placed": bytes(entry.placed for entry in entries),
            "borrowed": bytes(entry.borrowed for entry in entries),
            "hashes": bytes(array("Q", (hashes[number] for number in by_hash))),
            "by_hash": bytes(by_hash),
        }
        for name in ("label", "title", "description"):
            lines = [f"{getattr(entry, name)}\n".encode() for entry in entries]
            columns[name] = b"".join(lines)
            columns[f"{name}_starts"] = bytes(array("I", accumulate(map(len, lines), initial=0)))
        return cls(digest, columns)

    @classmethod
    def from_bytes(cls, digest: str, packed: bytes) -> Self:
        try:
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                return cls(digest, {name: archive.read(name) for name in archive.namelist()})
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError) as error:
            raise ValueError("not a packed edition") from error

    def __reduce__(self) -> tuple[type[Self], tuple[str, Mapping[str, bytes]]]:
        """A child process is handed a scheme, and memory views cannot be pickled."""
        return type(self), (self.digest, self._columns)

    def to_bytes(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, column in self._columns.items():
                archive.writestr(name, column)
        return packed.getvalue()

    def __len__(self) -> int:
        return len(self.parents)

    def number(self, label: str) -> int | None:
        wanted = _hash(label)
        at = bisect_left(self._hashes, wanted)
        return self._by_hash[at] if at < len(self) and self._hashes[at] == wanted else None

    def children(self, number: int) -> Iterator[int]:
        """The children of -1 are the roots."""
        child, end = number + 1, self.ends[number] if number >= 0 else len(self)
        while child < end:
            yield child
            child = self.ends[child]


def _hash(label: str) -> int:
    return xxh3_64_intdigest(label.encode())


NO_EDITION = Edition.of("", ())
