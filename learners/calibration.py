"""From ranked scores to probabilities, a selected set and a routing decision."""

import numpy as np

from learners.numerics import Flags, Floats, Ints, f32, kernel, leaf, log, sigmoid
from learners.rankings import DEPTH, Rankings, best_of_rows
from learners.rules.base import is_among
from learners.settings import SelectionSettings
from learners.state import Stateful

_INPUTS = 6
_START = (-4.0, 4.0, 0.0, 0.0, 0.0, 0.0)
_RATE = 0.3
_FORGETTING = 0.9995
_LEARNED_RANKS = 20
_BINS = 100
_MEMORY_PATENTS = 10_000
_FADE_EVERY = 100
_FEWEST_FOR_F1 = 30
_DEFAULT_THRESHOLD = 0.3
_CAUTION = 1.0
_SEEN, _RIGHT, _FIRST_SEEN, _FIRST_RIGHT = range(4)


class Calibration(Stateful):
    """Learns from each learner's ranking just before an update.

    A logistic regression gives probabilities. Fading histograms of those against the truth give
    the threshold with the best F1, and the lowest cut whose first labels reach a target precision.
    """

    _saved = ("_weights", "_squares", "_tallies", "_true_labels", "_patents")

    def __init__(self, learners: int) -> None:
        self._weights = np.array([_START] * learners, np.float32)
        self._squares = np.ones((learners, _INPUTS), np.float32)
        self._tallies = np.zeros((learners, 4, _BINS), np.float32)
        self._true_labels = 0.0
        self._patents = 0

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes + self._squares.nbytes + self._tallies.nbytes

    def decide(self, scores: Floats, selection: SelectionSettings) -> Rankings:
        fixed = selection.threshold != "auto"
        decided = _decide(
            scores,
            self._weights,
            self._tallies,
            self._true_labels,
            float(selection.threshold) if fixed else np.nan,
            fixed and selection.threshold_on == "score",
            selection.minranks,
            selection.maxranks,
            selection.target_precision,
        )
        return Rankings._make(decided)

    def learn(self, scores: Floats, true: Ints) -> None:
        _learn(self._weights, self._squares, self._tallies, scores, true)
        self._true_labels += len(true)
        self._patents += 1
        if self._patents % _FADE_EVERY == 0:
            kept = 1 - _FADE_EVERY / _MEMORY_PATENTS
            self._tallies *= kept
            self._true_labels *= kept


@leaf
def _inputs(score: f32, rank: int, best: f32, second: f32) -> tuple[f32, f32, f32, f32, f32, f32]:
    score = min(max(score, f32(-4)), f32(4))
    first = f32(rank == 0)
    lead = first * min(best - second, f32(2))
    return f32(1), score, min(best - score, f32(4)), log(f32(rank + 1)), first, lead


@kernel
def _probabilities(weights: Floats, ranked: Floats) -> Floats:
    probability, depth = np.empty(ranked.shape, np.float32), ranked.shape[1]
    for row in range(len(ranked) if depth else 0):
        best, second = min(ranked[row, 0], f32(4)), min(ranked[row, min(1, depth - 1)], f32(4))
        w0, w1, w2 = weights[row, 0], weights[row, 1], weights[row, 2]
        w3, w4, w5 = weights[row, 3], weights[row, 4], weights[row, 5]
        for rank in range(depth):
            x = _inputs(ranked[row, rank], rank, best, second)
            logit = w0 + w1 * x[1] + w2 * x[2] + w3 * x[3] + w4 * x[4] + w5 * x[5]
            probability[row, rank] = sigmoid(logit)
        for rank in range(1, depth):
            probability[row, rank] = min(probability[row, rank], probability[row, rank - 1])
    return probability


@leaf
def _bin(probability: f32) -> int:
    return min(int(probability * f32(_BINS)), _BINS - 1)


@kernel
def _learn(weights: Floats, squares: Floats, tallies: Floats, scores: Floats, true: Ints) -> None:
    order, ranked = best_of_rows(scores, _LEARNED_RANKS)
    probability, depth = _probabilities(weights, ranked), order.shape[1]
    for row in range(len(order) if depth else 0):
        best, second = min(ranked[row, 0], f32(4)), min(ranked[row, min(1, depth - 1)], f32(4))
        gradient = np.zeros(_INPUTS, np.float32)
        for rank in range(depth):
            right, estimate = f32(is_among(order[row, rank], true)), probability[row, rank]
            x = _inputs(ranked[row, rank], rank, best, second)
            for i in range(_INPUTS):
                gradient[i] += (estimate - right) * x[i]
            tallies[row, _SEEN, _bin(estimate)] += 1
            tallies[row, _RIGHT, _bin(estimate)] += right
            if rank == 0:
                tallies[row, _FIRST_SEEN, _bin(estimate)] += 1
                tallies[row, _FIRST_RIGHT, _bin(estimate)] += right
        for i in range(_INPUTS):
            squares[row, i] = squares[row, i] * f32(_FORGETTING) + gradient[i] * gradient[i]
            weights[row, i] -= f32(_RATE) * gradient[i] / np.sqrt(squares[row, i] + f32(1))


@leaf
def _best_threshold(tallies: Floats, true_labels: float) -> float:
    """The threshold that maximises F1 is half that F1, if probabilities are calibrated."""
    if true_labels < _FEWEST_FOR_F1:
        return _DEFAULT_THRESHOLD
    seen = right = best = 0.0
    threshold = _DEFAULT_THRESHOLD
    for at in range(_BINS - 1, 0, -1):
        seen += tallies[_SEEN, at]
        right += tallies[_RIGHT, at]
        if right > best * (seen + true_labels):
            best, threshold = right / (seen + true_labels), at / _BINS
    return threshold


@leaf
def _is_confident(tallies: Floats, probability: f32, target: float) -> bool:
    """Whether some cut at or under this probability beats the target by a standard error."""
    seen = right = 0.0
    own = _bin(probability)
    for at in range(_BINS - 1, -1, -1):
        seen += tallies[_FIRST_SEEN, at]
        right += tallies[_FIRST_RIGHT, at]
        if at <= own and tallies[_FIRST_SEEN, at] > 0:
            surplus = right - target * (seen + 1)
            if surplus > 0 and surplus * surplus >= _CAUTION * seen * target * (1 - target):
                return True
    return False


@kernel
def _decide(
    scores: Floats,
    weights: Floats,
    tallies: Floats,
    true_labels: float,
    threshold: float,
    on_score: bool,
    minranks: int,
    maxranks: int,
    target: float,
) -> tuple[Ints, Floats, Ints, Flags]:
    order, ranked = best_of_rows(scores, DEPTH)
    probability, (learners, depth) = _probabilities(weights, ranked), order.shape
    compared = ranked if on_score else probability
    selected, confident = np.zeros(learners, np.int32), np.zeros(learners, np.bool_)
    for row in range(learners if depth else 0):
        cut = _best_threshold(tallies[row], true_labels) if np.isnan(threshold) else threshold
        count = min(minranks, depth)
        while count < min(maxranks, depth) and compared[row, count] >= f32(cut):
            count += 1
        selected[row] = count
        confident[row] = _is_confident(tallies[row], probability[row, 0], target)
    return order, probability, selected, confident
