"""Open a file, unpack what it holds, and hand each part to a reader."""

import gzip
import os
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar, cast

from daemon.formats import limits
from daemon.formats.delimited import Dialect, read_delimited
from daemon.formats.kinds import Format, format_of, look_into, refusal, utf16_of_xml
from daemon.formats.problems import Problem, undecodable, unsupported
from daemon.formats.streams import CHUNK_BYTES, Meter, MeteredFile, Stream, as_utf8, stream_of
from daemon.formats.tables import HeaderScore, Sheet
from daemon.runtime.errors import Rejected

STDIN = Path("-")
MAX_ARCHIVE_DEPTH = 4

_SYSTEM_PREFIXES = (".", "~$", "__macosx", "thumbs.db", "desktop.ini")
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile)
_ENCRYPTED = 0x1
_ZIP_MEMBER_MARK = b"PK\x01\x02"

T = TypeVar("T")


@dataclass(frozen=True)
class Content:
    """A file that is no archive. Text is UTF-8 by now, except XML, which may declare otherwise."""

    name: str
    format: Format
    head: bytes
    stream: Stream
    meter: Meter
    encoding: str | None
    """The one that was asked for."""
    is_transcoded: bool = False

    def sheets(self, dialect: Dialect | HeaderScore) -> Iterator[Sheet]:
        if self.format is Format.XLSX:
            from daemon.formats.workbooks import read_workbook

            with _opened_zip(self.stream) as archive:
                yield from read_workbook(archive, self.name, self.meter)
        elif self.format is Format.XLS:
            from daemon.formats.old_workbooks import read_old_workbook

            yield from read_old_workbook(self.stream, self.name, self.meter)
        else:
            lines = read_delimited(self.stream, self.name, self.meter, self.encoding, dialect)
            yield Sheet(self.name, lines)


@dataclass(frozen=True)
class Unpacker(Generic[T]):
    read: Callable[[Content], Iterator[T]]
    choose: Callable[[Sequence[str]], Iterable[str]]
    """Given the paths in an archive, it names those to read, in order."""
    encoding: str | None = None

    def file(
        self, path: Path, advance: Callable[[int], None] = lambda _: None
    ) -> Iterator[T | Problem]:
        """`advance` is told of each further stretch of bytes consumed on disk."""
        if path == STDIN:
            return self._guarded(self._standard_input(advance), "stdin")
        return self._guarded(self._path(path, advance), str(path))

    def _guarded(self, items: Iterator[T | Problem], name: str) -> Iterator[T | Problem]:
        """End one file with a problem where it fails, so that the next is still read."""
        try:
            yield from items
        except Rejected as rejection:
            yield Problem(name, rejection.reason, rejection.detail)
        except UnicodeError:
            yield undecodable(name, self.encoding)
        except _DAMAGE:
            yield Problem(name, "damaged_file", "the archive is damaged or cut short")
        except OSError as error:
            yield Problem(name, "unreadable", error.strerror or "cannot be read")

    def _standard_input(self, advance: Callable[[int], None]) -> Iterator[T | Problem]:
        meter = Meter(advance, None)

        def read(size: int) -> bytes:
            data = cast(Stream, sys.stdin.buffer).read1(size)
            meter.consume(len(data))
            return data

        yield from self._stream(stream_of(read), "stdin", meter, 0)

    def _path(self, path: Path, advance: Callable[[int], None]) -> Iterator[T | Problem]:
        meter = Meter(advance, path.stat().st_size if path.is_file() else None)
        try:
            stream: Stream = Stream(MeteredFile(path, meter), CHUNK_BYTES)
            with stream:
                # A name's undecodable bytes could not be stored with a dead letter.
                name = os.fsencode(path).decode(errors="replace")
                yield from self._stream(stream, name, meter, 0)
        except Exception:
            meter.finish()
            raise
        meter.finish()

    def _stream(self, stream: Stream, name: str, meter: Meter, depth: int) -> Iterator[T | Problem]:
        head, stream = look_into(stream)
        if refused := refusal(head):
            yield unsupported(name, *refused)
            return
        found = format_of(head, name)
        if found in (Format.GZIP, Format.ZIP) and depth == MAX_ARCHIVE_DEPTH:
            raise Rejected("expansion_limit", f"archives are nested over {MAX_ARCHIVE_DEPTH} deep")
        if found is Format.GZIP:
            with gzip.GzipFile(fileobj=stream) as unpacked:
                yield from self._stream(meter.expanding(unpacked), name, meter, depth + 1)
        elif found is Format.ZIP:
            with _seekable(stream, meter) as file:
                yield from self._zip(file, name, meter, depth)
        elif found is Format.PARQUET:
            with _seekable(stream, meter) as file:
                yield from self.read(Content(name, found, head, file, meter, self.encoding))
        elif found in (Format.XML, Format.XLS):
            utf16 = utf16_of_xml(head)
            stream = as_utf8(stream, utf16) if utf16 else stream
            yield from self.read(
                Content(name, found, head, stream, meter, self.encoding, bool(utf16))
            )
        else:
            if self.encoding:
                head, stream = look_into(as_utf8(stream, self.encoding))
            # UTF-16 puts a zero byte beside each letter.
            if head.count(0) > len(head) // 16 and head.strip(b"\0"):
                raise UnicodeError
            found = format_of(head, name)
            yield from self.read(Content(name, found, head, stream, meter, self.encoding, True))

    def _zip(self, file: Stream, name: str, meter: Meter, depth: int) -> Iterator[T | Problem]:
        with _opened_zip(file) as archive:
            names = archive.namelist()
            if "xl/workbook.xml" in names:
                size = sum(member.file_size for member in archive.infolist())
                limits.BYTES.check(file.seek(0, os.SEEK_END), size)
                yield from self.read(Content(name, Format.XLSX, b"", file, meter, self.encoding))
                return
            if "[Content_Types].xml" in names or "META-INF/manifest.xml" in names:
                yield unsupported(name, "a Word, .xlsb or OpenDocument file", "use .xlsx or CSV")
                return
            members: dict[str, list[zipfile.ZipInfo]] = {}
            for member in archive.infolist():
                path = member.filename
                if not path.endswith("/") and not any(map(is_system_file, path.split("/"))):
                    members.setdefault(path, []).append(member)
            chosen = [member for path in self.choose(list(members)) for member in members[path]]
            if not chosen:
                yield Problem(name, "no_files", "the archive holds no file to read")
            for member in chosen:
                inner = f"{name}/{member.filename}"
                yield from self._guarded(self._member(archive, member, inner, meter, depth), inner)

    def _member(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, meter: Meter, depth: int
    ) -> Iterator[T | Problem]:
        if member.flag_bits & _ENCRYPTED:
            yield unsupported(name, "a password-protected zip", "unpack it first")
        # zipfile unpacks the other methods without any bound on one step's output.
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            yield unsupported(name, "zip compression other than Deflate", "unpack it first")
        else:
            limits.BYTES.check(member.compress_size, member.file_size)
            try:
                unpacked = archive.open(member)
            except (NotImplementedError, ValueError):
                raise zipfile.BadZipFile from None
            with unpacked:
                yield from self._stream(meter.expanding(unpacked), name, meter, depth + 1)


def is_system_file(name: str) -> bool:
    return name not in (".", "..") and name.lower().startswith(_SYSTEM_PREFIXES)


def _opened_zip(file: Stream) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except (NotImplementedError, ValueError):
        raise zipfile.BadZipFile from None


@contextmanager
def _seekable(stream: Stream, meter: Meter) -> Iterator[Stream]:
    """Zip and Parquet keep their index at the end, so a pipe goes through a temporary file."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        while chunk := stream.read(CHUNK_BYTES):
            # zipfile loads the whole list of members before any can be counted.
            meter.count(records=chunk.count(_ZIP_MEMBER_MARK))
            copy.write(chunk)
        copy.seek(0)
        yield cast(Stream, copy)
