"""A scheme's file as rows or XML, with errors that name the file and the line."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from daemon.formats.delimited import Dialect
from daemon.formats.files import Content, Unpacker
from daemon.formats.limits import MAX_DOCUMENT_BYTES
from daemon.formats.problems import Problem
from daemon.formats.tables import HeaderScore, Lines
from daemon.formats.xml_parsing import Element, count_nodes, declared_encoding, parse
from daemon.runtime.errors import Rejected, SettingsError
from daemon.schemes.scheme import Scheme
from daemon.schemes.spelling import SymbolError

# WIPO has all of the IPC in one document, which is larger than any patent.
MAX_XML_PARTS = 2_500_000

_READ_IN_ARCHIVES = (".txt", ".tsv", ".csv", ".jsonl", ".xml", ".xlsx", ".xls", ".zip")
_LANGUAGE_PREFIX = re.compile(r"(?:^|(?<=/))[A-Z]{2}_")
_LINE = re.compile(r":([0-9]+)$")

T = TypeVar("T")


class Row(NamedTuple):
    cells: list[str]
    where: str


def read_parts(path: Path, read: Callable[[Content], Iterator[T]]) -> Iterator[T]:
    """Yield what `read` gives for a file, or for each file in an archive."""
    for item in Unpacker(read, chosen_members).file(path.absolute() if str(path) == "-" else path):
        if isinstance(item, Problem):
            raise _error_for(item)
        yield item


def chosen_members(paths: Sequence[str]) -> list[str]:
    """WIPO's archives hold each file in English and in French, as EN_… and FR_…."""
    readable = [path for path in paths if PurePosixPath(path).suffix.lower() in _READ_IN_ARCHIVES]
    present = set(readable)
    english = ((path, _LANGUAGE_PREFIX.sub("EN_", path)) for path in readable)
    return [path for path, twin in english if twin == path or twin not in present]


def tables_in(content: Content, dialect: Dialect | HeaderScore) -> Iterator[Iterator[Row]]:
    """Yield each sheet's rows that are not blank."""
    for sheet in content.sheets(dialect):
        yield _rows(sheet.lines)


def xml_in(content: Content) -> Element:
    """Return the root, without namespaces."""
    data = content.stream.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES or (nodes := count_nodes(data)) > MAX_XML_PARTS:
        limit = f"{MAX_DOCUMENT_BYTES // 2**20} MiB or {MAX_XML_PARTS:,} parts"
        raise Rejected("too_large", f"the document has more than {limit}")
    content.meter.count(parts=nodes)
    declared = None if content.is_transcoded else declared_encoding(data)
    return parse(data, declared or "utf-8", 1)


def place_of(content: Content, element: Element) -> str:
    return f"{content.name}:{element.sourceline}"


def error(where: str, cause: object) -> SettingsError:
    return SettingsError(_LINE.sub(r", line \1", where) + f": {cause}")


def node_at(where: str, scheme: Scheme, text: str) -> str:
    """Return a place in the tree, and give a misspelled one its line."""
    try:
        return scheme.node(text)
    except SymbolError as cause:
        raise error(where, cause) from None


def _rows(lines: Lines) -> Iterator[Row]:
    for line in lines:
        if isinstance(line, Problem):
            raise _error_for(line)
        cells = [cell if isinstance(cell, str) else _text(cell) for cell in line.cells]
        if "".join(cells).strip():
            yield Row(cells, line.where)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


def _error_for(problem: Problem) -> SettingsError:
    is_undecoded = problem.reason == "invalid_encoding"
    return error(problem.where, "not UTF-8; save it as UTF-8" if is_undecoded else problem.detail)
