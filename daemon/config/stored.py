"""The settings that belong to a state, and which of them shape its model."""

import shlex
from collections.abc import Iterator
from typing import Any

import orjson

from daemon.config.model import Settings
from daemon.config.task import SEMANTIC

STORED = {"features", "parser_model", "encoder", "schemes", "tasks", "shard", "memory", "output"}
_FREE_TO_CHANGE = {"serve", "selection", "definitions", "units"}


def stored_form(settings: Settings) -> dict[str, Any]:
    """Return the settings that belong to a state. No address or secret is among them."""
    stored = settings.model_dump(mode="json", include=STORED)
    for task in stored["tasks"].values():
        *others, last = task["learners"]
        # The encoder adds its learner, which must go again when a rebuild takes the encoder away.
        if last == SEMANTIC and set(others) - {"ensemble"}:
            task["learners"] = others
    return stored


def model_changes(old: Settings, new: Settings) -> dict[str, Any]:
    """Return the new value of each changed setting that shapes a model."""
    changes = dict(_differences(_shape(old), _shape(new)))
    # Which model it is, its identity decides, and not its name.
    if (old.encoder.model is None) != (new.encoder.model is None):
        changes["encoder.model"] = new.encoder.model
    for name in set(old.schemes_cut_by_tree) & set(new.schemes_cut_by_tree):
        if old.schemes[name].separator != new.schemes[name].separator:
            changes[f"schemes.{name}.separator"] = new.schemes[name].separator
    # A new task may be the first on its scheme, and a rebuild cannot take one without the other.
    for name in sorted({task.scheme for task in new.tasks.values()} - old.all_schemes.keys()):
        changes[f"schemes.{name}"] = new.schemes[name].model_dump(mode="json")
    return changes


def as_flags(changes: dict[str, Any]) -> str:
    pairs = (f"{key}={orjson.dumps(value).decode()}" for key, value in changes.items())
    return " ".join(f"--set {shlex.quote(pair)}" for pair in pairs)


def _shape(settings: Settings) -> dict[str, Any]:
    stored = stored_form(settings)
    shape = {key: stored[key] for key in ("features", "shard", "tasks")}
    for task in shape["tasks"].values():
        for key in _FREE_TO_CHANGE:
            del task[key]
    return shape | ({"parser_model": settings.parser_model} if settings.features.en.triples else {})


def _differences(
    old: dict[str, Any], new: dict[str, Any], path: str = ""
) -> Iterator[tuple[str, Any]]:
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _differences(before, after, f"{path}{key}.")
        elif before != after and (key in new or key != "parser_model"):
            yield path + key, after
