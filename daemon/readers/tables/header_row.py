"""Find the header among the first rows of a table."""

import math
import re
from collections.abc import Sequence

from daemon.readers.records import ReadOptions
from daemon.readers.tables.columns import MAX_COLUMNS, is_enough, named_columns
from daemon.readers.tables.recognition import contents
from daemon.readers.tables.vocabulary import MAX_HEADER_LENGTH, concepts_in, header_key

Cells = Sequence[object]

_DATE = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")


def header_score(row: Cells, options: ReadOptions) -> float:
    """Count the cells that read as headers. A row of standard ones leaves no doubt."""
    texts = _filled(row)
    if len(texts) < 2:
        return 0
    if is_enough(named_columns(row, options)[1], options):
        return math.inf
    if _is_data(texts):
        return 0
    asked = set(map(header_key, options.columns.values()))
    score = sum(bool(concepts_in(text)) or header_key(text) in asked for text in texts)
    return score if score > 1 else 0


def header_place(rows: Sequence[Cells], options: ReadOptions) -> int | None:
    """Return which row is the header, or None if the table starts with a patent."""
    scores = []
    for at, row in enumerate(rows):
        scores.append(header_score(row, options))
        if scores[-1] == math.inf:
            return at
    filled = list(map(_filled, rows))
    half = max(map(len, filled)) / 2
    wide = [at for at, texts in enumerate(filled) if len(texts) > half]
    first = next((at for at in wide if _is_data(filled[at])), len(rows))
    above = [at for at in range(first) if scores[at] or at in wide]
    if not above:
        return None if wide else 0
    return max(above, key=lambda at: (scores[at], len(filled[at])))


def _filled(row: Cells) -> list[str]:
    texts = (str(cell).strip() for cell in row[:MAX_COLUMNS] if cell is not None)
    return list(filter(None, texts))


def _is_data(texts: list[str]) -> bool:
    return any(
        len(text) > MAX_HEADER_LENGTH or _DATE.match(text) or contents.is_publication(text)
        for text in texts
    ) or 4 * sum(map(contents.is_symbol, texts)) >= len(texts)
