"""Cut a file into XML documents, parse each safely, and pass it to its office's reader."""

import codecs
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from daemon.formats.files import Content
from daemon.formats.limits import MAX_DOCUMENT_BYTES, MAX_PARTS
from daemon.formats.problems import Problem, undecodable, unsupported
from daemon.formats.streams import CHUNK_BYTES, Stream
from daemon.formats.xml_parsing import (
    Element,
    count_nodes,
    declared_encoding,
    parse,
    parse_fragment,
)
from daemon.readers.documents import Document
from daemon.readers.offices import epo, exchange, jpo, marec, uspto, wipo
from daemon.readers.records import ReadOptions, Record
from daemon.readers.versions import Item, Version
from daemon.runtime.errors import Rejected

_READERS: dict[str, Callable[[Element], Document]] = {
    "us-patent-grant": uspto.read,
    "us-patent-application": uspto.read,
    "ep-patent-document": epo.read,
    "patent-document": marec.read,
    **dict.fromkeys(exchange.ROOTS, exchange.read),
    **dict.fromkeys(wipo.ROOTS, wipo.read),
    "jp-official-gazette": jpo.read_st36,
    **dict.fromkeys(jpo.ST96_KINDS, jpo.read_st96),
}
_VERSIONED = ("ep-patent-document", "patent-document", *exchange.ROOTS, *wipo.ROOTS)
# Offices ship a patent's sequence listing beside it, as a document of its own.
_ATTACHMENTS = ("sequence-cwu", "us-sequence-listing", "ST26SequenceListing", "docdb-package-index")
_AMENDMENT = re.compile(r"\w+Publication(?:Amendment|Correction)")
_REFUSED = {
    "patdoc": "the USPTO's SGML and XML 2.x of 2001-2004 (ST.32 PATDOC)",
    "patent-application-publication": "the USPTO's application XML 1.x of 2001-2004",
    "html": "HTML",
    "workbook": "Excel 2003 XML",
}

_ROOT = rb"(?:\w{1,20}:)?(?P<root>" + "|".join(_READERS).encode() + rb")"
_BOUNDARY = re.compile(rb"<(?:\?xml\s|/" + _ROOT + rb"\s{0,40}>)")
_LONGEST_BOUNDARY = 128
_KNOWN_START = re.compile(rb"<" + _ROOT + rb"[\s>]")
_FIRST_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:\w+:)?(?P<name>[A-Za-z][\w.-]*)", re.DOTALL)
_PROLOG_BYTES = 2**20
_FILLER = re.compile(rb"(?:[\s\x1a]++|\xef\xbb\xbf|<!--.*?-->|<\?.*?\?>|</[\w:.-]+>)*+", re.DOTALL)
_LEADING = b" \t\r\n" + codecs.BOM_UTF8


class _Piece(NamedTuple):
    data: bytes
    line: int
    whole: bool


def read_xml(content: Content, options: ReadOptions) -> Iterator[Item]:
    """Read one document or many in a row."""
    name, meter = content.name, content.meter
    encoding = "utf-8" if content.is_transcoded else options.encoding or "utf-8"
    # The JPO's weekly packages hold gazettes of amendments beside those of patents.
    is_packaged = "/DOCUMENT/" in f"/{name}"
    refused = None
    is_exchange = False
    for piece in _pieces(content.stream):
        meter.count(records=1)
        data = piece.data.lstrip(_LEADING)
        line = piece.line + piece.data.count(b"\n", 0, len(piece.data) - len(data))
        if not content.is_transcoded:
            encoding = declared_encoding(data) or encoding
        root = _root_name(data)
        if root in _ATTACHMENTS or (not root and _FILLER.fullmatch(data)):
            continue
        if (root not in _READERS or root in exchange.ROOTS) and (
            start := _KNOWN_START.search(data)
        ):
            # The EPO wraps its documents, and people wrap a weekly file to make it well-formed.
            line += data.count(b"\n", 0, start.start())
            data, root = data[start.start() :], start["root"].decode()
        where = f"{name}:{line}"
        is_exchange = is_exchange or root in exchange.ROOTS
        if root not in _READERS:
            if not root or piece.data.rstrip().endswith(tuple(f"{r}>".encode() for r in _READERS)):
                yield Problem(where, "invalid_xml", "no document starts here")
            elif (
                refused != root and not is_exchange and not (is_packaged and _AMENDMENT.match(root))
            ):
                refused = root
                yield unsupported(where, _REFUSED.get(root.lower(), f"XML with the root <{root}>"))
        elif not piece.whole:
            detail = f"the document is over the limit of {MAX_DOCUMENT_BYTES:,} bytes"
            yield Problem(where, "too_large", detail)
        elif (nodes := count_nodes(data)) > MAX_PARTS:
            detail = f"the document's tags, attributes and text count as over {MAX_PARTS:,} parts"
            yield Problem(where, "too_large", detail)
        else:
            meter.count(parts=nodes)
            item = _read_document(data, root, encoding, line, where, options)
            is_amendment = isinstance(item, Problem) and item.reason == "unsupported_format"
            if item and not (is_packaged and is_amendment):
                yield item


def read_ops_json(answer: dict[str, Any], where: str) -> Iterator[Item]:
    """OPS also answers in JSON that mirrors its XML."""
    try:
        for root in exchange.elements_in_json(answer):
            try:
                yield Version(exchange.read(root), where)
            except Rejected as rejection:
                yield Problem(where, rejection.reason, rejection.detail)
    except (ValueError, RecursionError):
        yield Problem(where, "invalid_json", "the answer does not mirror the XML of OPS")


def _read_document(
    data: bytes, root: str, encoding: str, line: int, where: str, options: ReadOptions
) -> Item | None:
    try:
        element = (parse_fragment if root in exchange.ROOTS else parse)(data, encoding, line)
        if root in exchange.ROOTS and exchange.is_withdrawn(element):
            return None
        document = _READERS[root](element)
    except UnicodeError:
        if not declared_encoding(data):
            return undecodable(where, encoding)
        detail = f"the text is not {encoding}, as its XML declaration says; correct the declaration"
        return Problem(where, "invalid_encoding", detail)
    except Rejected as rejection:
        return Problem(where, rejection.reason, rejection.detail)
    if root in _VERSIONED:
        return Version(document, where)
    return Record(document.fields(options.languages), where)


def _pieces(stream: Stream) -> Iterator[_Piece]:
    """Cut before each declaration and after each root's end, so damage stays in one document."""
    buffer = bytearray()
    line, searched, dropped_lines = 1, 1, 0
    head = None  # all that is kept of a document over the limit

    def cut(end: int) -> _Piece:
        nonlocal line, searched, dropped_lines, head
        whole = head is None and end <= MAX_DOCUMENT_BYTES
        piece = _Piece(head or bytes(memoryview(buffer)[:end]), line, whole)
        line += dropped_lines + buffer.count(b"\n", 0, end)
        del buffer[:end]
        searched, dropped_lines, head = 1, 0, None
        return piece

    while chunk := stream.read1(CHUNK_BYTES):
        buffer += chunk
        while boundary := _BOUNDARY.search(buffer, searched):
            yield cut(boundary.end() if boundary["root"] else boundary.start())
        if head or len(buffer) > MAX_DOCUMENT_BYTES:
            head = head or bytes(buffer[:_PROLOG_BYTES])
            dropped_lines += buffer.count(b"\n", 0, -_LONGEST_BOUNDARY)
            del buffer[:-_LONGEST_BOUNDARY]
        searched = max(1, len(buffer) - _LONGEST_BOUNDARY)
    yield cut(len(buffer))


def _root_name(data: bytes) -> str:
    names = (tag["name"] for tag in _FIRST_TAG.finditer(data, 0, _PROLOG_BYTES))
    return next(filter(None, names), b"")[:60].decode()
