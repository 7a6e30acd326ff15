"""From ranked scores to probabilities, a selected set and a routing decision."""

from typing import NamedTuple

import numpy as np

from learners.batch import Batch
from learners.numerics import Flags, Floats, Ints, f32, kernel, leaf, log, sigmoid, u64
from learners.rankings import DEPTH, Rankings, room_to_rank, write_best
from learners.rules.base import is_among
from learners.settings import SelectionSettings
from learners.state import Stateful
from learners.steps import Lesson

_INPUTS = 6
_START = (-4.0, 4.0, 0.0, 0.0, 0.0, 0.0)
_RATE = 0.3
_FORGETTING = 0.9995
_LEARNED_RANKS = 20
_BINS = 100
_MEMORY_PATENTS = 10_000
_FADE_EVERY = 100
_KEPT = 1 - _FADE_EVERY / _MEMORY_PATENTS
_FEWEST_FOR_F1 = 30
_DEFAULT_THRESHOLD = 0.3
_CAUTION = 1.0
_LOG_RANKS = np.array([log.py_func(rank + 1) for rank in range(DEPTH)])  # type: ignore[attr-defined]
_SEEN, _RIGHT, _FIRST_SEEN, _FIRST_RIGHT = range(4)


class _Choice(NamedTuple):
    threshold: float
    """Not a number, if it is tuned."""
    on_score: bool
    minranks: int
    maxranks: int
    target: float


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

    def run(
        self, batch: Batch, scores: Floats, selection: SelectionSettings, stacked_row: int = -1
    ) -> list[Rankings]:
        """Return the rankings of the steps that ask, and learn from each first lesson.

        A stacked learner's lessons are scored in the spare last row.
        """
        fixed = selection.threshold != "auto"
        choice = _Choice(
            float(selection.threshold) if fixed else np.nan,
            fixed and selection.threshold_on == "score",
            selection.minranks,
            selection.maxranks,
            selection.target_precision,
        )
        self._true_labels, self._patents, order, probability, selected, confident = _run(
            self._weights, self._squares, self._tallies, self._true_labels, self._patents,
            batch, scores, stacked_row, choice,
        )  # fmt: skip
        return list(map(Rankings, order, probability, selected.tolist(), confident.tolist()))


@kernel
def _run(
    weights: Floats,
    squares: Floats,
    tallies: Floats,
    true_labels: float,
    patents: int,
    batch: Batch,
    scores: Floats,
    stacked_row: int,
    choice: _Choice,
) -> tuple[float, int, Ints, Floats, Ints, Flags]:
    learners, questions, asked = len(weights), 0, 0
    for step in batch.steps:
        questions += step.asks
    shape = questions, learners, min(DEPTH, scores.shape[2])
    orders, probabilities = np.empty(shape, np.int32), np.empty(shape, np.float32)
    selected, confident = np.zeros(shape[:2], np.int32), np.zeros(shape[:2], np.bool_)
    ranked, lesson_order = np.empty(shape[1:], np.float32), np.empty(shape[1:], np.int32)
    lesson_probability, learned = np.empty(shape[1:], np.float32), min(_LEARNED_RANKS, shape[2])
    room = room_to_rank(scores.shape[2])
    for at, step in enumerate(batch.steps if shape[2] else batch.steps[:0]):
        own = scores[at]
        if step.asks:
            order, probability = orders[asked], probabilities[asked]
            for row in range(learners):
                _rank(weights[row], own[row], order[row], ranked[row], probability[row], room)
                selected[asked, row] = _selected(
                    tallies[row], true_labels, ranked[row], probability[row], choice
                )
                confident[asked, row] = _is_confident(
                    tallies[row], probability[row, 0], choice.target
                )
            asked += 1
        if step.lesson != Lesson.FIRST:
            continue
        true = batch.labels[step.first_label : step.last_label]
        for row in range(learners):
            best = ranked[row, :learned]
            if step.asks and row != stacked_row:
                labels, chances = orders[asked - 1, row], probabilities[asked - 1, row]
            else:
                labels, chances = lesson_order[row, :learned], lesson_probability[row, :learned]
                scored = own[-1 if row == stacked_row else row]
                _rank(weights[row], scored, labels, best, chances, room)
            _learn(weights[row], squares[row], tallies[row], labels, best, chances, true)
        true_labels, patents = true_labels + len(true), patents + 1
        if patents % _FADE_EVERY == 0:
            true_labels *= _KEPT
            fading = tallies.ravel()
            for i in range(len(fading)):
                fading[i] *= f32(_KEPT)
    return true_labels, patents, orders, probabilities, selected, confident


@leaf
def _inputs(score: f32, rank: int, best: f32, second: f32) -> tuple[f32, f32, f32, f32, f32, f32]:
    score = min(max(score, f32(-4)), f32(4))
    first = f32(rank == 0)
    lead = first * min(best - second, f32(2))
    return f32(1), score, min(best - score, f32(4)), _LOG_RANKS[u64(rank)], first, lead


@leaf
def _rank(
    weights: Floats, scores: Floats, order: Ints, ranked: Floats, probability: Floats, room: Ints
) -> None:
    """Fill in the best labels, their scores and their probabilities."""
    write_best(scores, order, room)
    depth = len(order)
    for rank in range(depth):
        ranked[rank] = scores[u64(order[rank])]
    best, second = min(ranked[0], f32(4)), min(ranked[min(1, depth - 1)], f32(4))
    w0, w1, w2, w3, w4, w5 = weights[0], weights[1], weights[2], weights[3], weights[4], weights[5]
    for rank in range(depth):
        x = _inputs(ranked[rank], rank, best, second)
        probability[rank] = w0 + w1 * x[1] + w2 * x[2] + w3 * x[3] + w4 * x[4] + w5 * x[5]
    for rank in range(depth):
        probability[rank] = sigmoid(probability[rank])
    lowest = probability[0]
    for rank in range(depth):
        lowest = probability[rank] = min(probability[rank], lowest)


@leaf
def _bin(probability: f32) -> int:
    return min(int(probability * f32(_BINS)), _BINS - 1)


@kernel
def _learn(
    weights: Floats,
    squares: Floats,
    tallies: Floats,
    order: Ints,
    ranked: Floats,
    probability: Floats,
    true: Ints,
) -> None:
    best, second = min(ranked[0], f32(4)), min(ranked[min(1, len(ranked) - 1)], f32(4))
    gradient = np.zeros(_INPUTS, np.float32)
    for rank in range(len(ranked)):
        right, estimate = f32(is_among(order[rank], true)), probability[rank]
        x = _inputs(ranked[rank], rank, best, second)
        for i in range(_INPUTS):
            gradient[i] += (estimate - right) * x[i]
        tallies[_SEEN, _bin(estimate)] += 1
        tallies[_RIGHT, _bin(estimate)] += right
        if rank == 0:
            tallies[_FIRST_SEEN, _bin(estimate)] += 1
            tallies[_FIRST_RIGHT, _bin(estimate)] += right
    for i in range(_INPUTS):
        squares[i] = squares[i] * f32(_FORGETTING) + gradient[i] * gradient[i]
        weights[i] -= f32(_RATE) * gradient[i] / np.sqrt(squares[i] + f32(1))


@leaf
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


@leaf
def _selected(
    tallies: Floats, true_labels: float, ranked: Floats, probability: Floats, choice: _Choice
) -> int:
    compared = ranked if choice.on_score else probability
    cut = _best_threshold(tallies, true_labels) if np.isnan(choice.threshold) else choice.threshold
    count = min(choice.minranks, len(ranked))
    while count < min(choice.maxranks, len(ranked)) and compared[count] >= f32(cut):
        count += 1
    return count
