"""Permanent numbers for symbols, which let stored rankings be small and outlive a rebuild."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from daemon.store.database import Database


class SymbolTable:
    """The numbers of one task, or of one F-term theme."""

    def __init__(self, database: Database, scope: str) -> None:
        self._database = database
        self._scope = scope
        self.names: list[str] = []
        self.numbers: dict[str, int] = {}
        self._of_model = np.zeros(0, np.int32)
        self._as_in_model = True
        self._model_labels: Sequence[str] = ()
        self.refresh()

    def refresh(self) -> None:
        """Read what the writer has added since."""
        query = "SELECT symbol FROM symbols WHERE scope = ? AND number >= ? ORDER BY number"
        for (symbol,) in self._database.sql.execute(query, (self._scope, len(self.names))):
            self._remember(symbol)

    def renumbered(self, labels: Sequence[str], ids: NDArray[np.int32]) -> NDArray[np.int32]:
        """Turn places in a model's list of labels, which only ever grows, into numbers."""
        if labels is not self._model_labels:
            self._model_labels, self._of_model = labels, self._of_model[:0]
        if len(labels) > len(self._of_model):
            added = [self._number(label) for label in labels[len(self._of_model) :]]
            self._of_model = np.append(self._of_model, np.array(added, np.int32))
            self._as_in_model = np.array_equal(self._of_model, np.arange(len(labels)))
        return ids if self._as_in_model else self._of_model.take(ids)

    def numbered(self, labels: Sequence[str], ids: Sequence[int]) -> list[int]:
        """Like `renumbered`, for a model that lists far more labels than it will ever rank."""
        numbers = self.numbers
        return [numbers.get(label := labels[each]) or self._number(label) for each in ids]

    def _number(self, symbol: str) -> int:
        if symbol not in self.numbers:
            self._database.insert("symbols", (self._scope, len(self.names), symbol))
            self._remember(symbol)
        return self.numbers[symbol]

    def _remember(self, symbol: str) -> None:
        self.numbers[symbol] = len(self.names)
        self.names.append(symbol)
