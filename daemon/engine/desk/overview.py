"""A task's patents as a whole: the queue's suggestions set beside the portfolio's labels."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import orjson

from daemon.engine.classifier import Classifier
from daemon.engine.desk.index import Index
from daemon.engine.desk.rows import unpacked
from daemon.engine.portfolio import counts
from daemon.engine.portfolio.holdings import Holding, Holdings
from daemon.engine.portfolio.progress import Chances, Confirmed, Drawn, estimates
from daemon.runtime.errors import Rejected
from daemon.store.rankings import PROBABILITY_STEPS

_LATEST_DRAWS = 1000


class Overview:
    def __init__(self, classifier: Classifier, index: Index, holdings: Holdings, task: str) -> None:
        self._classifier, self._index, self._holdings, self.task = classifier, index, holdings, task
        self._at_level = cache(lambda symbols: classifier.tasks.at_level(task, symbols))

    def counts_as_given(self) -> Counter[str]:
        """Count the patents that have each label, by themselves or by their family."""
        standings = (each.settled.get(self.task) for each in self._holdings.values())
        return Counter(label for each in standings if each for label in each.labels)

    def progress(self) -> dict[str, Any]:
        statuses, confirmed = Counter[str](), []
        for seq, holding in self._holdings.items():
            if standing := holding.settled.get(self.task):
                statuses[standing.status] += 1
                since = standing.since if standing.since > seq + 1 else 0
                confirmed.append(Confirmed(since, self._labels(holding)))
        waiting, drawn = self._index.queue.chances(self.task), self._drawn()
        return {
            "labelled": statuses["confirmed"],
            "by_family": statuses["family"],
            "waiting": len(waiting),
            "sampled": len(drawn),
            **estimates(confirmed, waiting, drawn, self._classifier.evaluator.learned[self.task]),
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
            SELECT seq, offered, learned, chances, means FROM draws
            WHERE task = :task AND draw < ifnull(
                (SELECT min(draw) FROM queue WHERE task = :task), draw + 1)
            ORDER BY learned DESC LIMIT :most"""
        rows = self._index.sql.execute(query, {"task": self.task, "most": _LATEST_DRAWS})
        found = []
        for seq, offered, learned, *packed in rows:
            if seq in self._holdings and (labels := self._labels(self._holdings[seq])):
                then = unpacked(packed[0]), orjson.loads(packed[1])
                chances, means = (self._renamed(each, offered) for each in then)
                found.append(Drawn(offered, learned, chances, means, labels))
        return found

    def _renamed(self, chances: Chances, seq: int) -> Chances:
        """Labels may have been renamed or merged since."""
        found: dict[str, float] = {}
        for old, chance in chances.items():
            for new in self._classifier.tasks.current(self.task, [old], seq) if old else [old]:
                found[new] = min(1, found.get(new, 0) + chance)
        return found


def named_task(classifier: Classifier, task: str | None) -> str:
    tasks = classifier.tasks
    if task in tasks or (not task and len(tasks) == 1):
        return task or next(iter(tasks))
    raise Rejected("invalid_query", f"task: name one of {', '.join(tasks)}")
