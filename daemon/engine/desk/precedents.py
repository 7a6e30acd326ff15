"""The labelled patents that are most like a given one."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from daemon.engine.classifier import Classifier
from daemon.engine.state.history import History
from daemon.records.messages import Patent
from daemon.store.journal import Event
from daemon.text.languages import known_language
from learners.example import Example, TermVector
from learners.features.signatures import SIGNATURE_TERMS, closest, cosine, signature
from learners.semantic import SemanticLearner

REACH = 200_000
"""How many of the latest labelled patents are searched by words. They take 27 MB."""
LISTED = 10
_CANDIDATES = 60
_NEAREST, _COMPARED = 128, 30


class Reach(NamedTuple):
    patents: int
    limit: int
    by: Literal["words", "vectors"]


class Precedents:
    """With no encoder, signatures find the candidates and the cosine of all terms orders them."""

    def __init__(self, sql: sqlite3.Connection, classifier: Classifier) -> None:
        self._sql = sql
        self._classifier = classifier
        # Patent number n has row n % REACH of both arrays.
        self._signatures = np.zeros((REACH, SIGNATURE_TERMS), np.uint32)
        self._seqs = np.zeros(REACH, np.int64)
        self._next = 0
        for number, seq, packed in sql.execute("SELECT * FROM precedents ORDER BY number"):
            self._signatures[number % REACH] = np.frombuffer(packed, np.uint32)
            self._seqs[number % REACH], self._next = seq, number + 1

    def remove(self, histories: Sequence[History]) -> None:
        self._remove([patent.seq for history in histories for patent in history.patents])

    def drop_textless(self, through: int) -> None:
        """Retention names no patents, only the position up to which it has looked."""
        query, journal = "SELECT seq FROM precedents WHERE seq <= ?", self._classifier.journal
        looked_at = self._sql.execute(query, (through,)).fetchall()
        self._remove([seq for (seq,) in looked_at if not journal.has_text(seq)])

    def add(self, histories: Sequence[History]) -> None:
        rows = []
        for history in filter(_is_precedent, histories):
            patent = history.patents[-1]
            if (vector := self._vector(patent)) is not None:
                row = self._next % REACH
                self._signatures[row], self._seqs[row] = signature(vector), patent.seq
                rows.append((self._next, patent.seq, self._signatures[row].tobytes()))
                self._next += 1
        self._sql.executemany("INSERT INTO precedents VALUES (?, ?, ?)", rows)
        self._sql.execute("DELETE FROM precedents WHERE number < ?", (self._next - REACH,))

    def of(self, patent: Patent | None) -> tuple[list[dict[str, Any]], Reach]:
        """Return a patent's precedents, without its own id, and how far the search reached."""
        if patent and (tasks := self._tasks_with_vectors(patent)):
            found, reach = self._by_vectors(patent, tasks), max(tasks.values())
        else:
            found = self._by_words(patent) if patent else iter(())
            reach = Reach(int(np.count_nonzero(self._seqs)), REACH, "words")
        others = (pair for pair in found if pair[0] > 0 and patent and pair[1].id != patent.id)
        entries = (self._entry(*pair) for pair in sorted(others, key=lambda pair: -pair[0]))
        return [*islice(filter(None, entries), LISTED)], reach

    def _tasks_with_vectors(self, patent: Patent) -> dict[str, Reach]:
        found, learned = {}, self._classifier.evaluator.learned
        for name, task in self._classifier.tasks.items():
            has_vectors = SemanticLearner.name in task.learners and not task.by_theme
            if has_vectors and task.takes(patent.lang) and learned[name]:
                limit = getattr(task, SemanticLearner.name).patents
                found[name] = Reach(min(learned[name], limit), limit, "vectors")
        return found

    def _by_vectors(self, patent: Patent, tasks: Iterable[str]) -> Iterator[tuple[float, Event]]:
        """Each task has its own index, of the patents that it has learned."""
        classifier = self._classifier
        if (vector := classifier.vectors.of(patent)) is None:
            return
        found = [pair for task in tasks for pair in classifier.nearest(task, vector, _CANDIDATES)]
        for seq, similarity in dict(sorted(found, key=lambda pair: pair[1])).items():
            yield similarity, classifier.journal.event(seq)

    def _by_words(self, patent: Patent) -> Iterator[tuple[float, Event]]:
        classifier, lang = self._classifier, known_language(patent.lang)
        if (terms := classifier.terms_of(patent)) is None:
            return
        asked = classifier.idf[lang].weigh(terms)
        for row in closest(asked, self._signatures[: self._next], _CANDIDATES):
            event = classifier.journal.event(int(self._seqs[row]))
            same_language = known_language(event.head["lang"]) == lang
            if same_language and (vector := self._vector(event)) is not None:
                yield cosine(asked, vector), event

    def _entry(self, similarity: float, patent: Event) -> dict[str, Any] | None:
        """The journal decides, since the index may be behind it."""
        classifier = self._classifier
        history = classifier.history(patent.id)
        if not _is_precedent(history) or not (text := classifier.stored_patent(patent)):
            return None
        return {
            "id": patent.id,
            "title": text.title,
            "similarity": round(similarity, 4),
            "labels": confirmed_labels(classifier, history),
        }

    def _vector(self, patent: Event) -> TermVector | None:
        classifier, lang = self._classifier, known_language(patent.head["lang"])
        terms = classifier.stored_terms(patent) if lang in classifier.idf else None
        return None if terms is None else classifier.idf[lang].weigh(terms)

    def _remove(self, seqs: Sequence[int]) -> None:
        for seq in seqs:
            query = "DELETE FROM precedents WHERE seq = ? RETURNING number"
            for (number,) in self._sql.execute(query, (seq,)).fetchall():
                self._signatures[number % REACH] = self._seqs[number % REACH] = 0


def of(
    classifier: Classifier,
    patent: Patent | None,
    scheme: str | None = None,
    within: Sequence[str] = (),
) -> tuple[list[dict[str, Any]], Reach]:
    """Return a patent's precedents, of a scheme and under some of its symbols, and the reach."""
    index = classifier.neighbours
    patents = index.count(with_text=True)
    reach = Reach(patents, patents, "vectors" if index.has_vectors else "words")
    if patent is None or (terms := classifier.terms_of(patent)) is None:
        return [], reach
    lang = known_language(patent.lang)
    asked = Example(classifier.idf[lang].weigh(terms), classifier.vectors.of(patent), lang)
    nearest = index.nearest(asked, -1, scheme, within, _NEAREST)
    found = islice(_inventions(classifier, classifier.history(patent.id), nearest), _COMPARED)
    if not index.has_vectors:
        found = ((_cosine(classifier, asked, event), event) for _, event in found)
    best = sorted(found, key=lambda pair: -pair[0])[:LISTED]
    return [_entry(classifier, *pair) for pair in best if pair[0] > 0], reach


def _inventions(
    classifier: Classifier, own: History, nearest: Iterable[tuple[int, float]]
) -> Iterator[tuple[float, Event]]:
    """Yield the nearest patent with text of each invention, but never the patent itself."""
    seen = {own.id}
    for seq, similarity in nearest:
        event = classifier.journal.event(seq)
        history = classifier.history(event.id)
        # During a pause the index is behind the journal.
        if history.id not in seen and history.sets and classifier.journal.has_text(seq):
            seen.update(each.id for each in (history, *classifier.relatives(history)))
            yield similarity, event


def _cosine(classifier: Classifier, asked: Example, patent: Event) -> float:
    """The index knows only a patent's strongest terms, under the idf of its day."""
    terms = classifier.stored_terms(patent)
    assert terms is not None
    x, y = asked.terms, classifier.idf[asked.lang].weigh(terms)
    _, in_x, in_y = np.intersect1d(x.ids, y.ids, assume_unique=True, return_indices=True)
    return min(float(x.values[in_x] @ y.values[in_y]), 1)


def _entry(classifier: Classifier, similarity: float, patent: Event) -> dict[str, Any]:
    history, text = classifier.history(patent.id), classifier.stored_patent(patent)
    return {
        "id": history.id,
        "title": text and text.title,
        "similarity": round(similarity, 4),
        "labels": confirmed_labels(classifier, history),
    }


def confirmed_labels(classifier: Classifier, history: History) -> dict[str, list[str]]:
    """Return each scheme's confirmed symbols, as its revisions have left them."""
    labels: dict[str, list[str]] = {}
    for (name, _), confirmed in history.sets.items():
        scheme = classifier.schemes.get(name)
        symbols = scheme.current(*confirmed) if scheme else confirmed.symbols
        labels[name] = [*dict.fromkeys([*labels.get(name, ()), *symbols])]
    return labels


def _is_precedent(history: History) -> bool:
    return bool(history.sets) and not history.erased
