"""Stream the XML parts of a workbook. No tree is built, since a part may be of any size."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from daemon.formats.limits import check_text
from daemon.formats.streams import Meter, Stream
from daemon.runtime.errors import Rejected

MAX_TAG_BYTES = 2**20
MAX_DEPTH = 100
MAX_NAMES = 10_000

_CHUNK_BYTES = 2**16


class Closed(NamedTuple):
    """An element that has ended. `text` is what follows its last child."""

    name: str
    parent: str
    attributes: dict[str, str]
    text: str


def elements(part: Stream, meter: Meter) -> Iterator[Closed]:
    """Yield each element as it ends, named without its prefix."""
    opened: list[tuple[str, dict[str, str]]] = [("", {})]
    closed: list[Closed] = []
    text: list[str] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        opened.append((name.rpartition(":")[2], attributes))
        text.clear()

    def end(_: str) -> None:
        name, attributes = opened.pop()
        closed.append(Closed(name, opened[-1][0], attributes, "".join(text)))
        text.clear()

    def refuse_doctype(*_: object) -> None:
        raise ValueError("the format allows no DOCTYPE, whose entities could expand")

    names: dict[str, str] = {}
    parser = expat.ParserCreate(intern=names)
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = text.append
    parser.StartDoctypeDeclHandler = refuse_doctype
    size = 0
    while chunk := part.read(_CHUNK_BYTES):
        size += len(chunk)
        parser.Parse(chunk)
        unparsed = size - parser.CurrentByteIndex
        if unparsed > MAX_TAG_BYTES or len(opened) > MAX_DEPTH or len(names) > MAX_NAMES:
            raise Rejected("too_large", "the workbook's tags are too long, deep or varied")
        check_text(sum(map(len, text)), "cell")
        meter.count(parts=len(closed))
        yield from closed
        closed.clear()
    parser.Parse(b"", True)
    yield from closed
