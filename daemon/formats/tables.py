"""A table as rows of cells, whichever kind of file it came from."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from daemon.formats.problems import Problem

MAX_ROWS_ABOVE_HEADER = 30

HeaderScore = Callable[[Sequence[object]], float]
"""How much a row looks like the header that is sought: 0 not at all, and infinite if it is."""


class Line(NamedTuple):
    cells: Sequence[object]
    where: str
    is_ended: bool = True
    """False for a last line of text that has no line end, and so may be cut short."""


Lines = Iterator[Line | Problem]


class Sheet(NamedTuple):
    name: str
    lines: Lines


def is_duration(days: float) -> bool:
    """A workbook stores 30:00 hours as it stores a date in its first year."""
    return 1 <= days < 366
