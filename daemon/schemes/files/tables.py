"""Schemes in lines of text: the offices' title lists, F-term trees and plain tables."""

import re
from collections.abc import Iterator

import orjson

from daemon.formats.delimited import Dialect
from daemon.formats.files import Content
from daemon.formats.kinds import Format
from daemon.formats.limits import MAX_RECORD_BYTES, check_parts, count_marks
from daemon.schemes.edition import Entry
from daemon.schemes.files.columns import LABEL_HEADERS, Table, tables_of
from daemon.schemes.files.source import Row, error, node_at, tables_in
from daemon.schemes.scheme import Scheme

Entries = Iterator[tuple[str, Entry]]
"""Each with its place."""

_HEADERS = {
    "title": "title|name|titel|titre|タイトル|名称",
    "parent": "parent(?:[ _-]?(?:label|symbol|code|id))?|親|上位",
    "description": "description|説明",
}
_MOST_LINES = 100
_TABS = Dialect("\t", is_quoted=False)
_STARTS_WITH_SYMBOL = re.compile(rb"\W*[A-HY](?:[0-9]{2}[^\t\n]*)?\t")
_LEVEL = re.compile("[0-9]{0,2}")
_WIPO_SYMBOL = re.compile(rb"^[A-H][0-9]{2}[A-Z][0-9]{10}\t", re.MULTILINE)
_DOTS = re.compile(rb"^[A-HY][^\t\n]*\t[0-9]{1,2}\t|\A\W*[A-HY]\w{0,3}\t\t\S", re.MULTILINE)
_ONLY_CPC = re.compile(r"Y(?:[0-9]|$)|[A-H][0-9]{2}[A-Z]2[0-9]{3}/")
_PARENTHESES = re.compile(r"\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_REFERENCE = re.compile(r"\b[A-HY][0-9]{2}(?:[A-Z](?:[0-9]{10}|[0-9]+/[0-9]+)?)?\b")


def read_table(content: Content, scheme: Scheme) -> Entries:
    if not scheme.is_own and content.format is Format.JSON_LINES:
        return _json_lines(content, scheme)
    is_list = not scheme.is_own and _STARTS_WITH_SYMBOL.match(content.head)
    if is_list and _DOTS.search(content.head):
        return _cpc_titles(content, scheme)
    if is_list and _WIPO_SYMBOL.search(content.head):
        return _ipc_titles(content, scheme)
    return _plain_tables(content, scheme)


def refuse_cpc(where: str, scheme: Scheme) -> None:
    """Most of the CPC's subgroups are its own, and nothing in their spelling says so."""
    if scheme.name in ("ipc", "fi"):
        raise error(
            where,
            f"this file is the CPC's, which has symbols that {scheme.name} lacks. List it under "
            f"schemes.cpc.files, and give {scheme.name} WIPO's ipc_scheme zip; `patentd init` "
            "fetches the IPC's titles",
        )


def without_references(title: str) -> str:
    """Drop the pointers to other places, and the braces around text that only the CPC has.

    >>> without_references("{(Meth)acrylates (paints C09D)}; Esters {(C08F2/00 comes first)}")
    '(Meth)acrylates; Esters'
    """
    if "(" in title:
        title = _PARENTHESES.sub(lambda part: "" if _REFERENCE.search(part[0]) else part[0], title)
    return " ".join(title.replace("{", "").replace("}", "").split()).replace(" ;", ";")


def _cpc_titles(content: Content, scheme: Scheme) -> Entries:
    """A subgroup's parent is the last entry before it that has one dot fewer."""
    above: list[str] = []
    for written, where in _tab_rows(content):
        cells = [cell.strip() for cell in written]
        if len(cells) != 3 or not _LEVEL.fullmatch(cells[1]):
            raise error(where, "expected a symbol, a number of dots and a title, between tabs")
        if scheme.name != "cpc" and ("{" in cells[2] or _ONLY_CPC.match(cells[0])):
            refuse_cpc(content.name, scheme)
        label, dots = node_at(where, scheme, cells[0]), int(cells[1] or 0)
        if dots > len(above):
            raise error(where, f"{label} has {dots} dots, but no parent with {dots - 1}")
        parent = above[dots - 1] if dots else None
        above[dots:] = [label] if cells[1] else []
        yield where, Entry(label, without_references(cells[2]), parent)


def _ipc_titles(content: Content, scheme: Scheme) -> Entries:
    for (symbol, *title), where in _with_indented_lines(_tab_rows(content)):
        if not title:
            raise error(where, "expected a symbol, a tab and a title")
        label = node_at(where, scheme, symbol)
        yield (
            where,
            Entry(label, without_references(" ".join(title)), borrowed=scheme.name != "ipc"),
        )


def _tab_rows(content: Content) -> Iterator[Row]:
    for rows in tables_in(content, _TABS):
        yield from rows


def _with_indented_lines(rows: Iterator[Row]) -> Iterator[Row]:
    """A title may go on over such lines."""
    last = None
    for row in rows:
        if last and row.cells[0].startswith(" "):
            last.cells.extend(row.cells)
            if len(last.cells) > _MOST_LINES:
                raise error(last.where, f"the title has over {_MOST_LINES} lines")
            continue
        if last:
            yield last
        last = row
    if last:
        yield last


def _json_lines(content: Content, scheme: Scheme) -> Entries:
    number = 0
    while line := content.stream.readline(MAX_RECORD_BYTES):
        number += 1
        content.meter.count(records=1)
        where = f"{content.name}:{number}"
        if not line.strip():
            continue
        try:
            check_parts(count_marks(line, b",[{"), "line", "values")
            node = orjson.loads(line.decode("utf-8-sig"))
            cells = node["code"], node["label"], node.get("parent"), node.get("description")
            code, title, parent, description = ((cell or "").strip() for cell in cells)
        except UnicodeError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise error(where, "expected a JSON object with `code` and `label`") from None
        label, above = (
            node_at(where, scheme, code),
            node_at(where, scheme, parent) if parent else None,
        )
        yield where, Entry(label, title, above, description)


def _plain_tables(content: Content, scheme: Scheme) -> Entries:
    headers = {"label": f"{LABEL_HEADERS}|{re.escape(scheme.name.lower())}", **_HEADERS}
    for found in tables_of(content, scheme, headers):
        table = found._replace(fields=_fields(found, scheme))
        for row in table.rows:
            cells = table.cells_by_field(row)
            title, description = (
                " ".join(cells.get(each, "").split()) for each in ("title", "description")
            )
            if _ONLY_CPC.match(cells["label"]):
                refuse_cpc(content.name, scheme)
            label = node_at(row.where, scheme, cells["label"])
            parent = node_at(row.where, scheme, cells["parent"]) if cells.get("parent") else None
            title = title if scheme.is_own else without_references(title)
            yield row.where, Entry(label, title, parent, description)


def _fields(table: Table, scheme: Scheme) -> list[str]:
    """An office's symbols show their column, whatever its header."""
    if not table.fields:
        return ["label", "title", "parent"]
    fields = list(table.fields)
    if "label" not in fields:
        unnamed = [at for at in table.symbol_columns(scheme) if fields[at : at + 1] == [""]]
        if not unnamed:
            raise error(table.where, "the header has no column named label")
        fields[unnamed[0]] = "label"
    if "parent" not in fields and (at := _column_of_parents(table, fields)) is not None:
        fields[at] = "parent"
    if not {"title", "description"} & set(fields) and fields.count("") == 1 and not scheme.is_own:
        fields[fields.index("")] = "title"
    return fields


def _column_of_parents(table: Table, fields: list[str]) -> int | None:
    """Under an unknown header, it shows by holding other rows' labels, and none for a root."""
    rows, own = [row + [""] * len(fields) for row in table.sample], fields.index("label")
    labels = {row[own] for row in rows}
    for at in (at for at, field in enumerate(fields) if not field):
        cells = {row[at] for row in rows}
        if {""} < cells <= {"", *labels} and all(row[at] != row[own] for row in rows):
            return at
    return None
