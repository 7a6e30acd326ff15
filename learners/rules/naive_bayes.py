"""Multinomial Naive Bayes."""

import numpy as np

from learners.batch import Batch, Example, example_at
from learners.features.document import Document
from learners.numerics import Doubles, Floats, Ids, f32, i64, leaf, log, log_ratio, u64
from learners.rules.base import Rule, words_of
from learners.settings import NaiveBayesSettings
from learners.state import with_room
from learners.steps import Lesson
from learners.store.cells import WRITTEN, Shortage, add
from learners.store.rows import DENSE, LENGTH, MASS, shape_of
from learners.store.scratch import Scratch
from learners.store.sweep import fetch_row, find_rows
from learners.store.weights import WeightStore

_PATENTS, _MASS = range(2)
_ROWS_AHEAD = 4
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
        scratch = store.scratch(batch.most_terms, batch.most_labels, width)
        counts = np.empty(batch.most_terms, np.float32)
        while True:
            known = counts, self._labels, self._totals, self._smoothing
            at = _run(store.table, store.pool, scratch, batch, at, scores, row, *known)
            if at == len(scores):
                return
            self._labels = with_room(self._labels, width)
            store.change(_count_anew, width, scratch, batch, at, counts, self._labels, self._totals)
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


@leaf
def _run(
    table: Ids,
    pool: Ids,
    scratch: Scratch,
    batch: Batch,
    first: int,
    scores: Floats,
    row: int,
    counts: Floats,
    labels: Doubles,
    totals: Doubles,
    smoothing: float,
) -> int:
    """Stop at a step that is scored but lacks the room to be counted, and return it."""
    for at in range(first, len(scores)):
        step, own, words = batch.steps[at], scores[at, row], _counted(batch, at, counts)
        find_rows(table, words, scratch)
        _log_odds(table, pool, scratch, words.values, labels, totals, smoothing, own)
        if step.lesson in (Lesson.FIRST, Lesson.CORRECTION) and (
            labels.shape[1] < len(own)
            or _count(table, pool, scratch, words, labels, totals) != WRITTEN
        ):
            return at
    return len(scores)


@leaf
def _counted(batch: Batch, at: int, counts: Floats) -> Example:
    """Return a step's words, with their counts as values."""
    ids, values, established, true, upcoming = example_at(batch, at, True)
    length = min(batch.steps[at].length, _LONGEST)
    for i in range(len(ids)):
        counts[i] = abs(values[i]) * length
    return Example(ids, counts[: len(ids)], established, true, upcoming)


@leaf
def _count_anew(
    table: Ids,
    pool: Ids,
    scratch: Scratch,
    batch: Batch,
    at: int,
    counts: Floats,
    labels: Doubles,
    totals: Doubles,
) -> Shortage:
    """Making room moves the rows."""
    words = _counted(batch, at, counts)
    find_rows(table, words, scratch)
    return _count(table, pool, scratch, words, labels, totals)


@leaf
def _count(
    table: Ids, pool: Ids, scratch: Scratch, words: Example, labels: Doubles, totals: Doubles
) -> Shortage:
    for j, label in enumerate(words.true):
        scratch.labels[j], scratch.moves[j] = label, 1
    shortage = add(table, pool, words, len(words.true), scratch)
    if shortage == WRITTEN:
        mass = 0.0
        for count in words.values:
            mass += count
        totals[_PATENTS] += 1
        totals[_MASS] += mass
        for label in words.true:
            labels[_PATENTS, label] += 1
            labels[_MASS, label] += mass
    return shortage


@leaf
def _log_odds(
    table: Ids,
    pool: Ids,
    scratch: Scratch,
    values: Floats,
    labels: Doubles,
    totals: Doubles,
    smoothing: float,
    scores: Floats,
) -> None:
    counts, masses = pool.view(np.float32), table.view(np.float32)
    gains, known = scratch.sums, f32(0)
    for label in range(len(scores)):
        scores[label] = 0
    for i in range(len(values)):
        for ahead in range(i + _ROWS_AHEAD if i else 0, min(i + _ROWS_AHEAD + 1, len(values))):
            fetch_row(pool, scratch, ahead)
        start, cells = u64(scratch.starts[i]), i64(scratch.lengths[i])
        if not cells:
            continue
        mass, value = masses[scratch.slots[i], MASS], values[i]
        prior, first = f32(mass * smoothing / totals[_MASS]), start + u64(shape_of(cells)[0])
        filled = u64(min(cells % DENSE, len(scores)))
        # Relative to a label that never had the word, so that absent cells cost nothing.
        unseen = f32(1) + mass / prior
        for at in range(filled):
            count = counts[first + at]
            gains[at] = log_ratio(unseen * (count + prior), max(mass - count, f32(0)) + prior)
        if cells >= DENSE:
            for label in range(filled):
                scores[label] += value * gains[label]
        else:
            for at in range(filled):
                scores[pool[start + at]] += value * gains[at]
        known += value
    _add_priors(labels, totals, smoothing, known, scores, gains)


@leaf
def _add_priors(
    labels: Doubles, totals: Doubles, smoothing: float, known: f32, scores: Floats, room: Floats
) -> None:
    """Add what depends on each label's totals, and divide by the count of known words."""
    scale, counted = f32(1) / max(known, f32(1)), min(len(scores), labels.shape[1])
    all_patents, all_mass, block = totals[_PATENTS], totals[_MASS], len(room) // 4
    unseen = log(smoothing / (all_mass + smoothing))
    having, lacking = room[:block], room[block : 2 * block]
    inside, outside = room[2 * block : 3 * block], room[3 * block :]
    for first in range(0, counted, block):
        part = slice(first, min(first + block, counted))
        patents, masses, own = labels[_PATENTS][part], labels[_MASS][part], scores[part]
        # Apart from the logarithms, or they too would get only as many lanes as doubles do.
        for at in range(len(own)):
            having[at], lacking[at] = patents[at] + 0.5, all_patents - patents[at] + 0.5
        for at in range(len(own)):
            inside[at], outside[at] = masses[at] + smoothing, all_mass - masses[at] + smoothing
        for at in range(len(own)):
            odds, size = log_ratio(having[at], lacking[at]), log_ratio(outside[at], inside[at])
            own[at] = (own[at] + odds + known * (size + unseen)) * scale
    for label in range(counted, len(scores)):
        scores[label] = log(0.5 / (all_patents + 0.5)) * scale
