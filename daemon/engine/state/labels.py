"""What is known of labels apart from their examples: numbers, titles and the tree."""

from functools import lru_cache

from daemon.engine.state.tasks import THEME_LENGTH, Tasks
from daemon.schemes.definitions import Definition
from daemon.store.database import Database
from daemon.store.epoch import Epoch
from daemon.store.rankings import Scope
from daemon.store.symbol_table import SymbolTable

_OPEN_TABLES = 128


class Labels:
    def __init__(self, database: Database, epoch: Epoch, tasks: Tasks) -> None:
        self._database = database
        self.symbols = lru_cache(_OPEN_TABLES)(self._open_table)
        self.definitions: dict[Scope, list[Definition]] = {}
        self.titles: dict[str, dict[str, str]] = {name: {} for name in tasks}
        self.parents: dict[str, dict[str, str]] = {name: {} for name in tasks}
        for name, task in tasks.items():
            for definition in epoch.definitions.get(name, ()):
                # A definition of a retired symbol passes to its successor, if it has one.
                for label in tasks.at_level(name, tasks.current(name, [definition.label], 0)):
                    if label == definition.label or label not in self.titles[name]:
                        scope = Scope(name, label[:THEME_LENGTH] if task.by_theme else "")
                        self._add(scope, definition._replace(label=label))

    def _add(self, scope: Scope, definition: Definition) -> None:
        self.definitions.setdefault(scope, []).append(definition)
        self.titles[scope.task][definition.label] = definition.title
        if definition.parent:
            self.parents[scope.task][definition.label] = definition.parent

    def _open_table(self, scope: Scope) -> SymbolTable:
        return SymbolTable(self._database, "/".join(scope))
