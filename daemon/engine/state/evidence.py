"""The symbols that a patent is known to have, as each task may use them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from daemon.engine.state.history import History
from daemon.engine.state.tasks import Tasks
from daemon.schemes import OFFICIAL
from daemon.store.rankings import Scope

BySchemes = Mapping[str, Sequence[str] | None]
_MOST_HINTS = 40
"""Of each scheme's symbols."""


class Evidence(NamedTuple):
    known: BySchemes
    carried: BySchemes
    """The offices' symbols of its record. Another office's task would see its answer in them."""

    @classmethod
    def of(cls, history: History, known: BySchemes | None, carried: BySchemes | None) -> Self:
        confirmed = {n: e.symbols for (n, theme), e in history.sets.items() if not theme}
        offices = {name: each for name, each in confirmed.items() if name in OFFICIAL}
        return cls(known or {}, {**(carried or {}), **offices})

    @classmethod
    def stored(cls, history: History) -> Self:
        head = history.patents[-1].head
        return cls.of(history, head.get("known"), head.get("carried"))

    def within(self, tasks: Tasks, scope: Scope) -> tuple[str, ...]:
        """Return the symbols of a task's own scheme under which its answer lies."""
        if not (known := self.known.get(tasks[scope.task].scheme)):
            return ()
        current = tasks.current(scope.task, known, 0)
        return tuple(dict.fromkeys(e for e in current if e.startswith(scope.theme)))

    def hints(self, tasks: Tasks, task: str) -> tuple[str, ...]:
        """Return the symbols of other schemes, with their ancestors."""
        scheme, hints = tasks.scheme(task), list[str]()
        given = {**self.carried, **self.known} if scheme.is_own else self.known
        for name, symbols in sorted(given.items()):
            if symbols and name != scheme.name and name in tasks.schemes:
                edition = tasks.schemes[name].edition.digest
                for symbol in symbols[:_MOST_HINTS]:
                    hints += tasks.hints(name, symbol, edition)
        return tuple(dict.fromkeys(hints))
