"""Multinomial Naive Bayes."""

import numpy as np

from learners.batch import Batch
from learners.features.document import Document
from learners.numerics import Doubles, Floats, Ids, Slots, f32, i64, kernel, log, u64
from learners.rules.base import Rule, words_of
from learners.settings import NaiveBayesSettings
from learners.state import with_room
from learners.steps import Lesson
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

    def run(self, batch: Batch, scores: Floats, row: int) -> None:
        store, width, at = self._weights, scores.shape[2], 0
        while True:
            known = self._labels, self._totals
            at = _run(store.table, store.pool, batch, at, scores, row, *known, self._smoothing)
            if at == len(scores):
                return
            self._labels = with_room(self._labels, width)
            store.change(_count, width, batch, at, self._labels, self._totals, width)
            at += 1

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
def _run(
    table: Ids,
    pool: Ids,
    batch: Batch,
    first: int,
    scores: Floats,
    row: int,
    labels: Doubles,
    totals: Doubles,
    smoothing: float,
) -> int:
    """Stop at a step that is scored but lacks the room to be counted, and return it."""
    for at in range(first, len(scores)):
        step, own = batch.steps[at], scores[at, row]
        words, length = slice(step.start, step.words_end), min(step.length, _LONGEST)
        slots = find_rows(table, pool, batch.ids[words])
        _log_odds(table, pool, slots, batch.values[words], length, labels, totals, smoothing, own)
        if step.lesson in (Lesson.FIRST, Lesson.CORRECTION) and (
            labels.shape[1] < len(own)
            or _count(table, pool, batch, at, labels, totals, len(own)) != WRITTEN
        ):
            return at
    return len(scores)


@kernel
def _count(
    table: Ids,
    pool: Ids,
    batch: Batch,
    at: int,
    labels: Doubles,
    totals: Doubles,
    label_count: int,
) -> Shortage:
    step = batch.steps[at]
    words, true = (
        slice(step.start, step.words_end),
        batch.labels[step.first_label : step.last_label],
    )
    ids, counts, mass = batch.ids[words], batch.values[words].copy(), 0.0
    for i in range(len(counts)):
        counts[i] = abs(counts[i]) * min(step.length, _LONGEST)
        mass += counts[i]
    slots, ones = find_rows(table, pool, ids), np.full(len(true), 1, np.float32)
    established = batch.established[words]
    shortage = add(table, pool, ids, counts, established, slots, true, ones, label_count)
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
    slots: Slots,
    values: Floats,
    length: float,
    labels: Doubles,
    totals: Doubles,
    smoothing: float,
    scores: Floats,
) -> None:
    counts, masses = pool.view(np.float32), table.view(np.float32)
    gains, known = np.empty(WIDEST, np.float32), f32(0)
    scores[:] = 0
    for i in range(len(slots)):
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
            gains[at] = unseen * (count + prior) / (max(mass - count, f32(0)) + prior)
        # Short loops let the processor work on several rounds at once.
        for at in range(filled):
            gains[at] = log(gains[at])
        if cells >= DENSE:
            for label in range(filled):
                scores[label] += value * gains[label]
        else:
            for at in range(filled):
                scores[pool[start + at]] += value * gains[at]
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
