"""What `replay` and `load` print when they are done."""

from collections.abc import Mapping
from typing import Any

from daemon.backfile.loading import Writer
from daemon.cli.terminal import (
    print_cases_apart,
    print_counts,
    print_level_measures,
    print_measures,
    print_pruning,
    print_suspensions,
)


def outcome_of(writer: Writer) -> dict[str, Any]:
    """Return `status` without the model's digest, which takes long on a large model."""
    found = {key: writer.ask(key) for key in ("measures", "cases")}
    found["tasks"] = writer.ask("task_reports")
    return {**writer.ask("counts"), **writer.ask("level_measures"), **found}


def without_measures(status: Mapping[str, Any]) -> dict[str, Any]:
    tasks = {
        name: {key: task[key] for key in ("served", "labels_learned", "pruned")}
        | {"routing": {"suspended": task["routing"]["suspended"]}}
        for name, task in status["tasks"].items()
    }
    emptied: dict[str, Any] = {key: {} for key in ("measures", "levels", "sure", "units", "cases")}
    return {**status, **emptied, "tasks": tasks, "sorted_by_class": True}


def print_outcome(found: Mapping[str, Any], *, measures: bool, window: str = "all") -> None:
    print_counts(found)
    print_pruning(found["tasks"])
    print_suspensions(found["tasks"])
    if measures:
        print_measures(found["measures"], (*dict.fromkeys((window, "recent")),))
        print_level_measures(found, window)
        print_cases_apart(found["cases"], window)
