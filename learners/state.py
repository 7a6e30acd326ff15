"""Learned state as a flat mapping of arrays and JSON values."""

from collections.abc import Mapping
from typing import Any, ClassVar

State = dict[str, Any]


class Stateful:
    """Saves the attributes named in `_saved`: arrays, JSON values, None and nested parts."""

    _saved: ClassVar[tuple[str, ...]] = ()
    _saved_as: ClassVar[Mapping[str, str]] = {}
    """The keys in snapshots that are not the attribute's name without its underscore."""

    def state(self) -> State:
        """Return views, not copies: they are good until the next change."""
        state: State = {}
        for name, value in self._values().items():
            if isinstance(value, Stateful):
                state |= {f"{name}.{key}": each for key, each in value.state().items()}
            else:
                state[name] = value
        return state

    def restore(self, state: Mapping[str, Any]) -> None:
        """Take over a saved state; its arrays are kept and written to."""
        attributes = self._attributes()
        for name, value in self._values().items():
            if isinstance(value, Stateful):
                prefix = f"{name}."
                keys = (key for key in state if key.startswith(prefix))
                value.restore({key.removeprefix(prefix): state[key] for key in keys})
            else:
                setattr(self, attributes[name], state[name])

    def _attributes(self) -> dict[str, str]:
        return {self._saved_as.get(name, name.lstrip("_")): name for name in self._saved}

    def _values(self) -> State:
        """Return what is saved, by key. A subclass may add nested parts."""
        return {key: getattr(self, name) for key, name in self._attributes().items()}
