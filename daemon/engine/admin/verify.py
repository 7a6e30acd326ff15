"""Check a state's counts, measures and model against a clean replay of its journal."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any, NamedTuple

from daemon.engine.admin.status import outcome, routing
from daemon.engine.durability.recovery import Progress, catch_up, start_of_replay
from daemon.runtime.errors import PatentdError
from daemon.store.epoch import MODEL_VERSION
from daemon.store.folder import Store
from daemon.store.journal import Kind
from daemon.store.snapshots import BaseLost


class Comparison(NamedTuple):
    differing: list[str]
    model_compared: bool


def replayed_outcome(store: Store, until: int, progress: Progress | None = None) -> dict[str, Any]:
    with closing(start_of_replay(store)) as classifier:
        catch_up(classifier, until, progress)
        routes = {task: routing(classifier, task) for task in classifier.tasks}
        return outcome(classifier) | {"routing": routes}


def compare_with_replay(
    store: Store, status: Mapping[str, Any], progress: Progress | None = None
) -> Comparison:
    """A model that an earlier release began, and its routers, may differ from today's replay."""
    model_compared = store.metadata.current_epoch().model_version == MODEL_VERSION
    try:
        expected = replayed_outcome(store, status["seq"], progress)
    except BaseLost:
        _require_not_overtaken(store, status["seq"])
        raise
    if not model_compared:
        del expected["model_digest"], expected["routing"]
    found = {**status, "routing": {name: each["routing"] for name, each in status["tasks"].items()}}
    if differing := [name for name, value in expected.items() if found.get(name) != value]:
        _require_not_overtaken(store, status["seq"])
    return Comparison(differing, model_compared)


def _require_not_overtaken(store: Store, seq: int) -> None:
    later = store.journal.events(seq, store.journal.head())
    if any(each.kind in (Kind.REPAIR, Kind.REBUILD, Kind.ERASE) for each in later):
        raise PatentdError("a repair, a rebuild or an erasure overtook the check; run it again")
