"""The labels that patents carry or definitions give, and that their scheme's edition lacks."""

import sqlite3
from collections.abc import Iterable, Sequence

from daemon.engine.classifier import Classifier
from daemon.store.journal import Event

_MOST_REMEMBERED = 2**16


class Unlisted:
    """Each is kept with its ancestors, so that the tree leads down to it."""

    def __init__(self, sql: sqlite3.Connection, classifier: Classifier) -> None:
        self._sql = sql
        self._classifier = classifier
        self._met: set[tuple[str, str]] = set()

    def note(self, labels: Sequence[Event]) -> None:
        schemes, tasks = self._classifier.schemes, self._classifier.tasks
        for event in labels:
            for name, symbols in event.head["labels"].items():
                if name in schemes and not tasks.excludes(event):
                    self.add(name, schemes[name].current(symbols, event.seq))

    def add(self, name: str, labels: Iterable[str]) -> None:
        scheme = self._classifier.schemes[name]
        if len(self._met) > _MOST_REMEMBERED:
            self._met.clear()
        for label in labels:
            place: str | None = label
            while place and (name, place) not in self._met:
                self._met.add((name, place))
                # An own scheme's list may change while the index stays.
                if not scheme.is_own and scheme.edition.number(place) is not None:
                    break
                row = name, place, (place := scheme.parent(place))
                self._sql.execute("INSERT OR IGNORE INTO unlisted VALUES (?, ?, ?)", row)

    def has(self, scheme: str, label: str) -> bool:
        return bool(self._labels("label = ?", scheme, label))

    def children(self, scheme: str, parent: str | None) -> list[str]:
        """H01M10/00 is the main group itself, and no child of it."""
        return self._labels("parent IS ? AND label != ?", scheme, parent, f"{parent}/00")

    def all(self, scheme: str) -> list[str]:
        return self._labels("TRUE", scheme)

    def _labels(self, condition: str, *values: str | None) -> list[str]:
        query = f"SELECT label FROM unlisted WHERE scheme = ? AND {condition}"
        return [label for (label,) in self._sql.execute(query, values)]
