"""The hierarchical task that the demo adds, so that its answers have a path."""

from pathlib import Path

from daemon.config import Settings, Task
from daemon.store.database import FILE_NAME
from daemon.store.folder import Store

_NAME = "deep"
_TASK = Task(scheme="cpc", level="subgroup", lang="en", hierarchical=True)


def with_deep_task(settings: Settings, state: Path | None) -> Settings:
    """Leave alone the user's own tasks, and a kept state that was begun without it."""
    if settings.tasks != Settings().tasks or (state and _lacks_it(state)):
        return settings
    return settings.model_copy(update={"tasks": settings.tasks | {_NAME: _TASK}})


def _lacks_it(state: Path) -> bool:
    if not (state / FILE_NAME).exists():
        return False
    with Store(state, writable=False) as store:
        epoch = store.metadata.epoch
    return epoch is not None and _NAME not in epoch.settings["tasks"]
