"""Read a concordance: the offices' XML, or a table of old labels and their successors."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from daemon.formats.files import Content
from daemon.formats.kinds import Format
from daemon.formats.xml_parsing import Element
from daemon.schemes.files.columns import Table, tables_of
from daemon.schemes.files.source import error, place_of, read_parts, xml_in
from daemon.schemes.revisions import Moves
from daemon.schemes.scheme import Scheme
from daemon.schemes.spelling import SymbolError

_HEADERS = {
    "old": r"(?:old|from|alt|ancien)(?:[ _-].*)?|label|.*(?:旧|改正前|変更前|移行元).*",
    "new": r"(?:new|to|successors?|transferred|neu|nouveau)(?:[ _-].*|[0-9]+)?"
    "|.*(?:新|改正後|変更後|移行先).*",
    "change": "modification|amendment(?:[ _-]type)?|change|type[*]?|種別|区分|改正種別",
}
# Of the entries without a successor only these retire a symbol; the CPC freezes before it deletes.
_RETIRED = ("d", "f")
_NARROWED = "c"
_EDITION = re.compile(r"(?:19|20)[0-9]{2}(?:\.[0-9]{2})?")
"""Under headers such as "IPC 2023.01", the earliest edition has the old symbols."""
_NEXT_SYMBOL = re.compile(r"[;\n、]|, ?(?=[A-HY][0-9]{2}[A-Z])")


class _Move(NamedTuple):
    where: str
    old: str
    new: list[str]
    change: str = ""
    """The office's letter for it, if there is one."""


def read_concordance(path: Path, scheme: Scheme) -> Moves:
    """Rows that share an old label add up to a split; a row with no successor is a deletion."""
    moves: Moves = {}
    for where, written, successors, change in read_parts(path, partial(_moves, scheme=scheme)):
        if not successors and change not in ("", *_RETIRED):
            continue
        try:
            old, *new = map(scheme.normalise, (written, *successors))
        except SymbolError as cause:
            raise error(where, cause) from None
        # A symbol whose scope has changed lives on, even where it is not among its successors.
        if change == _NARROWED and old not in new:
            new.insert(0, old)
        if old in moves and bool(moves[old]) != bool(new):
            raise error(where, f"{old} is both deleted and moved")
        moves[old] = tuple(dict.fromkeys([*moves.get(old, ()), *new]))
    if not moves:
        raise error(str(path), f"no row starts with a {scheme.name} symbol")
    return moves


def lists_every_symbol(path: Path) -> bool:
    """Whether it is an office's XML, which names each retired symbol and not only its parent."""
    return all(read_parts(path, lambda content: iter([content.format is Format.XML])))


def _moves(content: Content, scheme: Scheme) -> Iterator[_Move]:
    if content.format is Format.XML:
        yield from _xml_moves(content)
        return
    for table in tables_of(content, scheme, _HEADERS):
        yield from _table_moves(table, scheme)


def _table_moves(table: Table, scheme: Scheme) -> Iterator[_Move]:
    old_at, unread, change_at = _columns(table, scheme)
    old = ""
    for row in table.rows:
        cells = row.cells + [""] * len(table.fields)
        successors = [cell for at, cell in enumerate(cells) if cell and at not in unread]
        # A spreadsheet merges the cells of a symbol that is split over several rows.
        old = cells[old_at] or old
        if not scheme.is_own:
            old, *parts = (
                part.strip() for cell in [old, *successors] for part in _NEXT_SYMBOL.split(cell)
            )
            successors = list(filter(None, parts))
        letter = "" if change_at is None else cells[change_at].lower()
        if cells[old_at] or successors:
            yield _Move(row.where, old, successors, letter if len(letter) == 1 else "")


def _columns(table: Table, scheme: Scheme) -> tuple[int, set[int], int | None]:
    """Return the column of old labels, all that hold no successor, and that of the change."""
    fields = table.fields
    if not fields:
        return 0, {0}, None
    listed = set(table.symbol_columns(scheme))
    filled = {at for row in table.sample for at, cell in enumerate(row) if cell}
    # "Old title" stands beside "Old symbol", and only the cells tell which is which.
    fit = [at for at in range(len(fields)) if scheme.is_own or at in listed or at not in filled]
    olds = [at for at in fit if fields[at] == "old"] or [at for at in fit if fields[at] != "new"]
    editions = [_EDITION.search(table.names[at]) for at in olds]
    if all(editions):
        olds = [at for _, at in sorted(zip((e[0] for e in editions if e), olds, strict=True))]
    if not olds:
        raise error(table.where, "the header has no column named old")
    news = [at for at in fit if fields[at] == "new"]
    if scheme.is_own and fields.count("old") > 1:
        news = news[:1]
    news = news or [at for at in fit if at != olds[0] and not fields[at]]
    if not news and len(fields) > 1:
        raise error(table.where, "no column holds successors; name it new")
    unread = set(range(len(fields))) - set(news)
    return olds[0], unread, fields.index("change") if "change" in fields else None


def _xml_moves(content: Content) -> Iterator[_Move]:
    root = xml_in(content)
    if root.tag not in ("IPCConcordanceList", "revision-concordance-table"):
        cause = f"<{root.tag}> is neither <IPCConcordanceList> nor <revision-concordance-table>"
        raise error(place_of(content, root), cause)
    for item in root.iter("concordance", "revision-concordance-item"):
        change, old, new = _ipc_item(item) if item.tag == "concordance" else _cpc_item(item)
        yield _Move(place_of(content, item), old, new, change.lower())


def _ipc_item(item: Element) -> tuple[str, str, list[str]]:
    new = [each.get("to-symbol") or "?" for each in item.iter("concordance-to")]
    return item.get("modification", "d"), item.get("from-symbol", ""), new


def _cpc_item(item: Element) -> tuple[str, str, list[str]]:
    new = [each.text or "?" for each in item.iter("target-symbol")]
    return item.get("amendment-type", "D"), item.findtext("classification-symbol", ""), new
