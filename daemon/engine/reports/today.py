"""Set today's suggestions beside the patents that still wait for a label."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from daemon.engine.reports.reader import Reader
from daemon.engine.state.history import History

Ask = Callable[..., Any]
"""Runs an operation of the state's engine, in this process or in the running daemon."""

_T = TypeVar("_T")
RANKED_AT_ONCE = 100


def with_suggestions(
    reader: Reader, ask: Ask, items: Iterable[tuple[_T, History]]
) -> Iterator[tuple[_T, History, dict[str, Any]]]:
    """Add the entry of each task that waits. A model that has learned the answer gives none."""
    rest = iter(items)
    while some := list(islice(rest, RANKED_AT_ONCE)):
        waiting = {each.id: tasks for _, each in some if (tasks := reader.waiting_tasks(each))}
        found = ask("suggestions", ids=[*waiting], task=reader.task) if waiting else []
        entries = {
            patent_id: {task: entry for task, entry in tasks.items() if task in waiting[patent_id]}
            for patent_id, tasks in zip(waiting, found, strict=True)
        }
        yield from ((item, each, entries.get(each.id, {})) for item, each in some)
