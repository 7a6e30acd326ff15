"""From ranked scores to probabilities and a selected set."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from learners.arrays import Doubles, Floats, Ints
from learners.kernels.batch import Batch, list_at
from learners.kernels.candidates import is_among
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32, i64, log, sigmoid
from learners.rankings import DEPTH, LOG_ODDS_PER_SCORE, Ranked
from learners.settings import SelectionSettings
from learners.state import State, Stateful

_LEARNED_RANKS = 20
_INPUTS = 6
_RATE, _RANKER_RATE = 0.3, 0.1
_FORGETTING = 0.9995
_BINS = 100
_MEMORY_PATENTS = 10_000
_FADE_EVERY = 100
_KEPT = 1 - _FADE_EVERY / _MEMORY_PATENTS
_FEWEST_FOR_F1 = 30
_DEFAULT_THRESHOLD = 0.3
_WEIGHTS, _SQUARES = range(2)
_SEEN, _RIGHT = range(2)
_PATENTS, _TRUE_LABELS = range(2)
KNOWN = "/"
"""Parts a case's language from the number of levels that its known symbols reach."""


class Calibration(Stateful):
    """Learns from each row's ranking just before an update, for each case apart.

    A case is a language and a depth of known symbols, as none may borrow another's confidence.
    A logistic regression gives probabilities. Fading histograms of those against the truth give
    the threshold with the best F1.
    """

    _saved = ("_cases", "_regressions", "_tallies", "_totals")

    def __init__(self, rows: int, ranker_row: int | None) -> None:
        self._cases: list[str] = []
        """The arrays have one more, first, which stays untrained."""
        self._regressions = np.zeros((1, rows, 2, _INPUTS), np.float32)
        self._regressions[:, :, _WEIGHTS, :2], self._regressions[:, :, _SQUARES] = (-4, 4), 1
        self._tallies = np.zeros((1, rows, 2, _BINS), np.float32)
        self._totals = np.zeros((1, 2))
        self._rates = np.full(rows, _RATE, np.float32)
        if ranker_row is not None:
            # Its scores are log odds already.
            start = -LOG_ODDS_PER_SCORE, LOG_ODDS_PER_SCORE
            self._regressions[:, ranker_row, _WEIGHTS, :2] = start
            self._rates[ranker_row] = _RANKER_RATE

    @property
    def nbytes(self) -> int:
        return self._regressions.nbytes + self._tallies.nbytes

    def __contains__(self, case: str) -> bool:
        return case in self._cases

    def add(self, case: str) -> None:
        """A case with known symbols starts from the regressions of its language."""
        like = self._place(case)
        self._cases.append(case)
        self._regressions = np.concatenate([self._regressions, self._regressions[like, None]])
        self._regressions[-1, :, _SQUARES] = 1
        self._tallies = np.concatenate([self._tallies, self._tallies[:1]])
        self._totals = np.concatenate([self._totals, self._totals[:1]])

    def run(self, batch: Batch, cases: Sequence[str], ranked: Ranked) -> Floats:
        """Fill in the probabilities, and return the tuned thresholds as [step, row]."""
        places = {case: self._place(case) for case in set(cases)}
        own = np.array([places[case] for case in cases], np.int32)
        state = self._regressions, self._tallies, self._totals
        return _calibrate(*state, self._rates, batch, own, ranked)

    def state(self) -> State:
        return super().state() | {"cases": list(self._cases)}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self._cases = list(self._cases)

    def _place(self, case: str) -> int:
        like = (each for each in (case, case.partition(KNOWN)[0]) if each in self._cases)
        return next((self._cases.index(each) + 1 for each in like), 0)


def selected(ranked: Ranked, tuned: Floats, selection: SelectionSettings) -> Ints:
    """Return how many leading ranks are selected, as [step, row]."""
    if selection.threshold == "auto":
        passing = ranked.probability >= tuned[:, :, None]
    elif selection.threshold_on == "score":
        passing = (ranked.scores >= f32(selection.threshold)) | (ranked.probability == 1)
    else:
        passing = ranked.probability >= f32(selection.threshold)
    passing &= np.arange(DEPTH) < ranked.counts[:, None, None]
    counts = np.minimum(np.maximum(passing.sum(2), selection.minranks), selection.maxranks)
    return np.asarray(np.minimum(counts, ranked.counts[:, None]), np.int32)


def given_one_of_each(ranked: Ranked, at: int, groups: Mapping[int, str]) -> None:
    """Condition a step's probabilities on each group of labels having a true one."""
    count = ranked.counts[at]
    for row, order in enumerate(ranked.order[at, :, :count].tolist()):
        chances = [max(each, 1e-9) for each in ranked.probability[at, row, :count].tolist()]
        missed = dict.fromkeys(groups.values(), 1.0)
        for label, chance in zip(order, chances, strict=True):
            if label in groups:
                missed[groups[label]] *= 1 - chance
        for rank, label in enumerate(order):
            if label in groups:
                chances[rank] = min(round(chances[rank] / (1 - missed[groups[label]]), 6), 1)
        ranked.probability[at, row, :count] = chances
        ranks = np.argsort(-ranked.probability[at, row, :count], kind="stable")
        for each in (ranked.order[at, row], ranked.scores[at, row], ranked.probability[at, row]):
            each[:count] = each[ranks]
        if row == 0:
            ranked.places[at, :count] = ranked.places[at, ranks]


@kernel
def _calibrate(
    regressions: Floats,
    tallies: Floats,
    totals: Doubles,
    rates: Floats,
    batch: Batch,
    cases: Ints,
    ranked: Ranked,
) -> Floats:
    thresholds = np.zeros((len(cases), len(rates)), np.float32)
    for at, case in enumerate(cases):
        step, count, true = batch.steps[at], i64(ranked.counts[at]), list_at(batch.true, at)
        for row in range(len(rates) if count else 0):
            scores, probability = ranked.scores[at, row], ranked.probability[at, row]
            _write_probabilities(regressions[case, row, _WEIGHTS], scores, count, probability)
            if step.examined:
                order, own = ranked.order[at, row, :count], regressions[case, row]
                _learn(own, tallies[case, row], rates[row], order, scores, probability, true)
            elif not step.kind:
                thresholds[at, row] = _best_threshold(
                    tallies[case, row], totals[case, _TRUE_LABELS]
                )
        if step.examined:
            totals[case, _PATENTS] += 1
            totals[case, _TRUE_LABELS] += len(true)
            if totals[case, _PATENTS] % _FADE_EVERY == 0:
                totals[case, _TRUE_LABELS] *= _KEPT
                faded = tallies[case].reshape(-1)
                for place in range(len(faded)):
                    faded[place] *= f32(_KEPT)
    return thresholds


@inlined
def _inputs(score: f32, rank: int, best: f32, second: f32) -> tuple[f32, f32, f32, f32, f32, f32]:
    score = min(max(score, f32(-4)), f32(4))
    first = f32(rank == 0)
    lead = first * min(best - second, f32(2))
    return f32(1), score, min(best - score, f32(4)), log(f32(rank + 1)), first, lead


@inlined
def _best_two(scores: Floats, length: int) -> tuple[f32, f32]:
    return min(scores[0], f32(4)), min(scores[min(1, length - 1)], f32(4))


@kernel
def _write_probabilities(w: Floats, scores: Floats, length: int, probability: Floats) -> None:
    """None is above that of a better rank."""
    best, second = _best_two(scores, length)
    w0, w1, w2, w3, w4, w5 = w[0], w[1], w[2], w[3], w[4], w[5]
    for rank in range(length):
        x = _inputs(scores[rank], rank, best, second)
        probability[rank] = sigmoid(w0 + w1 * x[1] + w2 * x[2] + w3 * x[3] + w4 * x[4] + w5 * x[5])
    lowest = f32(1)
    for rank in range(length):
        lowest = probability[rank] = min(probability[rank], lowest)


@kernel
def _learn(
    regression: Floats,
    tallies: Floats,
    rate: f32,
    order: Ints,
    scores: Floats,
    probability: Floats,
    true: Ints,
) -> None:
    """Tally each estimate against the truth, and take an AdaGrad step that forgets."""
    gradient, (best, second) = np.zeros(_INPUTS, np.float32), _best_two(scores, len(order))
    for rank, label in enumerate(order[:_LEARNED_RANKS]):
        right, estimate = f32(is_among(label, true)), probability[rank]
        x = _inputs(scores[rank], rank, best, second)
        for i in range(_INPUTS):
            gradient[i] += (estimate - right) * x[i]
        own = min(int(estimate * f32(_BINS)), _BINS - 1)
        tallies[_SEEN, own] += 1
        tallies[_RIGHT, own] += right
    for i, slope in enumerate(gradient):
        regression[_SQUARES, i] = regression[_SQUARES, i] * f32(_FORGETTING) + slope * slope
        regression[_WEIGHTS, i] -= rate * slope / np.sqrt(regression[_SQUARES, i] + f32(1))


@inlined
def _best_threshold(tallies: Floats, true_labels: float) -> float:
    """Return the cut with the best micro-F1."""
    if true_labels < _FEWEST_FOR_F1:
        return _DEFAULT_THRESHOLD
    seen = right = best = 0.0
    found = 0
    for at in range(_BINS - 1, 0, -1):
        seen += tallies[_SEEN, at]
        right += tallies[_RIGHT, at]
        half_f1 = right / (seen + true_labels)
        best, found = max(best, half_f1), at if half_f1 > best else found
    return found / _BINS if found else _DEFAULT_THRESHOLD
