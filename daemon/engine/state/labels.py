"""What each task adds to its scheme: the numbers of its labels, and its definitions."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from daemon.engine.state.tasks import THEME_LENGTH, Tasks
from daemon.schemes.definitions import Definition
from daemon.store.database import Database
from daemon.store.epoch import Epoch
from daemon.store.rankings import Scope, Summary
from daemon.store.symbol_table import SymbolTable

_OPEN_TABLES = 128
_REMEMBERED_TITLES = 2**14


class Labels:
    def __init__(self, database: Database, epoch: Epoch, tasks: Tasks) -> None:
        self._database = database
        self._tasks = tasks
        self.symbols = lru_cache(_OPEN_TABLES)(self._open_table)
        self._title = lru_cache(_REMEMBERED_TITLES)(self._find_title)
        self.definitions: dict[Scope, list[Definition]] = {}
        self._titles: dict[str, dict[str, str]] = {name: {} for name in tasks}
        self.parents: dict[str, dict[str, str]] = {name: {} for name in tasks}
        for name, task in tasks.items():
            for definition in epoch.definitions.get(name, ()):
                if tasks.to_learn(name, [definition.label]) != (definition.label,):
                    continue
                # A definition of a retired symbol passes to its successor, if it has one.
                for label in tasks.to_learn(name, tasks.current(name, [definition.label], 0)):
                    if label == definition.label or label not in self._titles[name]:
                        scope = Scope(name, label[:THEME_LENGTH] if task.by_theme else "")
                        self._add(scope, definition._replace(label=label))

    def names(self, summary: Summary) -> Sequence[str]:
        """Return what a stored ranking's numbers stand for. The writer may have added some."""
        table = self.symbols(summary.scope)
        if summary.known_symbols > len(table.names):
            table.refresh()
        return table.names

    def title(self, task: str, label: str) -> str | None:
        """A task's definitions win over its scheme's titles. A dropped task has neither."""
        if task not in self._tasks:
            return None
        return self._title(task, label, self._tasks.scheme(task).edition.digest)

    def titles(self, scheme: str, labels: Iterable[str]) -> dict[str, str]:
        """Return the titles of confirmed labels, which belong to no one task."""
        defined = [self._titles[name] for name, t in self._tasks.items() if t.scheme == scheme]
        known = self._tasks.schemes.get(scheme)
        found = {label: known.title(label) if known else None for label in labels}
        for titles in defined:
            found |= {label: titles[label] for label in found if label in titles}
        return {label: title for label, title in found.items() if title}

    def _find_title(self, task: str, label: str, _edition: str) -> str | None:
        return self._titles[task].get(label) or self._tasks.scheme(task).title(label)

    def _add(self, scope: Scope, definition: Definition) -> None:
        self.definitions.setdefault(scope, []).append(definition)
        self._titles[scope.task][definition.label] = definition.title
        if definition.parent:
            self.parents[scope.task][definition.label] = definition.parent

    def _open_table(self, scope: Scope) -> SymbolTable:
        return SymbolTable(self._database, "/".join(scope))
