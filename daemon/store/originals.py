"""The user's own cells, as they came in a table. They are patent text."""

from collections.abc import Iterator, Sequence, Set
from datetime import datetime
from typing import Any

import orjson

from daemon.store.database import Database

_PAGE = 1000


def to_json(cell: object) -> Any:
    """Keep a workbook's numbers and times what they are. Anything else becomes text."""
    if isinstance(cell, datetime):
        return {"time": cell.isoformat()}
    if isinstance(cell, list):
        return "; ".join(map(str, cell))
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    is_plain = isinstance(cell, str | float | None) or (isinstance(cell, int) and abs(cell) < 2**53)
    return cell if is_plain else str(cell)


class Originals:
    """All tables add up to one sheet, whose rows and columns stay in the order that they came."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._sql = database.sql

    def headers(self) -> list[str]:
        query = "SELECT header FROM original_columns ORDER BY seq"
        return [header for (header,) in self._sql.execute(query)]

    def columns_of(self, headers: Sequence[str]) -> list[int]:
        """Return each header's place in the sheet, and add those that it lacks."""
        known = self.headers()
        free: dict[str, list[int]] = {}
        for place, header in enumerate(known):
            free.setdefault(header, []).append(place)
        places = []
        for header in headers:
            if not free.get(header):
                free[header] = [len(known)]
                self._database.insert("original_columns", (len(known), header))
                known.append(header)
            places.append(free[header].pop(0))
        return places

    def keep(self, patent_id: str, name: str, siblings: Set[str], cells: dict[int, Any]) -> None:
        """Update the patent's likest row, which keeps the cells that this one lacks.

        `name` is a digest, so that a row which came before undoes nothing. `siblings` are the names
        of its table's rows for this patent, which it must not update. With none it is a new row.
        """
        query = "SELECT 1 FROM originals WHERE id = ? AND instr(names, ?)"
        if self._sql.execute(query, (patent_id, f" {name} ")).fetchone():
            return
        given = {str(place): cell for place, cell in cells.items() if cell not in (None, "")}
        query = "SELECT seq, names, cells FROM originals WHERE id = ? ORDER BY seq"
        free = siblings and [
            (seq, names, orjson.loads(packed))
            for seq, names, packed in self._sql.execute(query, (patent_id,))
            if siblings.isdisjoint(names.split())
        ]
        if free:
            seq, names, stored = max(
                free, key=lambda row: sum(row[2].get(at) == cell for at, cell in given.items())
            )
        else:
            (seq,) = self._sql.execute("SELECT coalesce(max(seq), 0) + 1 FROM originals").fetchone()
            names, stored = " ", {}
        row = seq, patent_id, f"{names}{name} ", orjson.dumps(stored | given)
        self._database.insert("originals", row, replace=True)

    def drop(self, patent_id: str) -> None:
        self._sql.execute("DELETE FROM originals WHERE id = ?", (patent_id,))

    def has(self, patent_id: str) -> bool:
        query = "SELECT 1 FROM originals WHERE id = ?"
        return bool(self._sql.execute(query, (patent_id,)).fetchone())

    def rows(self, width: int) -> Iterator[tuple[str, list[Any]]]:
        """Yield each row's patent and cells, in pages, so that no cursor stays open."""
        query = f"SELECT seq, id, cells FROM originals WHERE seq > ? ORDER BY seq LIMIT {_PAGE}"
        after = 0
        while page := self._sql.execute(query, (after,)).fetchall():
            for _, patent_id, packed in page:
                cells = orjson.loads(packed)
                yield patent_id, [_from_json(cells.get(str(place))) for place in range(width)]
            after = page[-1][0]


def _from_json(cell: Any) -> Any:
    return datetime.fromisoformat(cell["time"]) if isinstance(cell, dict) else cell
