"""Set a stored ranking beside a confirmed set, in the same symbols."""

import numpy as np

from daemon.engine.state.history import Confirmed
from daemon.engine.state.labels import Labels
from daemon.engine.state.tasks import Tasks
from daemon.store.journal import Event
from daemon.store.rankings import StoredRanking
from learners.evaluation.measures import Case


class Cases:
    def __init__(self, tasks: Tasks, labels: Labels) -> None:
        self._tasks = tasks
        self._labels = labels

    def of(self, patent: Event, ranking: StoredRanking, confirmed: Confirmed) -> Case | None:
        """Read both in the scheme that held when they met. None if no symbol reaches the level."""
        summary, order, tasks = ranking.summary, ranking.order, self._tasks
        task, ranked_at, met_at = summary.task, patent.seq, max(patent.seq, confirmed.seq)
        true = tasks.at_level(task, tasks.current(task, *confirmed, met_at))
        if not true:
            return None
        table = self._labels.symbols(summary.scope)
        if summary.known_symbols > len(table.names):
            table.refresh()
        names, numbers = table.names, table.numbers
        if any(ranked_at <= each.seq < met_at for each in tasks.scheme(task).revisions):
            renamed = [self._renamed(task, names[n], ranked_at, met_at) for n in order.flat]
            numbers = {name: number for number, name in enumerate(dict.fromkeys(renamed))}
            names = list(numbers)
            order = np.array([numbers[name] for name in renamed], np.int32).reshape(order.shape)
        return Case(order, summary.selected, {each: numbers.get(each, -1) for each in true}, names)

    def _renamed(self, task: str, label: str, ranked_at: int, met_at: int) -> str:
        successors = self._tasks.current(task, [label], ranked_at, met_at)
        return next(iter(self._tasks.at_level(task, successors)), label)
