"""Label definitions: `symbol<TAB>title` tables, and F-term trees as JSON Lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import orjson

from daemon.config import Task
from daemon.errors import SettingsError
from daemon.schemes.spelling import SymbolError, cut, normalise

_ABOVE_SUBCLASS = re.compile(r"[A-HY](\d\d)?")
_PARENTHESES = re.compile(r"\s*\([^()]*\)")


class Definition(NamedTuple):
    label: str
    title: str
    description: str = ""
    parent: str | None = None


def load_definitions(task: Task) -> list[Definition]:
    """Read a task's definition files, keeping the symbols at its level."""
    found: dict[str, Definition] = {}
    for path in task.definitions:
        usable = {each.label: each for each in _read(path, task) if _at_level(each.label, task)}
        if not usable:
            raise SettingsError(f"{path}: defines no {task.scheme} symbol at level {task.level}")
        found |= usable
    return list(found.values())


def _at_level(symbol: str, task: Task) -> bool:
    return cut(symbol, task.level) == symbol


def _read(path: Path, task: Task) -> Iterator[Definition]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise SettingsError(f"{path}: not UTF-8; save it as UTF-8") from None
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            if line.startswith("{"):
                yield _tree_node(line, task.scheme)
            elif line and not _ABOVE_SUBCLASS.fullmatch(line.partition("\t")[0]):
                yield _table_row(line, task.scheme)
        except SymbolError as error:
            raise SettingsError(f"{path}, line {number}: {error}") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise SettingsError(
                f"{path}, line {number}: expected a symbol, a tab and a title, "
                "or a JSON object with `code` and `label`"
            ) from None


def _tree_node(line: str, scheme: str) -> Definition:
    node = orjson.loads(line)
    parent = normalise(scheme, node["parent"]) if node.get("parent") else None
    description = (node.get("description") or "").strip()
    return Definition(normalise(scheme, node["code"]), node["label"].strip(), description, parent)


def _table_row(line: str, scheme: str) -> Definition:
    symbol, title = line.split("\t", 1)
    # Parentheses in a scheme title point to what the class does not cover.
    replaced = 1
    while replaced:
        title, replaced = _PARENTHESES.subn("", title)
    return Definition(normalise(scheme, symbol), title.strip())
