"""The names and numbers of labels."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from learners.arrays import Ints, with_room
from learners.state import State, Stateful

_BYTES_PER_NAME = 150
_MOST_SYMBOLS_PER_LABEL = 256
_UNREAD, _TOO_SHALLOW = 0, -1


class Labels(Stateful):
    _saved: ClassVar[tuple[str, ...]] = ("names",)

    def __init__(self) -> None:
        self.names: list[str] = []
        self.ids: dict[str, int] = {}
        self.count = 0
        self._symbols: Sequence[str] = ()
        self._of_symbol: Ints = np.zeros(0, np.int32)
        """The label of each of the voters' symbols, plus 1."""

    @property
    def nbytes(self) -> int:
        return _BYTES_PER_NAME * self.count

    def cut(self, symbol: str) -> str | None:
        """Return the label that a confirmed symbol counts as."""
        return symbol

    def intern(self, names: Sequence[str]) -> list[int]:
        """Return the distinct labels' ids, adding those that are new."""
        ids = self.ids
        for name in names:
            if name not in ids:
                ids[name] = self.count
                self.names.append(name)
                self.count += 1
        return [ids[name] for name in dict.fromkeys(names)]

    def truncate(self, count: int) -> None:
        for name in self.names[count:]:
            del self.ids[name]
        del self.names[count:]
        self.count = count
        self._of_symbol[self._of_symbol > count] = _UNREAD

    def of_symbols(self, names: Sequence[str], places: Ints) -> Ints:
        """Return the label of each of the voters' symbols, or a negative number."""
        if names is not self._symbols:
            self.forget_symbols()
        cache = with_room(self._of_symbol, len(names))
        # Thousands of small models may share one scheme, as F-term themes do.
        if len(names) <= _MOST_SYMBOLS_PER_LABEL * self.count:
            self._symbols, self._of_symbol = names, cache
        found = cache.take(places)
        if not found.all():
            unread = [*set(places[found == _UNREAD].tolist())]
            cuts = [self.cut(names[place]) for place in unread]
            cache[unread] = [self.ids.get(cut, -1) + 1 if cut else _TOO_SHALLOW for cut in cuts]
            found = cache.take(places)
        return found - np.int32(1)

    def forget_symbols(self) -> None:
        self._symbols, self._of_symbol = (), np.zeros(0, np.int32)

    def state(self) -> State:
        return super().state() | {"names": list(self.names)}

    def restore(self, state: Mapping[str, Any]) -> None:
        names = self.names
        super().restore(state)
        names[:], self.names = self.names, names
        self.ids = {name: label for label, name in enumerate(self.names)}
        self.count = len(self.names)
        self.forget_symbols()
