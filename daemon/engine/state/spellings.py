"""Case and spacing make no new own label or source: each is kept as it was first spelled."""

from collections.abc import Mapping, Sequence
from functools import cache

from daemon.schemes import Scheme
from daemon.schemes.own import folded
from daemon.store import spellings
from daemon.store.database import Database


class _Known:
    """Two spellings that are both here stay apart, as an earlier release may have kept them."""

    def __init__(self, names: Sequence[str]) -> None:
        self._exact = set(names)
        self._first = {folded(name): name for name in reversed(names)}

    def find(self, name: str, *, exactly: bool) -> str | None:
        return (name if name in self._exact else None) if exactly else self._first.get(folded(name))

    def add(self, name: str) -> None:
        self._exact.add(name)
        self._first.setdefault(folded(name), name)


class Spellings:
    def __init__(self, database: Database, schemes: Mapping[str, Scheme]) -> None:
        self._database = database
        self._schemes = schemes
        self._held = cache(self._read_held)
        self._listed = cache(self._read_listed)

    def source(self, name: str, *, keep: bool = False) -> str:
        return self._spelled(spellings.SOURCE, name, keep)

    def sets(
        self, sets: Mapping[str, Sequence[str] | None], *, keep: bool = False
    ) -> dict[str, list[str]]:
        """With `keep`, a new spelling becomes the first; call that inside a transaction."""
        return {
            name: [*dict.fromkeys(self._spelled(name, each, keep) for each in labels or ())]
            if self._schemes[name].is_own
            else list(labels or ())
            for name, labels in sets.items()
            if name in self._schemes
        }

    def _spelled(self, kind: str, name: str, keep: bool) -> str:
        scheme, held = self._schemes.get(kind), self._held(kind)
        places = (self._listed(kind, scheme.edition.digest), held) if scheme else (held,)
        for exactly in (True, False):
            for known in places:
                if found := known.find(name, exactly=exactly):
                    return found
        if scheme and (parent := scheme.spelled_parent(name)):
            name = self._spelled(kind, parent, keep) + name.removeprefix(parent)
        if keep:
            spellings.hold(self._database, kind, name)
            held.add(name)
        return name

    def _read_held(self, kind: str) -> _Known:
        names = spellings.held(self._database, kind)
        scheme = self._schemes.get(kind)
        return _Known([each for n in names for each in (scheme.path(n) if scheme else [n])])

    def _read_listed(self, kind: str, _edition: str) -> _Known:
        return _Known([*self._schemes[kind].labels("full")])
