"""JSON Lines and JSON arrays. Our own messages pass as they are, and other objects are rows."""

import codecs
import re
from collections.abc import Iterator
from itertools import groupby
from typing import cast

from daemon.formats.files import Content
from daemon.formats.kinds import Format
from daemon.formats.limits import MAX_RECORD_BYTES, check_parts, count_marks
from daemon.formats.problems import Problem, undecodable
from daemon.formats.streams import CHUNK_BYTES, Meter, Stream
from daemon.readers.json_rows import is_exported_without_content, is_message, wrapped_records
from daemon.readers.records import ReadOptions, Record
from daemon.readers.tables.objects import read_objects
from daemon.readers.versions import Item, Version
from daemon.records.messages import decode
from daemon.runtime.errors import Rejected

_TOO_LARGE = (
    f"the object is over the limit of {MAX_RECORD_BYTES:,} bytes; "
    "if it wraps a list of records, pass the list alone"
)
_OPS_ROOT = "ops:world-patent-data"
_PARTS_PER_BRACE = 4
_LINE_LIMIT = MAX_RECORD_BYTES + len(b"\r\n")
_END_OF_FILE_MARK = b"\x1a"
# A string ends with its line at the latest, so that one lost quote spoils one record.
_STRING = rb'"(?:[^"\\\n]++|\\.)*+'
# All up to the next brace or unclosed string, in one step.
_TOKEN = re.compile(rb'(?:[^"{}]++|%s")*+(?:(?P<brace>[{}])|(?P<open>%s))?' % (_STRING, _STRING))
_BETWEEN_OBJECTS = b" \t\r\n,[]" + codecs.BOM_UTF8 + _END_OF_FILE_MARK


def read_json(content: Content, options: ReadOptions) -> Iterator[Item]:
    decoded = _json_lines if content.format is Format.JSON_LINES else _json_values
    items = _unwrapped(decoded(content.stream, content.name, options, content.meter), content.meter)
    are_rows, has_messages = False, False

    def is_row(item: Item) -> bool:
        """After a message of ours, any other object is a faulty one."""
        nonlocal are_rows, has_messages
        if isinstance(item, Record):
            has_messages = has_messages or ("id" in item.fields and is_message(item.fields))
            are_rows = not has_messages and (are_rows or not is_message(item.fields))
        return are_rows and not isinstance(item, Version)

    for rows, group in groupby(items, is_row):
        if rows:
            yield from read_objects(cast(Iterator[Record | Problem], group), options, content.meter)
            continue
        yield from group


def _unwrapped(items: Iterator[Record | Problem], meter: Meter) -> Iterator[Item]:
    for item in items:
        if isinstance(item, Record) and is_exported_without_content(item.fields):
            continue
        if isinstance(item, Problem) or is_message(item.fields):
            yield item
        elif _OPS_ROOT in item.fields:
            from daemon.readers.xml_files import read_ops_json

            yield from read_ops_json(item.fields, item.where)
        elif (records := wrapped_records(item.fields)) is None:
            yield item
        else:
            meter.count(records=len(records))
            for number, record in enumerate(records, 1):
                where = f"{item.where} (record {number})"
                is_object = isinstance(record, dict)
                yield (
                    Record(record, where)
                    if is_object
                    else Problem(where, "invalid_json", "expected an object")
                )


def _json_lines(
    stream: Stream, name: str, options: ReadOptions, meter: Meter
) -> Iterator[Record | Problem]:
    number = 0
    while line := stream.readline(_LINE_LIMIT):
        number += 1
        meter.count(records=1)
        if len(line) == _LINE_LIMIT and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = stream.readline(CHUNK_BYTES)
            yield Problem(f"{name}:{number}", "too_large", _TOO_LARGE)
        elif line[0] == ord("{") or line.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a"):
            yield _decoded(line.rstrip(b"\r\n\x1a"), f"{name}:{number}", options, meter)


def _json_values(
    stream: Stream, name: str, options: ReadOptions, meter: Meter
) -> Iterator[Record | Problem]:
    """Read the objects of an array, or objects laid out over several lines.

    Objects are cut out by their braces and decoded one by one. A streaming parser would stop
    for good at the first bad one, and hold a value of any size.
    """
    parts: list[bytes] = []
    size = depth = count = brackets = 0
    line = first_line = 1
    stray = False
    for text, brace in _stretches(stream):
        # A brace costs about as much here as several values do in the parser.
        meter.count(records=not depth, parts=_PARTS_PER_BRACE)
        if depth:
            size += len(text) + len(brace)
            if size <= MAX_RECORD_BYTES:
                parts += (text, brace)
        else:
            brackets += text.count(b"[") - text.count(b"]")
            if not stray and (text.strip(_BETWEEN_OBJECTS) or brace == b"}"):
                stray = True
                detail = f"expected an object after item {count}"
                yield Problem(f"{name}:{line}", "invalid_json", detail)
        line += text.count(b"\n")
        if brace == b"{":
            if not depth:
                parts, size, first_line, stray = [brace], 1, line, False
                count += 1
            depth += 1
        elif brace and depth:
            depth -= 1
            if not depth:
                where = f"{name}:{first_line} (item {count})"
                if size > MAX_RECORD_BYTES:
                    yield Problem(where, "too_large", _TOO_LARGE)
                else:
                    yield _decoded(b"".join(parts), where, options, meter)
    if depth:
        detail = "the object is never closed, so nothing from here on was read"
        yield Problem(f"{name}:{first_line} (item {count})", "invalid_json", detail)
    elif brackets > 0:
        yield Problem(f"{name}:{line}", "invalid_json", "the array is cut short")


def _stretches(stream: Stream) -> Iterator[tuple[bytes, bytes]]:
    """Yield the stream as stretches of text, each with the brace (if any) that ends it."""
    # What puts the next chunk back inside a string, or inside an escape, that this one left open.
    resume = b""
    while chunk := stream.read1(CHUNK_BYTES):
        data, start, resume = resume + chunk, len(resume), b""
        for token in _TOKEN.finditer(data):
            if token["brace"]:
                yield data[start : token.end() - 1], token["brace"]
                start = token.end()
            elif token["open"] and data[token.end() : token.end() + 2] in (b"", b"\\"):
                resume = b'"' + data[token.end() :]
        yield data[start:], b""


def _decoded(raw: bytes, where: str, options: ReadOptions, meter: Meter) -> Record | Problem:
    values = count_marks(raw, b",[{")
    try:
        check_parts(values, "record", "values or commas")
    except Rejected as rejection:
        return Problem(where, rejection.reason, rejection.detail)
    meter.count(parts=values)
    try:
        fields = decode(raw)
    except Rejected as rejection:
        try:
            raw.decode()
        except UnicodeDecodeError:
            return undecodable(where, options.encoding)._replace(raw=raw)
        hint = "; end each line with LF, not with CR alone" if b"}\r{" in raw else ""
        return Problem(where, rejection.reason, rejection.detail + hint, raw)
    return Record(fields, where)
