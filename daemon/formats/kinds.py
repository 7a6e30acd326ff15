"""Tell a file's format from its first bytes; names are too often wrong."""

import codecs
import re
from enum import Enum, auto

from daemon.formats.streams import Stream, stream_of

_HEAD_BYTES = 4096


class Format(Enum):
    GZIP = auto()
    ZIP = auto()
    PARQUET = auto()
    XLS = auto()
    XLSX = auto()
    XML = auto()
    JSON_LINES = auto()
    JSON_VALUES = auto()
    TAGGED = auto()
    TABLE = auto()


_BINARY = {b"\x1f\x8b": Format.GZIP, b"PK\x03\x04": Format.ZIP, b"PK\x05\x06": Format.ZIP}
_BINARY |= {b"PAR1": Format.PARQUET, b"\xd0\xcf\x11\xe0": Format.XLS}
_UNPACK = "unpack it, or use .gz or .zip"
_REFUSED = [
    (re.compile(pattern, re.DOTALL), name, advice)
    for pattern, name, advice in (
        (rb"%PDF-", "PDF", "use the office's XML"),
        (
            rb"(?:HHHHHT[^\n]*\n)?\s*PATN\s+WKU ",
            "the USPTO Green Book (APS) text of 1976-2001",
            "use XML 4.x or a table",
        ),
        (rb"\{\\rtf", "RTF", ""),
        (rb"II\*\0|MM\0\*|\x89PNG|\xff\xd8\xff|GIF8[79]a", "an image", ""),
        (rb".{257}ustar[\0 ]", "a tar archive", _UNPACK),
        (rb"7z\xbc\xaf", "a 7z archive", _UNPACK),
        (rb"Rar!\x1a", "a RAR archive", _UNPACK),
        (rb"BZh[1-9]1AY", "bzip2", _UNPACK),
        (rb"\xfd7zXZ", "xz", _UNPACK),
        (rb"\x28\xb5\x2f\xfd", "Zstandard", _UNPACK),
    )
]
_UTF16_XML = {
    codecs.BOM_UTF16_LE + b"<\0": "utf-16",
    codecs.BOM_UTF16_BE + b"\0<": "utf-16",
    b"<\0?\0": "utf-16-le",
    b"\0<\0?": "utf-16-be",
}
# An array, or an object laid out over several lines.
_JSON_VALUES = re.compile(rb'\[\s*(?:[{\]]|\Z)|\{[ \t]*\r?\n\s*"|\{[^\n]*,[ \t]*\r?\n\s*"')
# The Web of Science's plain text, in which each line starts with a field's two letters.
_TAGGED = re.compile(rb"FN [^\n]*\nVR [0-9]|PT [A-Z]\r?\n[A-Z]{2} ")
_JSON_LINE = re.compile(rb'^[ \t]*\{[ \t]*"[^\n]*\n', re.MULTILINE)


def look_into(stream: Stream) -> tuple[bytes, Stream]:
    """Return the first bytes, and a stream that still starts with them."""
    if stream.seekable():
        head = stream.read(_HEAD_BYTES)
        stream.seek(0)
        return head, stream
    head = b""
    # A pipe may stay silent after its first record, which must not wait for more.
    while len(head) < _HEAD_BYTES and not _JSON_LINE.search(head.removeprefix(codecs.BOM_UTF8)):
        if not (data := stream.read1(_HEAD_BYTES)):
            break
        head += data
    return head, stream_of(stream.read1, head)


def refusal(head: bytes) -> tuple[str, str] | None:
    """Return the name of a format that is known and not read, and what to do instead."""
    head = head.removeprefix(codecs.BOM_UTF8)
    return next(((name, advice) for magic, name, advice in _REFUSED if magic.match(head)), None)


def utf16_of_xml(head: bytes) -> str | None:
    """Return the codec of XML in UTF-16, which the XML standard tells by its first bytes."""
    return _UTF16_XML.get(head[:4])


def format_of(head: bytes, name: str) -> Format:
    for magic, binary in _BINARY.items():
        if head.startswith(magic):
            return binary
    text = head.removeprefix(codecs.BOM_UTF8).lstrip()
    name = name.lower().removesuffix(".gz")
    if _TAGGED.match(text):
        return Format.TAGGED
    if _JSON_VALUES.match(text):
        return Format.JSON_VALUES
    if text.startswith(b"{") or name.endswith((".jsonl", ".ndjson")):
        return Format.JSON_LINES
    if text.startswith(b"<") or name.endswith(".xml") or utf16_of_xml(head):
        return Format.XML
    if _JSON_LINE.search(text) and not name.endswith((".csv", ".tsv")):
        return Format.JSON_LINES
    return Format.JSON_VALUES if name.endswith(".json") else Format.TABLE
