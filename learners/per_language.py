"""A part of a model that no language may borrow from another, such as its calibration."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from learners.state import Stateful

_Part = TypeVar("_Part", bound=Stateful)


class PerLanguage(Generic[_Part]):
    """A model of one language has one part, saved as `name`. Others add `name_LANG` for each."""

    def __init__(self, name: str, new: Callable[[], _Part], *, apart: bool) -> None:
        self._name = name
        self._new = new
        self._apart = apart
        self.parts = {name: new()}

    def of(self, lang: str) -> _Part:
        """A language that has taught nothing gets the first part, which then stays untrained."""
        return self.parts.get(self._key(lang)) or self.parts[self._name]

    def to_train(self, lang: str) -> _Part:
        if (key := self._key(lang)) not in self.parts:
            self._add([key])
        return self.parts[key]

    def make_room_for(self, saved: Iterable[str]) -> None:
        """Add the parts that a saved state has."""
        self._add({key.partition(".")[0] for key in saved if key.startswith(f"{self._name}_")})

    def _key(self, lang: str) -> str:
        return f"{self._name}_{lang}" if self._apart else self._name

    def _add(self, keys: Iterable[str]) -> None:
        # Sorted, so that a saved state's bytes do not depend on how it came about.
        self.parts = dict(sorted((self.parts | {key: self._new() for key in keys}).items()))
