"""Predictions as the rows of a spreadsheet: one for each patent, with a few columns per task."""

from collections.abc import Mapping
from typing import Any

from daemon.config import Task
from daemon.output.writers import labels_cell

_OF_A_TASK = ("route", "first", "first_title", "probability", "selected")


def task_columns(tasks: Mapping[str, Task]) -> list[str]:
    return [
        f"{name}_{column}"
        for name, task in tasks.items()
        for column in (*_OF_A_TASK, *["sure"] * task.hierarchical, *["unit"] * bool(task.units))
    ]


def task_cells(tasks: Mapping[str, Any]) -> dict[str, Any]:
    """Flatten a prediction's `tasks`. An F-term task's cells list its themes in turn."""
    cells: dict[str, Any] = {}
    for task, answer in tasks.items():
        entries = [_cells(entry) for entry in answer.get("themes", {"": answer}).values()]
        for column, values in zip(_OF_A_TASK, zip(*entries, strict=True), strict=False):
            listed = [str(value or "") for value in values]
            cells[f"{task}_{column}"] = values[0] if len(values) == 1 else listed
        sure = [step["label"] for step in answer.get("path", ()) if step["sure"]]
        cells[f"{task}_sure"] = sure[-1:]
        cells[f"{task}_unit"] = answer.get("unit", {}).get("name")
    return cells


def _cells(entry: Mapping[str, Any]) -> tuple[Any, ...]:
    first = entry["ranking"][0] if entry["ranking"] else {}
    about_first = map(first.get, ("label", "title", "probability"))
    return entry["route"], *about_first, labels_cell(entry["selected"])
