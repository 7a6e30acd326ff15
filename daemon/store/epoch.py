"""An epoch is everything besides the journal that decides the model. A rebuild starts a new one."""

import uuid
from typing import Any, Self

from pydantic import BaseModel

from daemon.config import Settings
from daemon.config.stored import stored_form
from daemon.encoder.identity import ModelIdentity
from daemon.schemes.definitions import Definition, load_definitions
from daemon.schemes.revisions import Revision
from daemon.store.editions import InForce
from daemon.store.journal import Event

MODEL_VERSION = 2
"""Raised by a release under which the same journal replays to another model."""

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
    id: str
    model_version: int = 1
    """That of the release which began the epoch. Format 1 does not store it."""
    since: int = 0
    """Changes up to this journal position are already part of `settings` and `editions`."""
    settings: dict[str, Any]
    definitions: dict[str, list[Definition]]
    editions: InForce = InForce()
    encoder: ModelIdentity | None = None
    exclusions: list[Exclusion] = []
    revisions: list[Revision] = []

    @classmethod
    def of(cls, settings: Settings, editions: InForce, encoder: ModelIdentity | None) -> Self:
        return cls(
            **_new_identity(),
            settings=stored_form(settings),
            definitions=all_definitions(settings),
            editions=editions,
            encoder=encoder,
        )

    def successor(self, since: int, **changes: Any) -> Self:
        return type(self)(**{**dict(self), **_new_identity(), "since": since, **changes})


def all_definitions(settings: Settings) -> dict[str, list[Definition]]:
    return {
        name: load_definitions(
            settings.all_schemes[task.scheme],
            task.level,
            task.definitions,
            and_above=task.hierarchical,
        )
        for name, task in settings.tasks.items()
        if task.definitions
    }


def _new_identity() -> dict[str, Any]:
    return {"id": uuid.uuid4().hex[:12], "model_version": MODEL_VERSION}


def _within(moment: float | None, period: Period | None) -> bool:
    return period is None or (moment is not None and period[0] <= moment < period[1])
