"""An epoch is everything besides the journal that decides the model. A rebuild starts a new one."""

import uuid
from bisect import bisect_left
from typing import Any, NamedTuple, Self

import orjson
import xxhash
from pydantic import BaseModel

from daemon.config import Settings
from daemon.config.stored import stored_form
from daemon.encoder.identity import ModelIdentity
from daemon.schemes.definitions import Definition, load_definitions
from daemon.schemes.revisions import Revision, in_order
from daemon.store.editions import InForce
from daemon.store.journal import Event

MODEL_VERSION = 3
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


class Repair(NamedTuple):
    """What came after one position is learned as things stood at a later one."""

    after: int
    horizon: int


class Epoch(BaseModel):
    id: str
    model_version: int = 1
    """That of the release which began the epoch. Format 1 does not store it."""
    since: int = 0
    """Where it began. Changes up to there are already part of `settings` and `editions`."""
    settings: dict[str, Any]
    definitions: dict[str, list[Definition]]
    editions: InForce = InForce()
    encoder: ModelIdentity | None = None
    exclusions: list[Exclusion] = []
    revisions: list[Revision] = []
    repairs: list[Repair] = []
    """Both positions ascend. A repair keeps the epoch's `id`."""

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
        """Return an epoch that is learned from the journal's start."""
        fresh = {**_new_identity(), "since": since, "repairs": []}
        epoch = type(self)(**{**dict(self), **fresh, **changes})
        epoch.revisions = in_order(epoch.revisions, epoch.editions.revisions)
        epoch.editions = epoch.editions.model_copy(update={"revisions": []})
        return epoch

    def repaired(self, repair: Repair) -> Self:
        """Add a repair, and drop those that a wider one covers."""
        kept: list[Repair] = []
        for each in sorted([*self.repairs, repair], key=lambda r: (r.after, -r.horizon)):
            if not kept or each.horizon > kept[-1].horizon:
                kept.append(each)
        return self.model_copy(update={"repairs": kept})

    @property
    def basis(self) -> str:
        """Changes with each rebuild, but not with a repair."""
        return f"{self.id}/{len(self.exclusions)}"

    @property
    def last_horizon(self) -> int:
        return self.repairs[-1].horizon if self.repairs else self.since

    def horizon(self, seq: int) -> int:
        """Return the position whose standing sets decide what `seq` teaches; 0 if there is none."""
        count = bisect_left(self.repairs, (seq,))
        horizon = self.repairs[count - 1].horizon if count else self.since
        return horizon if seq <= horizon else 0

    def name_at(self, seq: int) -> str:
        """Name the model at a position. A repair that starts there or later does not change it."""
        earlier = self.repairs[: bisect_left(self.repairs, (seq,))]
        digest = xxhash.xxh3_64_hexdigest(orjson.dumps(earlier, tuple))
        return f"{self.id}.{digest}" if earlier else self.id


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
