"""Label definitions: `symbol<TAB>title` tables, and F-term trees as JSON Lines."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson

from daemon.runtime.errors import SettingsError
from daemon.schemes.scheme import Scheme
from daemon.schemes.spelling import SymbolError

_ABOVE_SUBCLASS = re.compile(r"[A-HY](\d\d)?")
_PARENTHESES = re.compile(r"\s*\([^()]*\)")


class Definition(NamedTuple):
    label: str
    title: str
    description: str = ""
    parent: str | None = None


def load_definitions(
    scheme: Scheme, level: str, paths: Sequence[Path], *, and_above: bool = False
) -> list[Definition]:
    """Read a task's definition files, keeping the symbols at its level."""
    levels = scheme.levels_to(level) if and_above else (level,)
    found: dict[str, Definition] = {}
    for path in paths:
        usable = {
            d.label: d
            for d in _read(path, scheme)
            if any(scheme.cut(d.label, each) == d.label for each in levels)
        }
        if not usable:
            raise SettingsError(f"{path}: defines no {scheme.name} symbol at level {level}")
        found |= usable
    return list(found.values())


def _read(path: Path, scheme: Scheme) -> Iterator[Definition]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise SettingsError(f"{path}: not UTF-8; save it as UTF-8") from None
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            if line.startswith("{"):
                yield _tree_node(line, scheme)
            elif line and (scheme.is_own or not _ABOVE_SUBCLASS.fullmatch(line.split("\t")[0])):
                yield _table_row(line, scheme)
        except SymbolError as error:
            raise SettingsError(f"{path}, line {number}: {error}") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise SettingsError(
                f"{path}, line {number}: expected a symbol, a tab and a title, "
                "or a JSON object with `code` and `label`"
            ) from None


def _tree_node(line: str, scheme: Scheme) -> Definition:
    node = orjson.loads(line)
    parent = scheme.normalise(node["parent"]) if node.get("parent") else None
    description = (node.get("description") or "").strip()
    return Definition(scheme.normalise(node["code"]), node["label"].strip(), description, parent)


def _table_row(line: str, scheme: Scheme) -> Definition:
    symbol, title = line.split("\t", 1)
    # Parentheses in a scheme title point to what the class does not cover.
    replaced = 0 if scheme.is_own else 1
    while replaced:
        title, replaced = _PARENTHESES.subn("", title)
    return Definition(scheme.normalise(symbol), title.strip())
