"""What the page shows: learning curves since start-up, and the latest patents."""

from collections import defaultdict, deque
from typing import Any

from daemon.engine import explain, report
from daemon.engine.engine import Engine
from daemon.engine.ledger import Scored
from daemon.engine.packing import LEARNERS

_MOST_POINTS = 240
_LABELLED_ROWS, _NEWEST_ROWS = 8, 3


class _Curve:
    """Points thin out as the stream grows, so that years fit in the same memory."""

    def __init__(self) -> None:
        self.points: list[dict[str, Any]] = []
        self.cases = 0
        self.stride = 1

    def add(self, point: dict[str, Any]) -> None:
        self.points.append(point)
        if len(self.points) >= _MOST_POINTS:
            self.points, self.stride = self.points[1::2], 2 * self.stride


class Overview:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._curves: defaultdict[str, _Curve] = defaultdict(_Curve)
        self._labelled: deque[str] = deque(maxlen=4 * _LABELLED_ROWS)

    def note(self, scored: Scored) -> None:
        task = scored.ranking.summary.task
        self._labelled.append(scored.patent.id)
        curve = self._curves[task]
        curve.cases += 1
        if curve.cases % curve.stride == 0:
            curve.add(self._point(task))

    def read(self) -> dict[str, Any]:
        engine = self._engine
        classifier = engine.classifier
        labelled = list(dict.fromkeys(reversed(self._labelled)))[:_LABELLED_ROWS]
        ids = dict.fromkeys([*engine.store.journal.newest_patent_ids(_NEWEST_ROWS), *labelled])
        tasks = {
            task: {
                "served": engine.predictor.served(task),
                "points": [*self._curves[task].points, self._point(task)],
            }
            for task, board in classifier.ledger.boards.items()
            if board.groups
        }
        return report.counts(classifier) | {
            "paused": classifier.paused_at is not None,
            "schemes": {name: task.scheme for name, task in classifier.rules.tasks.items()},
            "tasks": tasks,
            "recent": [record for id_ in ids if (record := explain.record_of(engine, id_))],
        }

    def _point(self, task: str) -> dict[str, Any]:
        board = self._engine.classifier.ledger.boards[task]
        found = {name: board.measures(slot) for slot, name in enumerate(LEARNERS)}
        return {
            "cases": max((each["all"]["cases"] for each in found.values() if each), default=0),
            "learners": {
                name: {key: round(each["recent"][key], 4) for key in ("map", "f1_micro")}
                for name, each in found.items()
                if "recent" in each
            },
        }
