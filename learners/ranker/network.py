"""Stacking (Wolpert 1992), learned online from the scores that a patent has before its update.

A candidate's log odds are its first guess, a bias of its own, and the correction of a network with
one hidden layer. The network is one matrix: a row of hidden weights for each input, a row of output
weights, and a row of direct weights from the inputs to the output.
"""

import numpy as np

from learners.arrays import Floats, Ints, Longs, with_room
from learners.kernels.batch import Batch, list_at
from learners.kernels.candidates import is_among, largest
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import clip, f32, log, scramble, sigmoid, u64
from learners.ranker.evidence import OCCASIONAL
from learners.ranker.pool import GUESS, PARENT_PROBABILITY, Pool
from learners.rankings import LOG_ODDS_PER_SCORE, Ranked
from learners.state import Stateful

_UNITS = 32
_OUTPUT, _DIRECT = -2, -1
_AVERAGE, _CURRENT, _SQUARES = range(3)
_SLOWING_STEPS = 2000
_SLOWEST = 0.1
_SQUARES_RATE = 0.002
_AVERAGE_RATE = 0.005
_BIAS_RATE = 0.2
_BIAS, _BIAS_SQUARES = range(2)
_LARGEST_LOG_ODDS = 25


class Network(Stateful):
    _saved = ("_weights", "_biases", "_steps")

    def __init__(self, inputs: int, rate: float) -> None:
        self._weights = _new_network(inputs)
        # An input that first comes late must not act through weights that were never trained.
        self._weights[:, OCCASIONAL] = 0
        self._biases = np.zeros((2, 0), np.float32)
        self._steps = np.zeros(1, np.int64)
        self._rate = rate

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes + self._biases.nbytes

    def rank(self, batch: Batch, pool: Pool, inputs: Floats, ranked: Ranked, row: int) -> None:
        """Fill in one row of the rankings, and learn from each examined step after it."""
        label_count = batch.steps["offered"][batch.steps["examined"]].max(initial=0)
        self._biases = with_room(self._biases, int(label_count))
        _rank(
            self._weights, self._biases, self._steps, self._rate, batch, pool, inputs, ranked, row
        )


@kernel
def _rank(
    network: Floats,
    biases: Floats,
    steps: Longs,
    rate: float,
    batch: Batch,
    pool: Pool,
    inputs: Floats,
    ranked: Ranked,
    row: int,
) -> None:
    for at, count in enumerate(pool.counts):
        if not count:
            continue
        labels, guess = pool.labels[at, :count], pool.fields[at, GUESS]
        # The network that learns is noisy, so its running average ranks.
        corrections, _ = _forward(network[_AVERAGE], inputs[at])
        scores = _scores(labels, guess, corrections, biases, pool.fields[at, PARENT_PROBABILITY])
        for rank, place in enumerate(largest(scores, count)):
            ranked.order[at, row, rank], ranked.places[at, rank] = labels[place], place
            ranked.scores[at, row, rank] = scores[place]
        if batch.steps[at].examined:
            corrections, hidden = _forward(network[_CURRENT], inputs[at])
            errors = _learn_biases(labels, guess, corrections, biases, list_at(batch.true, at))
            steps[0] += 1
            _step(network, _gradient(network[_CURRENT], inputs[at], hidden, errors), rate, steps[0])


@inlined
def _log_odds(guess: f32, correction: f32, biases: Floats, label: int) -> f32:
    bias = biases[_BIAS, label] if label < biases.shape[1] else f32(0)
    return f32(f32(LOG_ODDS_PER_SCORE) * (guess - f32(1)) + correction + bias)


@kernel
def _scores(
    labels: Ints, guess: Floats, corrections: Floats, biases: Floats, of_parents: Floats
) -> Floats:
    scores, lowest = np.empty(len(labels), np.float32), f32(np.inf)
    corrected = min(len(labels), len(corrections))
    for at in range(corrected):
        log_odds = _log_odds(guess[at], corrections[at], biases, labels[at])
        if of_parents[at] < 1:
            # No label is likelier than its parent. Siblings that reach it keep their order.
            most = of_parents[at] * (f32(0.99) + sigmoid(log_odds) / f32(100)) + f32(1e-30)
            log_odds = min(log_odds, log(most / max(f32(1) - most, f32(1e-7))))
        scores[at] = f32(1) + log_odds / f32(LOG_ODDS_PER_SCORE)
        lowest = min(lowest, scores[at])
    # The labels with no correction keep the order of their guesses, under all that have one.
    for at in range(corrected, len(labels)):
        scores[at] = lowest + (guess[at] - guess[corrected - 1])
    return scores


@kernel
def _learn_biases(
    labels: Ints, guess: Floats, corrections: Floats, biases: Floats, true: Ints
) -> Floats:
    """Take an AdaGrad step on the log loss, and return each label's error."""
    errors = np.empty(min(len(labels), len(corrections)), np.float32)
    for at, label in enumerate(labels[: len(errors)]):
        log_odds = clip(
            _log_odds(guess[at], corrections[at], biases, label), f32(_LARGEST_LOG_ODDS)
        )
        error = errors[at] = sigmoid(log_odds) - f32(is_among(label, true))
        biases[_BIAS_SQUARES, label] += error * error
        biases[_BIAS, label] -= _BIAS_RATE * error / np.sqrt(1 + biases[_BIAS_SQUARES, label])
    return errors


@kernel
def _new_network(inputs: int) -> Floats:
    """Return a network that corrects nothing yet, as [average, current, squares]."""
    units = max(_UNITS, inputs)
    network = np.zeros((3, inputs + 2, units), np.float32)
    for i in range(inputs):
        for unit in range(units):
            draw = (scramble(i * units + unit + 1) >> np.uint64(40)) / 2**23 - 1
            network[_AVERAGE, i, unit] = network[_CURRENT, i, unit] = draw * np.sqrt(3 / inputs)
    return network


@kernel
def _inner_products(left: Floats, right: Floats) -> Floats:
    """Return leftᵀ · right, four rows at a time. BLAS would order its sums to suit the CPU."""
    product, last = np.zeros((left.shape[1], right.shape[1]), np.float32), len(left) - 1
    for k in range(0, len(left), 4):
        m, n, o = u64(min(k + 1, last)), u64(min(k + 2, last)), u64(min(k + 3, last))
        for i in range(left.shape[1]):
            a, b = left[u64(k), i], left[m, i] * f32(k + 1 <= last)
            c, d = left[n, i] * f32(k + 2 <= last), left[o, i] * f32(k + 3 <= last)
            for j in range(right.shape[1]):
                pair = a * right[u64(k), j] + b * right[m, j]
                product[i, j] += pair + (c * right[n, j] + d * right[o, j])
    return product


@kernel
def _forward(weights: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """Take inputs as [input, label]. Return the corrections, and the units as [unit, label]."""
    hidden = _inner_products(weights[:_OUTPUT], inputs)
    corrections = np.zeros(inputs.shape[1], np.float32)
    for unit in range(len(hidden)):
        weight = weights[_OUTPUT, unit]
        for at in range(len(corrections)):
            hidden[unit, at] = max(hidden[unit, at], f32(0))
            corrections[at] += hidden[unit, at] * weight
    for i in range(len(inputs)):
        weight = weights[_DIRECT, i]
        for at in range(len(corrections)):
            corrections[at] += inputs[i, at] * weight
    return corrections, hidden


@kernel
def _gradient(weights: Floats, inputs: Floats, hidden: Floats, errors: Floats) -> Floats:
    units, count = len(hidden), len(errors)
    # The last two rows stay 0 in the product, and are filled in after it.
    padded, back = np.zeros((count, len(weights)), np.float32), np.empty((count, units), np.float32)
    for at, error in enumerate(errors):
        for i in range(len(inputs)):
            padded[at, i] = inputs[i, at]
        for unit in range(units):
            back[at, unit] = error * weights[_OUTPUT, unit] * f32(hidden[unit, at] > 0)
    gradient = _inner_products(padded, back)
    for at, error in enumerate(errors):
        for unit in range(units):
            gradient[_OUTPUT, unit] += error * hidden[unit, at]
        for i in range(len(inputs)):
            gradient[_DIRECT, i] += error * padded[at, i]
    return gradient


@kernel
def _step(network: Floats, gradient: Floats, rate: float, steps: int) -> None:
    """Take an RMSProp step, and move the average after it."""
    step = f32(rate * max(1 / np.sqrt(1 + steps / _SLOWING_STEPS), _SLOWEST))
    fresh, follow = f32(max(1 / steps, _SQUARES_RATE)), f32(max(10 / (steps + 10), _AVERAGE_RATE))
    for row in range(len(gradient)):
        slopes, squares = gradient[row], network[_SQUARES, row]
        current, average = network[_CURRENT, row], network[_AVERAGE, row]
        for at in range(len(slopes)):
            # The constant keeps an idle weight's square from fading into slow subnormal numbers.
            squares[at] += fresh * (slopes[at] * slopes[at] + f32(1e-6) - squares[at])
            current[at] -= step * slopes[at] / np.sqrt(squares[at])
            average[at] += follow * (current[at] - average[at])
