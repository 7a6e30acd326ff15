"""The review queue: patents that have no confirmed label and were not routed `auto`.

A patent has a row for each task that waits for its label, and one more, under `ANY_TASK`, for as
long as none of its tasks has one. A row starts with the stored ranking, and is ranked again by
today's model whenever the journal has moved on.
"""

import sqlite3
from collections.abc import Mapping, Sequence

import xxhash
from orjson import dumps

from daemon.engine.classifier import Classifier
from daemon.engine.desk.rows import ANY_TASK, Rows, Suggested, foremost, unpacked
from daemon.engine.ingest import predictor
from daemon.engine.portfolio.progress import Chances, means_of
from daemon.engine.portfolio.standing import invention_of
from daemon.engine.state.history import History

_AVERAGED, _MEANS_KEPT = 5000, 50
_COLUMNS = ", ".join(Suggested._fields)
_VALUES = ", ".join("?" * len(Suggested._fields))
_CHANGES = f"(ranked, {_COLUMNS}) = (?, {_VALUES})"


class Queue:
    def __init__(self, sql: sqlite3.Connection, classifier: Classifier, state_id: str) -> None:
        self._sql = sql
        self._classifier = classifier
        self._seed = xxhash.xxh3_64_intdigest(state_id.encode())
        self.rows = Rows(classifier)

    def remove(self, histories: Sequence[History]) -> None:
        tasks = ANY_TASK, *self._classifier.tasks
        keys = [(task, history.patents[0].seq) for history in histories for task in tasks]
        self._sql.executemany("DELETE FROM queue WHERE task = ? AND seq = ?", keys)

    def add(self, histories: Sequence[History], relatives: Mapping[str, Sequence[History]]) -> None:
        rows = []
        for history in histories:
            seq, family = history.patents[0].seq, relatives.get(history.id, ())
            # A patent's place in the random order is fixed, whatever the model thinks of it.
            draw = xxhash.xxh3_64_intdigest(history.id.encode(), self._seed) >> 16
            own = seq, history.id, draw, invention_of(history, family), history.patents[-1].seq - 1
            rows += [(t, *own, *row) for t, row in self.rows.as_stored(history, family).items()]
        self._sql.executemany(f"INSERT INTO queue VALUES (?, ?, ?, ?, ?, ?, {_VALUES})", rows)

    def row(self, task: str, seq: int) -> Suggested:
        query = f"SELECT {_COLUMNS} FROM queue WHERE task = ? AND seq = ?"
        return Suggested(*self._sql.execute(query, (task, seq)).fetchone())

    def size(self, task: str, most: int = -1) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM queue WHERE task = ? LIMIT ?)"
        return int(self._sql.execute(query, (task, most)).fetchone()[0])

    def ranked_today(self, task: str) -> int:
        query = (
            "SELECT count(*) FROM queue INDEXED BY queue_by_ranked WHERE ranked = ? AND task = ?"
        )
        return int(self._sql.execute(query, (self._classifier.seq, task)).fetchone()[0])

    def chances(self, task: str, most: int = -1) -> list[Chances]:
        """Return those of all that wait, or of a random sample."""
        query = "SELECT chances FROM queue WHERE task = ? ORDER BY draw DESC LIMIT ?"
        return [unpacked(each) for (each,) in self._sql.execute(query, (task, most))]

    def note_draws(self, task: str, seqs: Sequence[int]) -> None:
        """Keep what the model makes of these and of all the others, for when they have labels."""
        classifier = self._classifier
        query = f"SELECT DISTINCT shown FROM queue WHERE task = ? AND {among(seqs)} AND shown > ''"
        for (name,) in self._sql.execute(query, (task,)).fetchall():
            means = dict(means_of(self.chances(name, _AVERAGED)).most_common(_MEANS_KEPT))
            self._sql.execute(
                f"""REPLACE INTO draws SELECT shown, seq, draw, chances, ?, ?, ? FROM queue
                WHERE task = ? AND shown = ? AND {among(seqs)}""",
                (classifier.seq, classifier.evaluator.learned[name], dumps(means), task, name),
            )

    def stalest(self, count: int) -> list[int]:
        query = "SELECT DISTINCT seq FROM queue WHERE ranked < ? ORDER BY ranked LIMIT ?"
        return [seq for (seq,) in self._sql.execute(query, (self._classifier.seq, count))]

    def rerank(self, seqs: Sequence[int]) -> None:
        """Rank patents with today's model. Which tasks they wait for stays as it is."""
        classifier, waiting = self._classifier, dict[tuple[int, str], dict[str, Suggested]]()
        tasks = ANY_TASK, *classifier.tasks
        query = f"""
            SELECT seq, id, task, {_COLUMNS} FROM queue
            WHERE task IN ({", ".join("?" * len(tasks))}) AND {among(seqs)}"""
        for seq, patent_id, task, *columns in self._sql.execute(query, tasks):
            waiting.setdefault((seq, patent_id), {})[task] = Suggested(*columns)
        histories = [classifier.history(patent_id) for _, patent_id in waiting]
        answers = predictor.today(classifier, [predictor.Asked(each) for each in histories])
        changes = []
        for ((seq, _), before), history, own in zip(
            waiting.items(), histories, answers, strict=True
        ):
            today = self.rows.of_today(history, own)
            rows = {task: today.get(task, row) for task, row in before.items() if task}
            if ANY_TASK in before:
                rows[ANY_TASK] = foremost(rows.values())
            changes += [(classifier.seq, *row, task, seq) for task, row in rows.items()]
        with self._sql:
            self._sql.execute("BEGIN")
            self._sql.executemany(
                f"UPDATE queue SET {_CHANGES} WHERE task = ? AND seq = ?",
                changes,
            )


def among(seqs: Sequence[int]) -> str:
    return f"seq IN ({', '.join(map(str, seqs))})"
