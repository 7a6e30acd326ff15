"""Read a concordance: the offices' XML, or a table of an old label and then its successors."""

import re
from collections.abc import Iterator
from pathlib import Path

from daemon.schemes.files.source import Element, Source, line_of
from daemon.schemes.revisions import Moves
from daemon.schemes.scheme import Scheme

_Rows = Iterator[tuple[int | None, list[str]]]
_OWN_HEADERS = ("old", "from", "label")
# Of the entries without a successor only these retire a symbol; the CPC freezes before it deletes.
_RETIRED = ("d", "f")


def read_concordance(path: Path, scheme: Scheme) -> Moves:
    """Rows that share an old label add up to a split; a row with no successor is a deletion."""
    source = Source.read(path)
    rows = _xml_rows(source) if source.starts_with(b"<") else _table_rows(source, scheme)
    moves: Moves = {}
    for line, cells in rows:
        with source.at(line):
            old = scheme.normalise(cells[0])
            new = [scheme.normalise(cell) for cell in cells[1:] if cell]
        if old in moves and bool(moves[old]) != bool(new):
            raise source.error(line, f"{old} is both deleted and moved")
        moves[old] = tuple(dict.fromkeys([*moves.get(old, ()), *new]))
    if not moves:
        raise source.error(None, f"no row starts with a {scheme.name} symbol")
    return moves


def _table_rows(source: Source, scheme: Scheme) -> _Rows:
    in_header = True
    for line, cells in source.rows(delimiters="\t"):
        if scheme.is_own:
            in_header = in_header and cells[0].lower() in _OWN_HEADERS
        else:
            cells = [part.strip() for cell in cells for part in cell.split(";")]
            in_header = in_header and not re.search(r"\d\d", cells[0])
        if any(cells) and not in_header:
            yield line, cells


def _xml_rows(source: Source) -> _Rows:
    root = source.xml()
    if root.tag not in ("IPCConcordanceList", "revision-concordance-table"):
        cause = f"<{root.tag}> is neither <IPCConcordanceList> nor <revision-concordance-table>"
        raise source.error(line_of(root), cause)
    for item in root.iter("concordance", "revision-concordance-item"):
        change, old, new = _ipc_item(item) if item.tag == "concordance" else _cpc_item(item)
        if new or change.lower() in _RETIRED:
            yield line_of(item), [old, *new]


def _ipc_item(item: Element) -> tuple[str, str, list[str]]:
    new = [each.get("to-symbol") or "?" for each in item.iter("concordance-to")]
    return item.get("modification", "d"), item.get("from-symbol", ""), new


def _cpc_item(item: Element) -> tuple[str, str, list[str]]:
    new = [each.text or "?" for each in item.iter("target-symbol")]
    return item.get("amendment-type", "D"), item.findtext("classification-symbol", ""), new
