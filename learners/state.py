"""Learned state as a flat mapping of arrays and JSON values, and arrays that grow."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

State = dict[str, Any]
_Scalar = TypeVar("_Scalar", bound=np.generic)


class Stateful:
    """Saves the attributes named in `_saved`: arrays, JSON values, None and nested parts."""

    _saved: ClassVar[tuple[str, ...]] = ()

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
        for name, value in self._values().items():
            if isinstance(value, Stateful):
                prefix = f"{name}."
                keys = (key for key in state if key.startswith(prefix))
                value.restore({key.removeprefix(prefix): state[key] for key in keys})
            else:
                setattr(self, name if name in self._saved else f"_{name}", state[name])

    def _values(self) -> State:
        return {name.lstrip("_"): getattr(self, name) for name in self._saved}


def with_room(array: NDArray[_Scalar], length: int) -> NDArray[_Scalar]:
    """Return the array, or a zero-padded copy if its last axis is shorter than `length`."""
    if length <= array.shape[-1]:
        return array
    grown = np.zeros((*array.shape[:-1], length + length // 4), array.dtype)
    grown[..., : array.shape[-1]] = array
    return grown
