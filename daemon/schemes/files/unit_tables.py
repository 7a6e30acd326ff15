"""A table of symbols and the examining units that handle them."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from daemon.formats.files import Content
from daemon.schemes.files.columns import LABEL_HEADERS, Table, tables_of
from daemon.schemes.files.source import error, node_at, read_parts
from daemon.schemes.scheme import Scheme

MAX_NAME_LENGTH = 256

_UNIT_HEADERS = "(?:examining |art )?unit(?:[ _]name)?|division|department|team|担当|審査室|部署"


def listed_units(scheme: Scheme, path: Path) -> dict[str, str]:
    listed: dict[str, str] = {}
    for where, symbol, name in read_parts(path, partial(_rows, scheme=scheme)):
        if not name:
            raise error(where, "expected a symbol and a unit's name")
        if len(name := " ".join(name.split())) > MAX_NAME_LENGTH:
            raise error(where, f"the unit's name is longer than {MAX_NAME_LENGTH} characters")
        place = node_at(where, scheme, symbol)
        if listed.setdefault(place, name) != name:
            raise error(where, f"{place!r} already belongs to {listed[place]!r}")
    if not listed:
        raise error(str(path), "lists no unit")
    return listed


def _rows(content: Content, scheme: Scheme) -> Iterator[tuple[str, str, str]]:
    headers = {"symbol": f"{LABEL_HEADERS}|{re.escape(scheme.name.lower())}", "unit": _UNIT_HEADERS}
    for found in tables_of(content, scheme, headers):
        table = found._replace(fields=_fields(found, scheme))
        for row in table.rows:
            cells = table.cells_by_field(row)
            yield row.where, cells["symbol"], cells["unit"]


def _fields(table: Table, scheme: Scheme) -> list[str]:
    """Of two columns, one shows what the other is."""
    fields = list(table.fields) or ["", ""]
    unnamed = [at for at, field in enumerate(fields) if not field]
    if "symbol" not in fields and unnamed:
        shown = (at for at in table.symbol_columns(scheme) if at in unnamed)
        at = next(shown, unnamed[0] if len(fields) == 2 or not scheme.is_own else None)
        if at is not None:
            fields[at] = "symbol"
    if "unit" not in fields and fields.count("") == 1:
        fields[fields.index("")] = "unit"
    if missing := [field for field in ("symbol", "unit") if field not in fields]:
        raise error(table.where, f"the header has no column named {missing[0]}")
    return fields
