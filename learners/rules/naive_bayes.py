"""Multinomial Naive Bayes."""

import numpy as np

from learners.features.document import Document
from learners.numerics import Doubles, Flags, Floats, Ids, Ints, f32, i64, kernel, log, u64
from learners.rules.base import Example, Rule, words_of
from learners.settings import NaiveBayesSettings
from learners.state import with_room
from learners.store.cells import WRITTEN, Shortage, add
from learners.store.rows import DENSE, LENGTH, MASS, START, WIDEST, fetch_row, find_rows, shape_of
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

    def learn(self, example: Example, scores: Floats) -> None:
        self.score(example.document, scores)
        if example.repeated:
            return
        self._labels = with_room(self._labels, len(scores))
        arguments = *example.document, example.labels, self._labels, self._totals, len(scores)
        self._weights.change(_count, len(scores), *arguments)

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        store, words = self._weights, words_of(document)
        slots = store.slots(words)
        known = np.flatnonzero(store.table[slots, LENGTH])
        shares = np.zeros(len(document.ids), np.float32)
        if len(known):
            mass = store.table.view(np.float32)[slots[known], MASS]
            count = store.weights(words, label, label_count)[known]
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
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    established: Flags,
    words: int,
    length: float,
    true: Ints,
    labels: Doubles,
    totals: Doubles,
    label_count: int,
) -> Shortage:
    counts, ones, mass = np.empty(words, np.float32), np.full(len(true), 1, np.float32), 0.0
    for i in range(words):
        counts[i] = abs(values[i]) * min(length, _LONGEST)
        mass += counts[i]
    slots = find_rows(table, pool, ids[:words])
    shortage = add(table, pool, ids[:words], counts, established, slots, true, ones, label_count)
    if shortage == WRITTEN:
        totals[_PATENTS] += 1
        totals[_MASS] += mass
        for label in true:
            labels[_PATENTS, label] += 1
            labels[_MASS, label] += mass
    return shortage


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
    slots = find_rows(table, pool, ids)
    counts, masses = pool.view(np.float32), table.view(np.float32)
    gains, known = np.empty(WIDEST, np.float32), f32(0)
    scores[:] = 0
    for i in range(len(ids)):
        fetch_row(table, pool, slots, i)
        start, cells = u64(table[slots[i], START]), i64(table[slots[i], LENGTH])
        if not cells:
            continue
        mass, value = masses[slots[i], MASS], f32(abs(values[i]) * length)
        prior, first = f32(mass * smoothing / totals[_MASS]), start + u64(shape_of(cells)[0])
        filled = u64(min(cells % DENSE, len(scores)))
        # Relative to a label that never had the word, so that absent cells cost nothing.
        unseen = f32(1) + mass / prior
        for at in range(filled):
            count = counts[first + at]
            gains[at] = value * log(unseen * (count + prior) / (max(mass - count, f32(0)) + prior))
        if cells >= DENSE:
            for label in range(filled):
                scores[label] += gains[label]
        else:
            for at in range(filled):
                scores[pool[start + at]] += gains[at]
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
