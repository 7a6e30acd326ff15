"""CSV and TSV files."""

import csv
import io
import math
import re
from collections import Counter, deque
from functools import partial
from itertools import islice
from typing import NamedTuple

from daemon.formats.limits import MAX_PARTS, MAX_RECORD_BYTES, check_parts, check_text
from daemon.formats.problems import Problem, undecodable
from daemon.formats.streams import CHUNK_BYTES, Meter, Stream, stream_of
from daemon.formats.tables import MAX_ROWS_ABOVE_HEADER, HeaderScore, Line, Lines
from daemon.runtime.errors import Rejected

_HEAD_BYTES = 2**16
_LINE_ENDS = ("\n", "\r")
_UNDECODED = re.compile("[\udc80-\udcff]")
_NAMED_DELIMITER = re.compile(r'"?sep=([^\w\r\n"])"?[,;\t]*[\r\n]', re.IGNORECASE)
# What keeps a spreadsheet from taking a cell for a formula.
_GUARDED = re.compile(r"'+(?:[\t\r]|\s*[=+\-@＝＋－＠])")


class Dialect(NamedTuple):
    delimiter: str
    width: int = 0
    is_quoted: bool = True


def read_delimited(
    stream: Stream, name: str, meter: Meter, encoding: str | None, dialect: Dialect | HeaderScore
) -> Lines:
    """Yield the rows. Given no dialect, take the one under which a header appears."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    head = stream.read(_HEAD_BYTES)
    sample = head.decode("utf-8-sig", "surrogateescape")
    if not sample.strip() and not stream.peek(1):
        return
    named = _NAMED_DELIMITER.match(sample)
    if not isinstance(dialect, Dialect):
        dialect = _dialect(sample, named[1] if named else ",\t;|", dialect)
    text = io.TextIOWrapper(stream_of(stream.read1, head), "utf-8-sig", "surrogateescape", "")
    if not dialect.is_quoted:
        yield from _unquoted_rows(text, dialect.delimiter, name, meter, encoding)
        return
    rows = _rows(_Lines(text, dialect.delimiter, meter), dialect, name, encoding)
    yield from islice(rows, bool(named), None)


def _dialect(sample: str, delimiters: str, score: HeaderScore) -> Dialect:
    seen: dict[str, list[list[str]]] = {}
    best, header, delimiter = 0.0, list[str](), ""
    for each in delimiters:
        lines = io.StringIO(sample, newline=None)
        rows = csv.reader(lines, delimiter=each, skipinitialspace=True)
        seen[each] = [row for row in islice(rows, MAX_ROWS_ABOVE_HEADER + 1) if row]
        for row in seen[each]:
            if best < math.inf and (found := score(row)) > best:
                best, header, delimiter = found, row, each
        if best == math.inf:
            break
    # A header that cannot be read may be the very one that holds the labels.
    # The sample may end inside a character.
    if _UNDECODED.search("".join(header) or sample[:-3]):
        raise UnicodeError
    if header:
        return Dialect(delimiter, max(at for at, name in enumerate(header, 1) if name.strip()))
    # A cell is likelier to hold a comma than a tab, and a bar most often parts a list.
    widths = {each: _commonest_width(seen[each]) for each in "\t,;" if each in seen}
    even = [each for each in widths if widths[each][0]]
    delimiter = max(even, key=lambda each: widths[each][0], default=delimiters[0])
    return Dialect(delimiter, widths[delimiter][1] if even else 0)


def _commonest_width(rows: list[list[str]]) -> tuple[int, int]:
    """Return how many rows are equally wide, and how wide. A stray mark in a list makes none."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or (len(rows[0]) == 1 and 2 * widths.total() < len(rows)):
        return 0, 0
    width, count = widths.most_common(1)[0]
    return count, width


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
            while len(self.row[-1]) > MAX_RECORD_BYTES and line and not line.endswith(_LINE_ENDS):
                line = self._text.readline(CHUNK_BYTES)
        check_text(self._size, "row")
        parts = 1 + self.row[-1].count(self._delimiter)
        self._parts += parts
        check_parts(self._parts, "row", "separators or lines")
        self._meter.count(parts=parts)
        return line

    def next_row(self) -> None:
        self._meter.count(records=1)
        self.number += len(self.row)
        self.row, self._size, self._parts = [], 0, 0

    def give_back_all_but_first(self) -> None:
        self._again.extendleft(reversed(self.row[1:]))
        del self.row[1:]


def _rows(lines: _Lines, dialect: Dialect, name: str, encoding: str | None) -> Lines:
    delimiter, width, _ = dialect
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
            cells = lines.row[0].rstrip("\r\n").split(delimiter)
            # Most TSV writers quote nothing, so there a quote is only a character.
            if delimiter != "\t" or len(cells) < width:
                detail = "a quote is not closed or not doubled, or the file is cut short"
                yield Problem(where, "invalid_row", detail)
                continue
        written = "".join(lines.row)
        if not written.isascii() and _UNDECODED.search(written):
            yield undecodable(where, encoding)
            continue
        if "'" in written:
            cells = [
                cell[1:] if cell[:1] == "'" and _GUARDED.match(cell) else cell for cell in cells
            ]
        yield Line(cells, where, written.endswith(_LINE_ENDS))


def _unquoted_rows(
    text: io.TextIOWrapper, delimiter: str, name: str, meter: Meter, encoding: str | None
) -> Lines:
    """Each line is a row, whatever quotation marks it holds."""
    for number, line in enumerate(iter(partial(text.readline, MAX_RECORD_BYTES + 1), ""), 1):
        if len(line) > MAX_PARTS:
            check_text(len(line), "row")
            check_parts(line.count(delimiter), "row", "separators")
        meter.count(records=1)
        if not line.isascii() and _UNDECODED.search(line):
            yield undecodable(f"{name}:{number}", encoding)
        else:
            yield Line(line.rstrip("\r\n").split(delimiter), f"{name}:{number}")
