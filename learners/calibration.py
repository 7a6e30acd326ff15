"""From ranked scores to probabilities, a selected set and a routing decision."""

import numpy as np

from learners.arrays import Flags, Floats, Ints
from learners.kernels.candidates import is_among
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32, i64, log, sigmoid
from learners.rankings import OldRanked as Ranked
from learners.rankings import Rankings
from learners.settings import SelectionSettings
from learners.state import Stateful

LEARNED_RANKS = 20
_INPUTS = 6
_START = (-4.0, 4.0, 0.0, 0.0, 0.0, 0.0)
_RATE = 0.3
_FORGETTING = 0.9995
_BINS = 100
_MEMORY_PATENTS = 10_000
_FADE_EVERY = 100
_KEPT = 1 - _FADE_EVERY / _MEMORY_PATENTS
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

    @property
    def patents(self) -> int:
        return self._patents

    def decide(self, ranked: Ranked, selection: SelectionSettings) -> Rankings:
        probability = _probabilities(self._weights, ranked.scores, ranked.lengths)
        fixed = selection.threshold != "auto"
        selected, confident = _decide(
            self._tallies,
            self._true_labels,
            probability,
            ranked.scores if fixed and selection.threshold_on == "score" else probability,
            ranked.lengths,
            float(selection.threshold) if fixed else np.nan,
            selection.minranks,
            selection.maxranks,
            selection.target_precision,
        )
        return Rankings(ranked.order, probability, selected.tolist(), confident.tolist())

    def learn(self, ranked: Ranked, true: Ints) -> None:
        """Learn from the first `LEARNED_RANKS` of each row."""
        _learn(self._weights, self._squares, self._tallies, *ranked, true)
        self._true_labels += len(true)
        self._patents += 1
        if self._patents % _FADE_EVERY == 0:
            self._true_labels *= _KEPT
            self._tallies *= f32(_KEPT)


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
def _probabilities(weights: Floats, scores: Floats, lengths: Ints) -> Floats:
    probability = np.zeros(scores.shape, np.float32)
    for row in range(len(scores)):
        if lengths[row]:
            _write_probabilities(weights[row], scores[row], i64(lengths[row]), probability[row])
    return probability


@inlined
def _bin(probability: f32) -> int:
    return min(int(probability * f32(_BINS)), _BINS - 1)


@kernel
def _learn(
    weights: Floats,
    squares: Floats,
    tallies: Floats,
    order: Ints,
    scores: Floats,
    lengths: Ints,
    true: Ints,
) -> None:
    """Tally each estimate against the truth, and take an AdaGrad step that forgets."""
    estimates, gradient = np.zeros(LEARNED_RANKS, np.float32), np.zeros(weights.shape, np.float32)
    for row in range(len(weights)):
        length = min(lengths[row], LEARNED_RANKS)
        if not length:
            continue
        _write_probabilities(weights[row], scores[row], length, estimates)
        best, second = _best_two(scores[row], length)
        for rank in range(length):
            right, estimate = f32(is_among(order[row, rank], true)), estimates[rank]
            x = _inputs(scores[row, rank], rank, best, second)
            for i in range(_INPUTS):
                gradient[row, i] += (estimate - right) * x[i]
            tallies[row, _SEEN, _bin(estimate)] += 1
            tallies[row, _RIGHT, _bin(estimate)] += right
            if rank == 0:
                tallies[row, _FIRST_SEEN, _bin(estimate)] += 1
                tallies[row, _FIRST_RIGHT, _bin(estimate)] += right
        for i in range(_INPUTS):
            slope = gradient[row, i]
            squares[row, i] = squares[row, i] * f32(_FORGETTING) + slope * slope
            weights[row, i] -= f32(_RATE) * slope / np.sqrt(squares[row, i] + f32(1))


@inlined
def _best_threshold(tallies: Floats, true_labels: float) -> float:
    """The threshold that maximises F1 is half that F1, if probabilities are calibrated."""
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


@inlined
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
    tallies: Floats,
    true_labels: float,
    probability: Floats,
    compared: Floats,
    lengths: Ints,
    threshold: float,
    minranks: int,
    maxranks: int,
    target: float,
) -> tuple[Ints, Flags]:
    """Return each row's count of selected labels and confidence. A threshold of NaN is tuned."""
    selected, confident = np.empty(len(lengths), np.int32), np.empty(len(lengths), np.bool_)
    for row, length in enumerate(lengths):
        cut = _best_threshold(tallies[row], true_labels) if np.isnan(threshold) else threshold
        count = min(minranks, length)
        while count < min(maxranks, length) and compared[row, count] >= f32(cut):
            count += 1
        selected[row] = count
        confident[row] = length > 0 and _is_confident(tallies[row], probability[row, 0], target)
    return selected, confident
