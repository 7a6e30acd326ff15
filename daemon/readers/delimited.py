"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

from daemon.readers.advice import no_header, shortened
from daemon.readers.columns import find_header
from daemon.readers.limits import check_parts, check_text
from daemon.readers.records import Problem, ReadOptions, undecodable
from daemon.readers.rows import Row
from daemon.readers.streams import CHUNK_BYTES, Meter, Stream, stream_of
from daemon.readers.tables import MAX_ROWS_ABOVE_HEADER, read_table
from daemon.readers.versions import Item
from daemon.records.messages import MAX_RECORD_BYTES
from daemon.runtime.errors import Rejected

_DELIMITERS = ",\t;|"
_HEAD_BYTES = 2**16
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_delimited(stream: Stream, name: str, options: ReadOptions, meter: Meter) -> Iterator[Item]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    head = stream.read(_HEAD_BYTES)
    sample = head.decode("utf-8-sig", "surrogateescape")
    if not sample.strip() and not stream.peek(1):
        return
    try:
        delimiter, width = _layout(sample, options)
    except Rejected as rejection:
        # The sample may end inside a character.
        if rejection.reason == "unknown_columns" and _UNDECODED.search(sample[:-3]):
            raise UnicodeError from None
        raise
    text = io.TextIOWrapper(stream_of(stream.read1, head), "utf-8-sig", "surrogateescape")
    rows = _rows(_Lines(text, delimiter, meter), delimiter, width, name, options)
    yield from read_table(rows, options, meter)


def _layout(sample: str, options: ReadOptions) -> tuple[str, int]:
    """Return the delimiter under which a header appears, and the header's width."""
    seen: dict[str, list[list[str]]] = {delimiter: [] for delimiter in _DELIMITERS}
    for delimiter in _DELIMITERS:
        lines = io.StringIO(sample, newline=None)
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for row in islice(rows, MAX_ROWS_ABOVE_HEADER + 1):
            if find_header(row, options):
                # A header that cannot be read may be the very one that holds the labels.
                if _UNDECODED.search("".join(row)):
                    raise UnicodeError
                return delimiter, max(at for at, header in enumerate(row, 1) if header.strip())
            seen[delimiter].append(shortened(row))
    raise no_header(max(seen.values(), key=_evenness), options)


def _evenness(rows: list[list[str]]) -> tuple[int, int]:
    """Under the right delimiter, the most rows are equally wide."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


class _Lines:
    """The lines of a file, able to go back to the second line of a broken row."""

    def __init__(self, text: io.TextIOWrapper, delimiter: str, meter: Meter) -> None:
        self._text = text
        self._delimiter = delimiter
        self._meter = meter
        self._again: deque[str] = deque()
        self._size = self._parts = 0
        self.row: list[str] = []
        self.number = 1

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else self._text.readline(MAX_RECORD_BYTES + 1)
        if not line or line == "\x1a":
            raise StopIteration
        self.row.append(line)
        self._size += len(line)
        if self._size > MAX_RECORD_BYTES:
            while len(self.row[-1]) > MAX_RECORD_BYTES and line and not line.endswith("\n"):
                line = self._text.readline(CHUNK_BYTES)
        check_text(self._size, "row")
        parts = 1 + self.row[-1].count(self._delimiter)
        self._parts += parts
        check_parts(self._parts, "row", "separators or lines")
        self._meter.count(parts=parts)
        return line

    def next_row(self) -> None:
        self.number += len(self.row)
        self.row, self._size, self._parts = [], 0, 0

    def give_back_all_but_first(self) -> None:
        self._again.extendleft(reversed(self.row[1:]))
        del self.row[1:]


def _rows(
    lines: _Lines, delimiter: str, width: int, name: str, options: ReadOptions
) -> Iterator[Row | Problem]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        lines.next_row()
        where = f"{name}:{lines.number}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except Rejected as rejection:
            if rejection.reason != "too_large":
                raise
            lines.give_back_all_but_first()
            yield Problem(where, rejection.reason, rejection.detail)
            continue
        except csv.Error:
            # An unclosed quote has swallowed the rows after it, which are read again.
            lines.give_back_all_but_first()
            cells = lines.row[0].rstrip("\n").split(delimiter)
            # Most TSV writers quote nothing, so there a quote is only a character.
            if delimiter != "\t" or len(cells) < width:
                detail = "a quote is not closed or not doubled, or the file is cut short"
                yield Problem(where, "invalid_row", detail)
                continue
        # Some writers leave out empty cells at the end of a row, but they do end the line.
        if len(cells) < width and not lines.row[-1].endswith("\n") and "".join(cells).strip():
            detail = f"the file is cut short: its last row has {len(cells)} of {width} cells"
            yield Problem(where, "invalid_row", f"{detail} and no line end")
        elif any(_UNDECODED.search(line) for line in lines.row if not line.isascii()):
            yield undecodable(where, options.encoding)
        else:
            yield Row(cells, where)
