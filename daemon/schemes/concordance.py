"""Read a concordance table: on each row an old symbol, then its successors."""

import csv
import io
import re
from pathlib import Path

from daemon.errors import SettingsError
from daemon.schemes.spelling import SymbolError, normalise


def read_concordance(path: Path, scheme: str) -> dict[str, tuple[str, ...]]:
    """Rows that share an old symbol add up to a split; a row with no successor is a deletion."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise SettingsError(f"{path}: not UTF-8; save it as UTF-8") from None
    rows = csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text else ",", strict=True)
    moves: dict[str, tuple[str, ...]] = {}
    try:
        for row in rows:
            cells = [part.strip() for cell in row for part in cell.split(";")]
            is_header = not moves and not re.search(r"\d\d", "".join(cells[:1]))
            if not any(cells) or is_header:
                continue
            old, new = normalise(scheme, cells[0]), [normalise(scheme, c) for c in cells[1:] if c]
            if old in moves and bool(moves[old]) != bool(new):
                raise SymbolError(f"{old} is both deleted and moved")
            moves[old] = tuple(dict.fromkeys([*moves.get(old, ()), *new]))
    except (SymbolError, csv.Error) as error:
        raise SettingsError(f"{path}, line {rows.line_num}: {error}") from None
    if not moves:
        raise SettingsError(f"{path}: no row starts with a {scheme} symbol")
    return moves
