"""Walk folders and archives, and hand each file to the reader of its format."""

import gzip
import os
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

from daemon.readers import limits
from daemon.readers.delimited import read_delimited
from daemon.readers.formats import Format, format_of, look_into, refusal, utf16_of_xml
from daemon.readers.json_files import read_json_lines, read_json_values
from daemon.readers.records import Problem, ReadOptions, undecodable, unsupported
from daemon.readers.streams import CHUNK_BYTES, Meter, MeteredFile, Stream, as_utf8, stream_of
from daemon.readers.versions import Item
from daemon.runtime.errors import Rejected

STDIN = Path("-")
MAX_ARCHIVE_DEPTH = 4

# What offices ship beside each document: drawings, chemistry, sequences, schemas, style sheets.
_COMPANION_SUFFIXES = (
    ".tif", ".tiff", ".jpg", ".jpeg", ".png", ".gif", ".cdx", ".mol", ".nb", ".pos",
    ".app", ".dtd", ".ent", ".mod", ".xsd", ".xsl", ".css",
)  # fmt: skip
_SYSTEM_PREFIXES = (".", "~$", "__macosx", "thumbs.db", "desktop.ini")
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile)
_ENCRYPTED = 0x1
_ZIP_MEMBER_MARK = b"PK\x01\x02"


def files_in(path: Path) -> Iterator[Path | Problem]:
    """Yield `path`, or the files under it in the order of their names."""
    if path == STDIN or not path.is_dir():
        yield path
        return
    empty = True
    for file in _walk(path, frozenset()):
        empty = False
        yield file
    if empty:
        yield Problem(str(path), "no_files", "the folder holds no patent file")


def read_file(path: Path, options: ReadOptions, advance: Callable[[int], None]) -> Iterator[Item]:
    if path == STDIN:
        meter = Meter(advance, None)

        def read(size: int) -> bytes:
            data = cast(Stream, sys.stdin.buffer).read1(size)
            meter.consume(len(data))
            return data

        yield from _guarded(_read(stream_of(read), "stdin", options, meter, 0), "stdin", options)
    else:
        yield from _guarded(_read_path(path, options, advance), str(path), options)


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path | Problem]:
    try:
        # A link may lead back to a folder above.
        if (real := folder.resolve()) in above:
            return
        for name in sorted(os.listdir(folder)):  # noqa: PTH208 (names are far smaller than paths)
            if _is_companion(name):
                continue
            path = folder / name
            if path.is_dir():
                yield from _walk(path, above | {real})
            elif path.is_file():
                yield path
            else:
                yield Problem(str(path), "unreadable", "a broken link, or not a regular file")
    except OSError as error:
        yield Problem(str(folder), "unreadable", error.strerror or "cannot be listed")


def _is_companion(name: str) -> bool:
    name = name.lower()
    return name.startswith(_SYSTEM_PREFIXES) or name.endswith(_COMPANION_SUFFIXES)


def _guarded(items: Iterator[Item], name: str, options: ReadOptions) -> Iterator[Item]:
    """End one file with a problem where it fails, so that the next is still read."""
    try:
        yield from items
    except Rejected as rejection:
        yield Problem(name, rejection.reason, rejection.detail)
    except UnicodeError:
        yield undecodable(name, options.encoding)
    except _DAMAGE:
        yield Problem(name, "damaged_file", "the archive is damaged or cut short")
    except OSError as error:
        yield Problem(name, "unreadable", error.strerror or "cannot be read")


def _read_path(path: Path, options: ReadOptions, advance: Callable[[int], None]) -> Iterator[Item]:
    meter = Meter(advance, path.stat().st_size if path.is_file() else None)
    try:
        stream: Stream = Stream(MeteredFile(path, meter), CHUNK_BYTES)
        with stream:
            # A name's undecodable bytes could not be stored with a dead letter.
            yield from _read(stream, os.fsencode(path).decode(errors="replace"), options, meter, 0)
    except Exception:
        meter.finish()
        raise
    meter.finish()


def _read(
    stream: Stream, name: str, options: ReadOptions, meter: Meter, depth: int
) -> Iterator[Item]:
    head, stream = look_into(stream)
    if refused := refusal(head):
        yield unsupported(name, *refused)
        return
    found = format_of(head, name)
    if found in (Format.GZIP, Format.ZIP) and depth == MAX_ARCHIVE_DEPTH:
        raise Rejected("expansion_limit", f"archives are nested over {MAX_ARCHIVE_DEPTH} deep")
    if found is Format.GZIP:
        with gzip.GzipFile(fileobj=stream) as unpacked:
            yield from _read(meter.expanding(unpacked), name, options, meter, depth + 1)
    elif found is Format.ZIP:
        with _seekable(stream, meter) as file:
            yield from _read_zip(file, name, options, meter, depth)
    elif found is Format.PARQUET:
        from daemon.readers.parquet import read_parquet

        with _seekable(stream, meter) as file:
            yield from read_parquet(file, name, options, meter)
    elif found is Format.XLS:
        from daemon.readers.old_workbooks import read_old_workbook

        yield from read_old_workbook(stream, name, options, meter)
    elif found is Format.XML:
        from daemon.readers.xml_files import read_xml

        utf16 = utf16_of_xml(head)
        stream = as_utf8(stream, utf16) if utf16 else stream
        yield from read_xml(stream, name, options, meter, transcoded=bool(utf16))
    else:
        yield from _read_text(stream, head, name, options, meter)


def _read_text(
    stream: Stream, head: bytes, name: str, options: ReadOptions, meter: Meter
) -> Iterator[Item]:
    if options.encoding:
        head, stream = look_into(as_utf8(stream, options.encoding))
    found = format_of(head, name)
    # UTF-16 puts a zero byte beside each letter.
    if head.count(0) > len(head) // 16 and head.strip(b"\0"):
        yield undecodable(name, options.encoding)
    elif found is Format.JSON_LINES:
        yield from read_json_lines(stream, name, options, meter)
    elif found is Format.JSON_VALUES:
        yield from read_json_values(stream, name, options, meter)
    else:
        yield from read_delimited(stream, name, options, meter)


def _read_zip(
    file: IO[bytes], name: str, options: ReadOptions, meter: Meter, depth: int
) -> Iterator[Item]:
    try:
        archive = zipfile.ZipFile(file)
    except (NotImplementedError, ValueError):
        raise zipfile.BadZipFile from None
    with archive:
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            from daemon.readers.workbooks import read_workbook

            members = archive.infolist()
            limits.BYTES.check(file.seek(0, os.SEEK_END), sum(each.file_size for each in members))
            yield from read_workbook(archive, name, options, meter)
            return
        if "[Content_Types].xml" in names or "META-INF/manifest.xml" in names:
            yield unsupported(name, "a Word, .xlsb or OpenDocument file", "use .xlsx or CSV")
            return
        members = [
            member
            for member in sorted(archive.infolist(), key=lambda member: member.filename)
            if not member.filename.endswith("/")
            and not any(map(_is_companion, PurePosixPath(member.filename).parts))
        ]
        if not members:
            yield Problem(name, "no_files", "the archive holds no patent file")
        for member in members:
            inner = f"{name}/{member.filename}"
            items = _read_member(archive, member, inner, options, meter, depth + 1)
            yield from _guarded(items, inner, options)


def _read_member(
    archive: zipfile.ZipFile,
    member: zipfile.ZipInfo,
    name: str,
    options: ReadOptions,
    meter: Meter,
    depth: int,
) -> Iterator[Item]:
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
            yield from _read(meter.expanding(unpacked), name, options, meter, depth)


@contextmanager
def _seekable(stream: Stream, meter: Meter) -> Iterator[IO[bytes]]:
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
        yield copy
