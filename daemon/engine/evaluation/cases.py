"""Set a stored ranking beside a confirmed set, in the same symbols."""

import numpy as np

from daemon.engine.state.history import Confirmed
from daemon.engine.state.labels import Labels
from daemon.engine.state.tasks import Tasks
from daemon.schemes import Scheme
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
        scheme = tasks.scheme(task)
        true = scheme.at_level(scheme.current(*confirmed, met_at), summary.level)
        if not true:
            return None
        names, numbers = self._labels.names(summary), self._labels.symbols(summary.scope).numbers
        if any(ranked_at <= each.seq < met_at for each in scheme.revisions):
            renamed = [
                _renamed(scheme, summary.level, names[int(n)], ranked_at, met_at)
                for n in order.flat
            ]
            numbers = {name: number for number, name in enumerate(dict.fromkeys(renamed))}
            names = list(numbers)
            order = np.array([numbers[name] for name in renamed], np.int32).reshape(order.shape)
        return Case(order, summary.selected, {each: numbers.get(each, -1) for each in true}, names)


def _renamed(scheme: Scheme, level: str, label: str, ranked_at: int, met_at: int) -> str:
    return next(iter(scheme.at_level(scheme.current([label], ranked_at, met_at), level)), label)
