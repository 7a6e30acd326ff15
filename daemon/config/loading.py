"""Layer the settings: defaults, then the file, the environment and `--set`."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from daemon.config.model import Settings
from daemon.config.task import DEFAULT_TASKS
from daemon.runtime.errors import SettingsError

_ENVIRONMENT_PREFIX = "PATENTD_"
_SECRET_KEYS = ("password", "token")
_MAX_FILE_BYTES = 2**20


class _UniqueKeyLoader(yaml.SafeLoader):
    """Plain YAML lets a repeated section silently replace the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value!r} appears twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def load_settings(
    config: Path | None = None,
    overrides: Sequence[str] | None = None,
    *,
    stored: Mapping[str, Any] | None = None,
    only: str | None = None,
) -> Settings:
    """Build the settings, or `only` one. `stored`, a state's own, stands in for the defaults."""
    defaults = {name: task.model_dump(exclude_unset=True) for name, task in DEFAULT_TASKS.items()}
    tree = dict(stored or {"tasks": defaults})
    if config:
        tree = _merged(tree, read_yaml(config))
    for key, value in _from_environment():
        tree = _merged(tree, _nested(key, value))
    for override in overrides or ():
        key, equals, value = override.partition("=")
        if not equals:
            raise SettingsError(f"--set {key}: expected key.path=value")
        tree = _merged(tree, _nested(key.strip(), value))
    if only:
        tree = {key: value for key, value in tree.items() if key == only}
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        raise SettingsError(describe_invalid(error)) from None


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the mapping in a YAML file. Errors give the line, never its text."""
    try:
        with path.open("rb") as file:
            text = file.read(_MAX_FILE_BYTES + 1)
        if len(text) > _MAX_FILE_BYTES:
            raise SettingsError(f"{path}: larger than {_MAX_FILE_BYTES:,} bytes")
        tree = yaml.load(text, _UniqueKeyLoader)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SettingsError(f"{path}{line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise SettingsError(f"{path}: not readable as YAML; save it as UTF-8") from None
    if not isinstance(tree, dict | None):
        raise SettingsError(f"{path}: expected `key: value` lines at the top level")
    return tree or {}


def describe_invalid(error: ValidationError) -> str:
    """Name each wrong key without its value, which may be a secret."""
    lines = []
    for problem in error.errors(include_input=False):
        cause = "unknown setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        if problem["type"] == "missing" and problem["loc"][0] == "tasks":
            cause = f"missing; no task {problem['loc'][1]!r} exists yet, and a new one needs it"
        key = ".".join(map(str, problem["loc"]))
        lines.append(f"{key}{key and ': '}{cause.removeprefix('Value error, ')}")
    return "\n".join(lines)


def _from_environment() -> Iterator[tuple[str, str]]:
    for name, value in sorted(os.environ.items()):
        # Kubernetes sets PATENTD_PORT and the like for a Service whose name starts with patentd.
        if not name.startswith(_ENVIRONMENT_PREFIX) or value.startswith("tcp://"):
            continue
        key = name.removeprefix(_ENVIRONMENT_PREFIX).lower().replace("__", ".")
        if "." in key or key in Settings.model_fields:
            yield key, value
            continue
        for path in _paths(Settings().model_dump()):
            if key == "_".join(path):
                meant = _ENVIRONMENT_PREFIX + "__".join(path).upper()
                raise SettingsError(f"{name}: two underscores separate the levels, as in {meant}")


def _paths(tree: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    for key, value in tree.items():
        below = _paths(value) if isinstance(value, dict) else [()]
        yield from ((key, *path) for path in below)


def _nested(key: str, text: str) -> dict[str, Any]:
    value: Any = text
    # Scalars stay text for the setting's own type to convert, so `007` survives as a name.
    if not key.endswith(_SECRET_KEYS) and (text.startswith(("[", "{", '"')) or text == "null"):
        try:
            value = yaml.safe_load(text)
        except yaml.YAMLError:
            if not key.endswith("bootstrap_servers"):
                raise SettingsError(f"{key}: the value is not valid YAML") from None
    for part in reversed(key.split(".")):
        value = {part: value}
    return dict(value)


def _merged(base: Mapping[str, Any], layer: Mapping[str, Any], path: str = "") -> dict[str, Any]:
    result = dict(base)
    for key, value in layer.items():
        if isinstance(value, dict):
            below = result.get(key)
            result[key] = _merged(below if isinstance(below, dict) else {}, value, f"{path}{key}.")
        elif value is not None or path or key not in Settings.model_fields:
            # The case left out is a top-level heading with all of its lines commented away.
            result[key] = value
    return result
