"""The labelled patents that are most like a given one."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from daemon.engine.classifier import Classifier
from daemon.engine.state.history import History
from daemon.messages import Patent
from daemon.store.journal import Event
from learners.example import TermVector
from learners.features.signatures import SIGNATURE_TERMS, closest, cosine, signature

REACH = 200_000
"""How many of the latest labelled patents are searched. Their signatures take 27 MB."""
LISTED = 10
_CANDIDATES = 60


class Precedents:
    """Signatures find the candidates, and the cosine of all their terms orders them."""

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

    def reach(self, patent: Patent | None) -> dict[str, Any]:
        return {"patents": int(np.count_nonzero(self._seqs)), "limit": REACH, "by": "words"}

    def of(self, patent: Patent) -> list[dict[str, Any]]:
        """The patent's own id is left out."""
        found = sorted(self._by_words(patent), key=lambda pair: -pair[0])
        listed = (self._entry(*pair) for pair in found if pair[1].id != patent.id)
        return [entry for _, entry in zip(range(LISTED), filter(None, listed), strict=False)]

    def _by_words(self, patent: Patent) -> Iterator[tuple[float, Event]]:
        classifier = self._classifier
        if (terms := classifier.terms_of(patent)) is None:
            return
        asked = classifier.idf[patent.lang or ""].weigh(terms)
        for row in closest(asked, self._signatures[: self._next], _CANDIDATES):
            event = classifier.journal.event(int(self._seqs[row]))
            vector = self._vector(event) if event.head["lang"] == patent.lang else None
            if vector is not None and (similarity := cosine(asked, vector)) > 0:
                yield similarity, event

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
        classifier, lang = self._classifier, patent.head["lang"]
        terms = classifier.stored_terms(patent) if lang in classifier.idf else None
        return None if terms is None else classifier.idf[lang].weigh(terms)

    def _remove(self, seqs: Sequence[int]) -> None:
        for seq in seqs:
            query = "DELETE FROM precedents WHERE seq = ? RETURNING number"
            for (number,) in self._sql.execute(query, (seq,)).fetchall():
                self._signatures[number % REACH] = self._seqs[number % REACH] = 0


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
