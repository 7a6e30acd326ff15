"""What the page shows: learning curves since start-up, and the latest patents."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from daemon.engine.engine import Engine, Scored
from learners.evaluation.measures import CASES, summarise
from learners.registry import LEARNERS

_MOST_POINTS = 240
_TITLE_LENGTH = 300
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
                "served": engine.classifier.served(task),
                "points": [*self._curves[task].points, self._point(task)],
            }
            for task, board in classifier.evaluator.boards.items()
            if board.groups
        }
        return engine.counts() | {
            "paused": classifier.paused,
            "tasks": tasks,
            "recent": [row for patent_id in ids for row in self._rows(patent_id)],
        }

    def _rows(self, patent_id: str) -> Iterator[dict[str, Any]]:
        """Set a patent's first suggestions beside its confirmed labels, cut to the same level."""
        tasks = self._engine.classifier.tasks
        record = self._engine.record_of(patent_id)
        if not record or not record["suggested"]:
            return
        title = record["title"] or ("(erased)" if record["erased"] else "")
        for task, answer in record["suggested"][0]["tasks"].items():
            if task not in tasks:
                continue
            sets = [s for s in record["confirmed"] if s["scheme"] == tasks[task].scheme]
            for theme, ranked in answer.get("themes", {"": answer}).items():
                symbols = [s for each in sets for s in each["symbols"] if s.startswith(theme)]
                if symbols or ranked["ranking"]:
                    yield {
                        "id": patent_id,
                        "title": title[:_TITLE_LENGTH],
                        "task": f"{task} {theme}".strip(),
                        "selected": ranked["selected"],
                        "route": ranked["route"],
                        "confirmed": tasks.at_level(task, symbols),
                    }

    def _point(self, task: str) -> dict[str, Any]:
        board = self._engine.classifier.evaluator.boards[task]
        recent = dict(zip(LEARNERS, board.sums("recent"), strict=True))
        found = {name: summarise(sums) for name, sums in recent.items() if sums[CASES]}
        return {
            "cases": int(board.sums("all")[:, CASES].max()),
            "learners": {
                name: {key: round(measures[key], 4) for key in ("map", "f1_micro")}
                for name, measures in found.items()
            },
        }
