"""Multinomial Naive Bayes."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from learners.arrays import Doubles, Floats, Ints, with_room
from learners.example import Example, UpdateKind
from learners.kernels.batch import Batch, Scores, list_at, words_at
from learners.kernels.cells import WRITTEN, Arrays, Progress, add, store_at
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32, log, log_ratio, u64
from learners.kernels.products import log_odds_dot
from learners.kernels.weights import WeightStore
from learners.labels import Labels
from learners.learner import Positive, Settings
from learners.linear.base import LinearLearner

_PATENTS, _MASS = range(2)
_REPEAT = int(UpdateKind.REPEAT)
_LONGEST = 3.0
"""Counts are scaled down to this Euclidean length, or the words would drown the prior."""


class NaiveBayesSettings(Settings):
    smoothing: Positive = Field(
        default=1000.0, description="Dirichlet mass that pulls each label toward the collection."
    )


class NaiveBayesLearner(LinearLearner):
    """Each label against the rest, on tf·idf counts of words (Rikitoku, NTCIR-6).

    P(word | label) = (n + μp) / (N + μ), where n is the word's count under the label, N the label's
    total and p the word's share of the collection; the rest is estimated likewise. The score is
    the log odds divided by the document's count of known words, so that lengths are comparable.
    """

    name = "naive_bayes"
    settings_type = NaiveBayesSettings
    blend_weight = 1.5
    unscored = -1.5
    settings: NaiveBayesSettings
    _saved = ("_weights", "_label_totals", "_totals")
    _saved_as: ClassVar = {"_label_totals": "labels"}

    def __init__(self, settings: NaiveBayesSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        self._weights = WeightStore()
        self._label_totals = np.zeros((2, 0))
        self._totals = np.zeros(2)

    def _run(self, batch: Batch, out: Scores) -> None:
        counted = batch.steps[(batch.steps["kind"] > 0) & (batch.steps["kind"] < _REPEAT)]
        label_count = int(counted["label_count"].max(initial=0))
        self._label_totals = with_room(self._label_totals, label_count)
        totals = self._label_totals, self._totals
        self._weights.run(_naive_bayes, batch, out, *totals, self.settings.smoothing)

    def contributions(self, example: Example, label: int) -> Floats:
        words, mu = example.terms.words_only(), self.settings.smoothing
        masses, shares = self._weights.masses(words), np.zeros(len(example.terms.ids), np.float32)
        if len(known := np.flatnonzero(masses)):
            n, mass = self._weights.weights(words, label, self.labels.count)[known], masses[known]
            own = self._label_totals[_MASS, label] if label < self._label_totals.shape[1] else 0.0
            prior = mu * mass / self._totals[_MASS]
            inside = (n + prior) / (own + mu)
            rest = (np.maximum(mass - n, 0) + prior) / (self._totals[_MASS] - own + mu)
            values = np.abs(words.values[known])
            shares[known] = values / (values.sum() or 1) * np.log(inside / rest)
        return shares

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes + self._label_totals.nbytes

    def shrink(self, target_bytes: int) -> None:
        self._weights.shrink(target_bytes - self._label_totals.nbytes)


@kernel
def _naive_bayes(
    arrays: Arrays,
    batch: Batch,
    first: int,
    out: Scores,
    label_totals: Doubles,
    totals: Doubles,
    mu: float,
) -> Progress:
    for at in range(first, len(batch.steps)):
        step, y = batch.steps[at], list_at(batch.true, at)
        store, (ids, values, established) = store_at(arrays, step), words_at(batch.texts, at)
        counts, scale = np.empty_like(values), min(batch.texts.lengths[at], f32(_LONGEST))
        for i in range(len(counts)):
            counts[i] = abs(values[i]) * scale
        x = ids, counts, established
        if step.ranked:
            # The words' part, relative to a label that never had them, so absent cells are free.
            share = mu / (totals[_MASS] or 1.0)
            labels, sums, known = log_odds_dot(store, x, share, y, out, at)
            _add_priors(labels, sums, label_totals, totals, mu, known)
        if step.kind and step.kind != _REPEAT:
            shortage = add(store, x, y, np.ones(len(y), np.float32)) if len(y) else WRITTEN
            if shortage != WRITTEN:
                return at, shortage
            _add_totals(label_totals, totals, y, counts)
    return len(batch.steps), WRITTEN


@kernel
def _add_totals(label_totals: Doubles, totals: Doubles, y: Ints, counts: Floats) -> None:
    mass = 0.0
    for count in counts:
        mass += count
    totals[_PATENTS] += 1
    totals[_MASS] += mass
    for label in y:
        label_totals[_PATENTS, label] += 1
        label_totals[_MASS, label] += mass


@kernel
def _add_priors(
    labels: Ints, sums: Floats, label_totals: Doubles, totals: Doubles, mu: float, known: float
) -> None:
    """Add what depends on each label's totals, and divide by the count of known words."""
    all_patents, all_mass = totals[_PATENTS], totals[_MASS]
    parts = np.empty((4, len(labels)), np.float32)
    having, lacking, inside, rest = parts[0], parts[1], parts[2], parts[3]
    for at, label in enumerate(labels):
        is_counted = label < label_totals.shape[1]
        patents = label_totals[_PATENTS, u64(label)] if is_counted else 0.0
        mass = label_totals[_MASS, u64(label)] if is_counted else 0.0
        having[at], lacking[at] = patents + 0.5, all_patents - patents + 0.5
        inside[at], rest[at] = mass + mu, all_mass - mass + mu
    unseen, scale = log(f32(mu / (all_mass + mu))), f32(1) / max(f32(known), f32(1))
    for at in range(len(sums)):
        odds, size = log_ratio(having[at], lacking[at]), log_ratio(rest[at], inside[at])
        sums[at] = (sums[at] + odds + f32(known) * (size + unseen)) * scale
