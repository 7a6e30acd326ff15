"""Schemes in lines of text: the offices' title lists, F-term trees and plain tables."""

import re
from collections.abc import Iterator
from itertools import chain

import orjson

from daemon.schemes.edition import Entry
from daemon.schemes.files.source import Rows, Source
from daemon.schemes.scheme import Scheme

Entries = Iterator[tuple[int | None, Entry]]
"""Each with its line."""

LABEL_HEADERS = ("label", "symbol", "code")
_COLUMNS = ("label", "title", "parent", "description")
_SYNONYMS = dict.fromkeys(LABEL_HEADERS, "label") | {"name": "title"}
_WIPO_SYMBOL = re.compile(rb"^[A-H][0-9]{2}[A-Z][0-9]{10}\t", re.MULTILINE)
_DOTS = re.compile(rb"^[A-HY][^\t\n]*\t[0-9]{1,2}\t|\A\W*[A-HY]\w{0,3}\t\t\S", re.MULTILINE)
_PARENTHESES = re.compile(r"\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_REFERENCE = re.compile(r"\b[A-HY][0-9]{2}(?:[A-Z](?:[0-9]{10}|[0-9]+/[0-9]+)?)?\b")


def read_table(source: Source, scheme: Scheme) -> Entries:
    if not scheme.is_own and source.starts_with(b"{"):
        return _json_lines(source, scheme)
    if not scheme.is_own and _DOTS.search(source.data):
        return _cpc_titles(source, scheme)
    if not scheme.is_own and _WIPO_SYMBOL.search(source.data):
        return _ipc_titles(source, scheme)
    return _plain_table(source, scheme)


def without_references(title: str) -> str:
    """Drop the pointers to other places, and the braces around text that only the CPC has.

    >>> without_references("{(Meth)acrylates (paints C09D)}; Esters {(C08F2/00 comes first)}")
    '(Meth)acrylates; Esters'
    """
    if "(" in title:
        title = _PARENTHESES.sub(lambda part: "" if _REFERENCE.search(part[0]) else part[0], title)
    return " ".join(title.replace("{", "").replace("}", "").split()).replace(" ;", ";")


def _cpc_titles(source: Source, scheme: Scheme) -> Entries:
    """A subgroup's parent is the last entry before it that has one dot fewer."""
    above: list[str] = []
    for line, cells in source.rows(quoted_tabs=False):
        if len(cells) != 3 or not re.fullmatch("[0-9]{0,2}", cells[1]):
            raise source.error(
                line, "expected a symbol, a number of dots and a title, between tabs"
            )
        with source.at(line):
            label, dots = scheme.node(cells[0]), int(cells[1] or 0)
        if dots > len(above):
            raise source.error(line, f"{label} has {dots} dots, but no parent with {dots - 1}")
        parent = above[dots - 1] if dots else None
        above[dots:] = [label] if cells[1] else []
        yield line, Entry(label, without_references(cells[2]), parent)


def _ipc_titles(source: Source, scheme: Scheme) -> Entries:
    """A title may go on over indented lines."""
    line = 1
    for record in re.split(r"\n(?! )", source.text()):
        symbol, tab, title = record.partition("\t")
        if record.strip():
            if not tab:
                raise source.error(line, "expected a symbol, a tab and a title")
            with source.at(line):
                label = scheme.node(symbol)
            yield line, Entry(label, without_references(title), borrowed=scheme.name != "ipc")
        line += 1 + record.count("\n")


def _json_lines(source: Source, scheme: Scheme) -> Entries:
    for line, text in enumerate(source.text().split("\n"), 1):
        if not text.strip():
            continue
        try:
            node = orjson.loads(text)
            cells = node["code"], node["label"], node.get("parent"), node.get("description")
            code, title, parent, description = ((cell or "").strip() for cell in cells)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise source.error(line, "expected a JSON object with `code` and `label`") from None
        with source.at(line):
            label, above = scheme.node(code), scheme.node(parent) if parent else None
        yield line, Entry(label, title, above, description)


def _plain_table(source: Source, scheme: Scheme) -> Entries:
    columns, rows = _header(source, scheme)
    for line, cells in rows:
        if any(cells[len(columns) :]):
            cause = f"more cells than {', '.join(columns)}; quote a text that holds a comma"
            raise source.error(line, cause)
        row = dict.fromkeys(_COLUMNS, "") | dict(zip(columns, cells, strict=False))
        title, description = (" ".join(row[name].split()) for name in ("title", "description"))
        with source.at(line):
            label = scheme.node(row["label"])
            parent = scheme.node(row["parent"]) if row["parent"] else None
        title = title if scheme.is_own else without_references(title)
        yield line, Entry(label, title, parent, description)


def _header(source: Source, scheme: Scheme) -> tuple[list[str], Rows]:
    """Return the columns' names, and the rows below them. The header may be left out."""
    rows = source.rows()
    if (first := next(rows, None)) is None:
        return [], rows
    synonyms = {scheme.name.lower(): "label"} | _SYNONYMS
    names = [synonyms.get(cell.lower(), cell.lower()) for cell in first[1]]
    # In a first row such as "Firmware,Code", the second cell is a title and no header.
    if names[0] == "label" or ("label" in names and {"title", "parent"} & set(names)):
        return names, rows
    if "parent" in names or "title" in names[1:]:
        raise source.error(first[0], "the header has no column named label")
    return list(_COLUMNS[:3]), chain([first], rows)
