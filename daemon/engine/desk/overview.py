"""A task's patents as a whole: the queue's suggestions set beside the portfolio's labels."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import orjson

from daemon.engine.classifier import Classifier
from daemon.engine.desk.index import Index
from daemon.engine.portfolio import counts
from daemon.engine.portfolio.holdings import Holding, Holdings
from daemon.engine.portfolio.progress import Chances, Drawn, estimates
from daemon.runtime.errors import Rejected
from daemon.store.rankings import PROBABILITY_STEPS

_LATEST_DRAWS = 2000


class Overview:
    def __init__(self, classifier: Classifier, index: Index, holdings: Holdings, task: str) -> None:
        self._classifier, self._index, self._holdings, self.task = classifier, index, holdings, task
        self._at_level = cache(lambda symbols: classifier.tasks.at_level(task, symbols))

    def confirmed(self, *, as_given: bool = False) -> Counter[str]:
        """Count the patents that have each label, by themselves or by their family."""
        standings = (each.settled.get(self.task) for each in self._holdings.values())
        sets = (tuple(each.labels) for each in standings if each)
        return Counter(chain.from_iterable(sets if as_given else map(self._at_level, sets)))

    def progress(self) -> dict[str, Any]:
        query = "SELECT chances FROM queue WHERE task = ?"
        waiting = [_chances(each) for (each,) in self._index.sql.execute(query, (self.task,))]
        standings = (each.settled.get(self.task) for each in self._holdings.values())
        statuses, drawn = Counter(each.status for each in standings if each), self._drawn()
        return {
            "labelled": statuses["confirmed"],
            "by_family": statuses["family"],
            "waiting": len(waiting),
            "sampled": len(drawn),
            **estimates(self.confirmed(), waiting, drawn),
        }

    def inventions(self) -> list[counts.Invention]:
        query = "SELECT seq, certainty, selected FROM queue WHERE task = ?"
        waiting = {row[0]: row[1:] for row in self._index.sql.execute(query, (self.task,))}

        def suggested(seq: int, holding: Holding) -> tuple[int, Sequence[str]]:
            if seq in waiting:
                return waiting[seq][0], orjson.loads(waiting[seq][1])
            return PROBABILITY_STEPS, self._at_level(holding.routed.get(self.task, ()))

        return counts.inventions(self._holdings, self._labels, suggested)

    def _labels(self, holding: Holding) -> Sequence[str]:
        standing = holding.settled.get(self.task)
        return self._at_level(tuple(standing.labels)) if standing else ()

    def _drawn(self) -> list[Drawn]:
        """Take the draws up to the first patent in the random order that still waits.

        Those beyond it were picked out by the reader, or leave out patents that came since.
        """
        query = """
            SELECT seq, ranked, learned, chances FROM draws WHERE task = :task AND draw < ifnull(
                (SELECT min(draw) FROM queue WHERE task = :task), draw + 1)
            ORDER BY learned DESC LIMIT :most"""
        rows = self._index.sql.execute(query, {"task": self.task, "most": _LATEST_DRAWS})
        found = []
        for seq, ranked, learned, packed in rows:
            if seq in self._holdings and (labels := self._labels(self._holdings[seq])):
                chances: dict[str, float] = {}
                # Labels may have been renamed or merged since.
                for old, chance in _chances(packed).items():
                    for new in self._classifier.tasks.current(self.task, [old], ranked):
                        chances[new] = min(1, chances.get(new, 0) + chance)
                found.append(Drawn(chances, learned, labels))
        return found


def named_task(classifier: Classifier, task: str | None) -> str:
    tasks = classifier.tasks
    if task in tasks or (not task and len(tasks) == 1):
        return task or next(iter(tasks))
    raise Rejected("invalid_query", f"task: name one of {', '.join(tasks)}")


def _chances(packed: str) -> Chances:
    return {label: chance for label, chance, *is_above in orjson.loads(packed) if not is_above}
