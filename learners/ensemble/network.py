"""A small network that corrects each candidate label's log odds.

Its parameters are one matrix: a row of hidden weights for each input, a row of output weights,
and a row of direct weights. A row fills the lanes, and every sum has a fixed order.
"""

import numpy as np

from learners.lanes import LANES, add_product, load, spread, store, total, where_positive
from learners.numerics import Floats, f32, kernel, leaf, scramble, u64

WIDTH = LANES
"""The number of hidden units, and the most inputs."""
_OUTPUT, _DIRECT = -2, -1
AVERAGE, CURRENT, _SQUARES = range(3)
_SLOWING_STEPS = 2000
_SLOWEST = 0.1
_SQUARES_RATE = 0.002
_AVERAGE_RATE = 0.005


@kernel
def new_network(inputs: int) -> Floats:
    """Return a network that corrects nothing yet, as [average, current, squares]."""
    network = np.zeros((3, inputs + 2, WIDTH), np.float32)
    for i in range(inputs):
        for unit in range(WIDTH):
            draw = (scramble(i * WIDTH + unit + 1) >> np.uint64(40)) / 2**23 - 1
            network[AVERAGE, i, unit] = network[CURRENT, i, unit] = draw * np.sqrt(3 / inputs)
    return network


@kernel
def forward(weights: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """Return the corrections and the hidden layer for inputs laid out as [input, candidate]."""
    count = inputs.shape[1]
    hidden, corrections = np.empty((count, WIDTH), np.float32), np.empty(count, np.float32)
    _multiply(inputs.T, weights, hidden)
    output = load(weights[_OUTPUT], 0)
    for at in range(count):
        units = load(hidden, at * WIDTH)
        corrections[at] = total(add_product(spread(0), where_positive(units, units), output))
    for i in range(len(inputs)):
        weight = weights[_DIRECT, i]
        for at in range(count):
            corrections[at] += inputs[i, at] * weight
    return corrections, hidden


@leaf
def _multiply(factors: Floats, rows: Floats, product: Floats) -> None:
    """A matrix product, two rows at a time, as each sum waits for its own last addition."""
    for first in range(0, len(factors), 2):
        second, upper, lower = min(first + 1, len(factors) - 1), spread(0), spread(0)
        for n in range(factors.shape[1]):
            row = load(rows, n * WIDTH)
            upper = add_product(upper, row, spread(factors[u64(first), n]))
            lower = add_product(lower, row, spread(factors[u64(second), n]))
        store(product, first * WIDTH, upper)
        store(product, second * WIDTH, lower)


@kernel
def descend(
    network: Floats, inputs: Floats, hidden: Floats, errors: Floats, rate: float, steps: int
) -> None:
    """Take an RMSProp step on the log loss, and move the average after it."""
    weights, gradient = network[CURRENT], np.zeros(network.shape[1:], np.float32)
    back, output, slope = np.empty_like(hidden), load(weights[_OUTPUT], 0), spread(0)
    for at in range(len(errors)):
        units, error = load(hidden, at * WIDTH), spread(errors[at])
        slope = add_product(slope, error, where_positive(units, units))
        store(back, at * WIDTH, where_positive(units, add_product(spread(0), error, output)))
    store(gradient[_OUTPUT], 0, slope)
    for i in range(len(inputs)):
        gradient[_DIRECT, i] = _dot(errors, inputs[i])
    _multiply(inputs, back, gradient)
    step = f32(rate * max(1 / np.sqrt(1 + steps / _SLOWING_STEPS), _SLOWEST))
    fresh, follow = f32(max(1 / steps, _SQUARES_RATE)), f32(max(10 / (steps + 10), _AVERAGE_RATE))
    slopes, current = gradient.ravel(), weights.ravel()
    squares, average = network[_SQUARES].ravel(), network[AVERAGE].ravel()
    for at in range(len(slopes)):
        # The constant keeps an idle weight's square from fading into slow subnormal numbers.
        squares[at] += fresh * (slopes[at] * slopes[at] + f32(1e-6) - squares[at])
        current[at] -= step * slopes[at] / np.sqrt(squares[at])
        average[at] += follow * (current[at] - average[at])


@leaf
def _dot(first: Floats, second: Floats) -> np.float32:
    whole, lanes = len(first) // LANES * LANES, spread(0)
    for at in range(0, whole, LANES):
        lanes = add_product(lanes, load(first, at), load(second, at))
    result = total(lanes)
    for at in range(whole, len(first)):
        result += first[at] * second[at]
    return result
