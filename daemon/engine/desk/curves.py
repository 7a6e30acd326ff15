"""Each learner's measures over the state's whole life, from a bounded sample of its cases."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xxhash

from daemon.engine.classifier import Classifier
from daemon.engine.evaluation.cases import Cases
from daemon.engine.state.history import History
from learners.evaluation.measures import CASES, COLUMNS, Case, Sums, judge, summarise
from learners.evaluation.scoreboard import RECENT_CASES
from learners.registry import LEARNERS

MOST_SAMPLED = 16_000
_POINTS = 120
_FIRST_POINT = 20


class Curves:
    """Whenever a task's sample is full, half of it goes, by a hash of the id."""

    def __init__(self, sql: sqlite3.Connection, classifier: Classifier) -> None:
        self._sql = sql
        self._classifier = classifier
        self._cases = Cases(classifier.tasks, classifier.labels)
        self._one_in = dict.fromkeys(classifier.tasks, 1)
        self._one_in |= dict(sql.execute("SELECT task, one_in FROM samples"))
        self._sizes = {task: self._size(task) for task in classifier.tasks}
        """Never too low; a case that was replaced counts twice until the next count."""

    def remove(self, histories: Sequence[History]) -> None:
        keys = [(history.patents[0].seq,) for history in histories]
        self._sql.executemany("DELETE FROM cases WHERE seq = ?", keys)

    def add(self, histories: Sequence[History]) -> None:
        by_task: defaultdict[str, list[tuple[tuple[Any, ...], Case]]] = defaultdict(list)
        for history in histories:
            for task, row, case in self._sampled(history):
                by_task[task].append((row, case))
        for task, found in by_task.items():
            rows, cases = zip(*found, strict=True)
            sums = (_packed(judgement.sums) for judgement in judge(cases))
            values = [(*row, packed) for row, packed in zip(rows, sums, strict=True)]
            self._sql.executemany("INSERT INTO cases VALUES (?, ?, ?, ?, ?, ?)", values)
            self._sizes[task] += len(values)
            if self._sizes[task] > MOST_SAMPLED:
                self._thin_out(task)

    def of(self, task: str) -> dict[str, Any]:
        """A point covers the sample's last 1,000 cases, and the final one is `recent`."""
        board = self._classifier.evaluator.boards[task]
        cases = int(board.sums("all")[:, CASES].max())
        query = "SELECT sums FROM cases WHERE task = ? ORDER BY met, seq"
        packed = b"".join(row[0] for row in self._sql.execute(query, (task,)))
        sampled = np.frombuffer(packed, np.int32).reshape(-1, len(LEARNERS), COLUMNS)
        totals = np.zeros((len(sampled) + 1, *sampled.shape[1:]), np.int64)
        np.cumsum(sampled, axis=0, out=totals[1:])
        step, one_in = max(1, len(sampled) // _POINTS), self._one_in[task]
        ends = range(max(step, min(_FIRST_POINT, len(sampled) // 4)), len(sampled), step)
        points = [
            _point(end * one_in, totals[end] - totals[max(0, end - RECENT_CASES)])
            for end in ends
            if end * one_in < cases
        ]
        last = [_point(cases, board.sums("recent"))] if cases else []
        return {"points": points + last, "one_in": one_in}

    def _sampled(self, history: History) -> Iterator[tuple[str, tuple[Any, ...], Case]]:
        if not history.sets:
            return
        first, evaluator = history.patents[0], self._classifier.evaluator
        draw = xxhash.xxh32_intdigest(first.id.encode())
        for patent, ranking in history.first_rankings(evaluator.comparable_rankings):
            task, theme, scheme = ranking.summary[:3]
            confirmed = history.sets.get((scheme, theme))
            if not confirmed or draw % self._one_in[task]:
                continue
            if case := self._cases.of(patent, ranking, confirmed):
                label = next(each for each in history.labels if scheme in each.head["labels"])
                yield task, (first.seq, task, theme, max(patent.seq, label.seq), draw), case

    def _thin_out(self, task: str) -> None:
        if self._size(task) > MOST_SAMPLED:
            self._one_in[task] *= 2
            given = task, self._one_in[task]
            self._sql.execute("DELETE FROM cases WHERE task = ? AND draw % ?", given)
            self._sql.execute("REPLACE INTO samples VALUES (?, ?)", given)
        self._sizes[task] = self._size(task)

    def _size(self, task: str) -> int:
        query = "SELECT count(*) FROM cases WHERE task = ?"
        return int(self._sql.execute(query, (task,)).fetchone()[0])


def _packed(sums: Sums) -> bytes:
    """A ranking that was stored when there were fewer learners has fewer rows."""
    return sums.astype(np.int32).tobytes().ljust(len(LEARNERS) * COLUMNS * 4, b"\0")


def _point(cases: int, sums: Sums) -> dict[str, Any]:
    ran = {name: summarise(own) for name, own in zip(LEARNERS, sums, strict=True) if own[CASES]}
    learners = {
        name: {key: round(measures[key], 4) for key in ("map", "f1_micro")}
        for name, measures in ran.items()
    }
    return {"cases": cases, "learners": learners}
