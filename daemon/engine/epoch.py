"""An epoch is everything besides the journal that decides the model. A rebuild starts a new one."""

import shlex
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import orjson
from pydantic import BaseModel, Field

from daemon.config import Settings
from daemon.errors import SettingsError
from daemon.schemes.definitions import Definition, load_definitions
from daemon.schemes.revisions import Revision
from daemon.store.journal import Event

_STORED = {"features", "parser_model", "tasks", "shard", "memory", "output"}
_FREE_TO_CHANGE = {"serve", "selection", "definitions"}

Period = tuple[float, float]


class Exclusion(BaseModel):
    """The labels up to position `seq` that match every given condition."""

    seq: int
    source: str | None = None
    received: Period | None = None
    confirmed: Period | None = None

    def covers(self, label: Event) -> bool:
        return (
            label.seq <= self.seq
            and self.source in (None, label.head.get("source"))
            and _within(label.at, self.received)
            and _within(label.head.get("confirmed_at"), self.confirmed)
        )


class Epoch(BaseModel):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    since: int = 0
    """Changes of settings up to this journal position are already part of `settings`."""
    settings: dict[str, Any]
    definitions: dict[str, list[Definition]]
    exclusions: list[Exclusion] = []
    revisions: list[Revision] = []

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings=stored_form(settings), definitions=all_definitions(settings))

    def successor(self, since: int, **changes: Any) -> Self:
        return type(self)(**{**dict(self), "id": uuid.uuid4().hex[:12], "since": since, **changes})


def all_definitions(settings: Settings) -> dict[str, list[Definition]]:
    tasks = settings.tasks.items()
    return {name: load_definitions(task) for name, task in tasks if task.definitions}


def stored_form(settings: Settings) -> dict[str, Any]:
    """Return the settings that belong to a state. No address or secret is among them."""
    return settings.model_dump(mode="json", include=_STORED)


def require_fit(epoch: Epoch, settings: Settings, state: Path, *, reread: bool) -> None:
    """Refuse settings under which the stored model would have come out differently."""
    stored = Settings.model_validate(epoch.settings)
    changes = model_changes(stored, settings)
    if reread:
        definitions = all_definitions(settings)
        for name, task in settings.tasks.items():
            if definitions.get(name) != epoch.definitions.get(name):
                changes[f"tasks.{name}.definitions"] = list(map(str, task.definitions))
    if not changes:
        return
    for name, task in settings.tasks.items():
        if name in stored.tasks and stored.tasks[name].serve not in (None, *task.learners):
            changes[f"tasks.{name}.serve"] = task.serve
    fitting = _as_flags(model_changes(settings, stored))
    restore = f"To keep the model, add:\n  {fitting}\n" if fitting else ""
    raise SettingsError(
        f"the model in {state} was built with other values of {', '.join(changes)}.\n{restore}"
        "To retrain it from the journal with the new values:\n"
        f"  patentd rebuild --state {shlex.quote(str(state))} {_as_flags(changes)}"
    )


def model_changes(old: Settings, new: Settings) -> dict[str, Any]:
    """Return the new value of each changed setting that shapes a model."""
    return dict(_differences(_shape(old), _shape(new)))


def _as_flags(changes: dict[str, Any]) -> str:
    pairs = (f"{key}={orjson.dumps(value).decode()}" for key, value in changes.items())
    return " ".join(f"--set {shlex.quote(pair)}" for pair in pairs)


def _shape(settings: Settings) -> dict[str, Any]:
    shape = settings.model_dump(mode="json", include={"features", "tasks", "shard"})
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


def _within(moment: float | None, period: Period | None) -> bool:
    return period is None or (moment is not None and period[0] <= moment < period[1])
