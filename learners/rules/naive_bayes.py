"""Multinomial Naive Bayes."""

import numpy as np

from learners.features.document import Document
from learners.numerics import Doubles, Floats, Ids, Ints, f32, kernel, log
from learners.rules.base import Example, Rule, words_of
from learners.settings import NaiveBayesSettings
from learners.state import with_room
from learners.store.rows import LENGTH, MASS, ROOM, START, fetch_row, find_rows
from learners.store.weights import WeightStore

_PATENTS, _MASS = range(2)
_LONGEST = 3.0
"""Counts are scaled down to this Euclidean length, or the words would drown the prior."""


class NaiveBayesRule(Rule):
    """Each label against the rest, on tf·idf counts of words (Rikitoku, NTCIR-6).

    P(word | label) = (n + μp) / (N + μ), where n is the word's count under the label, N the label's
    total and p the word's share of the collection; the rest is estimated likewise. The score is
    the log odds divided by the document's count of known words, so that lengths are comparable.
    """

    _saved = ("_weights", "_labels", "_totals")

    def __init__(self, settings: NaiveBayesSettings) -> None:
        self._smoothing = settings.smoothing
        self._weights = WeightStore()
        self._labels = np.zeros((2, 0))
        self._totals = np.zeros(2)

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes + self._labels.nbytes

    def score(self, document: Document, scores: Floats) -> None:
        store, words = self._weights, document.words
        _log_odds(
            store.table, store.pool, document.ids[:words], document.values,
            min(document.length, _LONGEST), self._labels, self._totals, self._smoothing, scores,
        )  # fmt: skip

    def update(self, example: Example, scores: Floats) -> None:
        if example.repeated:
            return
        ids, values, established, words, length = words_of(example.document)
        self._labels = with_room(self._labels, len(scores))
        length = min(length, _LONGEST)
        counts, ones = _count(values, length, example.labels, self._labels, self._totals)
        counted = Document(ids, counts, established, words, 1.0)
        self._weights.add(counted, example.labels, ones, len(scores))

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        store, words = self._weights, words_of(document)
        slots = find_rows(store.table, store.pool, words.ids)
        known = np.flatnonzero(store.table[slots, LENGTH])
        shares = np.zeros(len(document.ids), np.float32)
        if len(known):
            mass = store.table.view(np.float32)[slots[known], MASS]
            count = store.read(words, np.array([label], np.int32), label_count)[0][0, known, 0]
            prior = mass * self._smoothing / self._totals[_MASS]
            own = self._labels[_MASS, label] if label < self._labels.shape[1] else 0.0
            inside = (count + prior) / (own + self._smoothing)
            rest = (np.maximum(mass - count, 0) + prior) / (
                self._totals[_MASS] - own + self._smoothing
            )
            values = np.abs(words.values[known])
            shares[known] = values / (values.sum() or 1) * np.log(inside / rest)
        return shares

    def shrink(self, target_bytes: int) -> None:
        self._weights.shrink(target_bytes - self._labels.nbytes)


@kernel
def _count(
    values: Floats, length: float, true: Ints, labels: Doubles, totals: Doubles
) -> tuple[Floats, Floats]:
    counts, mass = np.empty(len(values), np.float32), 0.0
    for i in range(len(values)):
        counts[i] = abs(values[i]) * length
        mass += counts[i]
    totals[_PATENTS] += 1
    totals[_MASS] += mass
    for label in true:
        labels[_PATENTS, label] += 1
        labels[_MASS, label] += mass
    return counts, np.full(len(true), 1, np.float32)


@kernel
def _log_odds(
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    length: float,
    labels: Doubles,
    totals: Doubles,
    smoothing: float,
    scores: Floats,
) -> None:
    slots, counts, masses = (
        find_rows(table, pool, ids),
        pool.view(np.float32),
        table.view(np.float32),
    )
    gains, known = np.empty(len(ROOM), np.float32), f32(0)
    for i in range(len(ids)):
        if i + 2 < len(ids):
            fetch_row(table, pool, slots[i + 2])
        start, cells = np.uint64(table[slots[i], START]), np.uint64(table[slots[i], LENGTH])
        if not cells:
            continue
        mass, value = masses[slots[i], MASS], f32(abs(values[i]) * length)
        prior, first = f32(mass * smoothing / totals[_MASS]), start + np.uint64(ROOM[cells])
        # Relative to a label that never had the word, so that absent cells cost nothing.
        unseen = f32(1) + mass / prior
        for at in range(cells):
            count = counts[first + np.uint64(at)]
            gains[at] = value * log(unseen * (count + prior) / (max(mass - count, f32(0)) + prior))
        for at in range(cells):
            scores[pool[start + np.uint64(at)]] += gains[at]
        known += value
    scale = f32(1) / max(known, f32(1))
    unseen = log(smoothing / (totals[_MASS] + smoothing))
    counted = min(len(scores), labels.shape[1])
    for label in range(counted):
        patents, mass = labels[_PATENTS, label], labels[_MASS, label]
        odds = log(f32(patents + 0.5) / f32(totals[_PATENTS] - patents + 0.5))
        size = log(f32(totals[_MASS] - mass + smoothing) / f32(mass + smoothing))
        scores[label] = (scores[label] + odds + known * (size + unseen)) * scale
    for label in range(counted, len(scores)):
        scores[label] = log(0.5 / (totals[_PATENTS] + 0.5)) * scale
