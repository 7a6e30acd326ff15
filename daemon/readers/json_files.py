"""JSON Lines and JSON arrays. Their records pass as they are, ids included."""

import codecs
import re
from collections.abc import Iterator
from typing import Any

from daemon.readers.limits import check_parts, count_marks
from daemon.readers.records import Problem, ReadOptions, Record, undecodable
from daemon.readers.streams import CHUNK_BYTES, Meter, Stream
from daemon.records.messages import MAX_RECORD_BYTES, TEXT_FIELDS, decode
from daemon.runtime.errors import Rejected

_TOO_LARGE = (
    f"the object is over the limit of {MAX_RECORD_BYTES:,} bytes; "
    "if it wraps a list of records, pass the list alone"
)
_CONTENT_KEYS = (*TEXT_FIELDS, "labels")
_DEEPEST_WRAPPER = 3
_PARTS_PER_BRACE = 4
_PLAIN_KEY = re.compile("[A-Za-z_][A-Za-z0-9_]{0,39}")
_LINE_LIMIT = MAX_RECORD_BYTES + len(b"\r\n")
_END_OF_FILE_MARK = b"\x1a"
# A string ends with its line at the latest, so that one lost quote spoils one record.
_STRING = rb'"(?:[^"\\\n]++|\\.)*+'
# All up to the next brace or unclosed string, in one step.
_TOKEN = re.compile(rb'(?:[^"{}]++|%s")*+(?:(?P<brace>[{}])|(?P<open>%s))?' % (_STRING, _STRING))
_BETWEEN_OBJECTS = b" \t\r\n,[]" + codecs.BOM_UTF8 + _END_OF_FILE_MARK


def read_json_lines(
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


def read_json_values(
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
    if fields.keys().isdisjoint(_CONTENT_KEYS) and (path := _path_to_records(fields)):
        detail = f"the records are wrapped in an object; pass the list alone: jq -c '{path}[]'"
        return Problem(where, "wrapped_json", detail, raw)
    return Record(fields, where)


def _path_to_records(wrapper: dict[str, Any], depth: int = 1) -> str | None:
    """Return where an object such as an API's answer holds a list of objects."""
    for key, value in wrapper.items():
        # Only a plain name is quoted, since any other key might be patent text.
        step = f".{key}" if _PLAIN_KEY.fullmatch(key) else ".KEY"
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return step
        nested = isinstance(value, dict) and depth < _DEEPEST_WRAPPER
        if nested and (rest := _path_to_records(value, depth + 1)):
            return step + rest
    return None
