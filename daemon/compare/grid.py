"""A grid: the variants of the settings that a comparison runs."""

import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import orjson
from pydantic import Field, ValidationError

from daemon.config.loading import describe_invalid, read_yaml
from daemon.config.section import Section
from daemon.runtime.errors import SettingsError
from learners.settings import LearnerName

_FOLDER = Path(__file__).with_name("grids")
BUILT_IN = sorted(path.stem for path in _FOLDER.glob("*.yaml"))
_MOST_VARIANTS = 200


class Protocol(Section):
    """What a variant may change besides the settings."""

    passes: int = Field(1, ge=1, le=100)
    """Passes over all that comes before the measured patents."""
    skip_files: int = Field(0, ge=0)
    """Leave out this many of the first input files."""


class Variant(NamedTuple):
    name: str
    overrides: list[str]
    protocol: Protocol


class Grid(Section):
    report: tuple[LearnerName, ...] = ()
    """The learners in the table; by default all that ran."""
    set: dict[str, Any] = Field(default_factory=dict)
    variants: dict[str, dict[str, Any] | None] = Field(default_factory=dict)
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)

    def expand(self, task: str, lang: str) -> list[Variant]:
        """Cross each named variant with every combination of the varied values."""
        named = self.variants or {"": None}
        if len(named) * math.prod(map(len, self.vary.values())) > _MOST_VARIANTS:
            raise SettingsError(f"a grid may have at most {_MOST_VARIANTS} variants")
        expanded = []
        for (name, changes), *values in itertools.product(named.items(), *self.vary.values()):
            varied = dict(zip(self.vary, values, strict=True))
            parts = (f"{key.rpartition('.')[2]}={value}" for key, value in varied.items())
            title = ", ".join(filter(None, [name, *parts])) or "as set"
            expanded.append(_variant(title, self.set | (changes or {}) | varied, task, lang))
        return expanded


def load_grid(name: str) -> Grid:
    path = _FOLDER / f"{name}.yaml" if name in BUILT_IN else Path(name)
    if not path.exists():
        raise SettingsError(f"--grid {name}: neither a file nor one of {', '.join(BUILT_IN)}")
    try:
        return Grid.model_validate(read_yaml(path))
    except ValidationError as error:
        raise SettingsError(f"{path}: {describe_invalid(error)}") from None


def _variant(name: str, changes: Mapping[str, Any], task: str, lang: str) -> Variant:
    # These two prefixes let one grid serve any task.
    places = {"task": f"tasks.{task}", "text": f"features.{lang}"}
    overrides = []
    for key, value in changes.items():
        if key not in Protocol.model_fields:
            first, dot, rest = key.partition(".")
            overrides.append(
                f"{places.get(first, first)}{dot}{rest}={orjson.dumps(value).decode()}"
            )
    try:
        protocol = Protocol(
            **{key: changes[key] for key in Protocol.model_fields if key in changes}
        )
    except ValidationError as error:
        raise SettingsError(f"{name}: {describe_invalid(error)}") from None
    return Variant(name, overrides, protocol)
