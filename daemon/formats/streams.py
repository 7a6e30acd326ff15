"""Byte streams that can be looked into, counted and bounded."""

import codecs
import io
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from daemon.formats import limits

CHUNK_BYTES = 2**18

Stream = io.BufferedReader


class Meter:
    """Counts what one file takes on disk and what it unpacks to, and stops it at the limits."""

    def __init__(self, advance: Callable[[int], None], size: int | None) -> None:
        self._advance = advance
        self._size = size
        self._consumed = 0
        self._expanded = self._records = self._parts = 0

    def consume(self, count: int) -> None:
        if self._size is not None:
            # Formats with an index read some bytes twice.
            count = min(count, self._size - self._consumed)
        if count:
            self._consumed += count
            self._advance(count)

    def finish(self) -> None:
        self.consume(self._size or 0)

    def count(self, size: int = 0, records: int = 0, parts: int = 0) -> None:
        """Add what was unpacked, and raise if it is too much for the bytes consumed so far."""
        if size:
            self._expanded += size
            limits.BYTES.check(self._consumed, self._expanded)
        if records:
            self._records += records
            limits.RECORDS.check(self._consumed, self._records)
        if parts:
            self._parts += parts
            limits.PARTS.check(self._consumed, self._parts)

    def expanding(self, stream: IO[bytes] | io.BufferedIOBase) -> Stream:
        """Return `stream`, made to fail once the file has unpacked to too much."""

        def read(size: int) -> bytes:
            # read1 hands over what precedes a damaged part before it raises.
            data: bytes = stream.read1(size)  # type: ignore[union-attr]
            self.count(size=len(data))
            return data

        return stream_of(read)


class MeteredFile(io.FileIO):
    """A file that tells a meter what is read from it."""

    def __init__(self, file: Path, meter: Meter) -> None:
        super().__init__(file)
        self._meter = meter

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer) or 0
        self._meter.consume(count)
        return count


def stream_of(read: Callable[[int], bytes], first: bytes = b"") -> Stream:
    """Return a stream of `first`, then of whatever `read` gives until it gives nothing."""
    return Stream(_Pipe(read, first), CHUNK_BYTES)


def as_utf8(stream: Stream, encoding: str) -> Stream:
    """Transcode a stream. An undecodable byte stays invalid, and so spoils only its record."""
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")

    def read(size: int) -> bytes:
        while True:
            data = stream.read1(size)
            if (text := decoder.decode(data, final=not data)) or not data:
                return text.encode(errors="surrogatepass")

    return stream_of(read)


class _Pipe(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes], first: bytes) -> None:
        self._read = read
        self._pending = first

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pending or self._read(len(buffer))
        count = min(len(data), len(buffer))
        buffer[:count] = data[:count]
        self._pending = data[count:]
        return count
