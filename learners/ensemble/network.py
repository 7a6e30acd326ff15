"""A small network that corrects each candidate label's log odds.

Its parameters are one matrix: a row of hidden weights for each input, a row of output weights,
and a row of direct weights. Loops run along the rows, so they vectorise without reordering a sum.
"""

import numpy as np

from learners.lanes import LANES, sum_scaled
from learners.numerics import Floats, f32, kernel, scramble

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
    hidden, corrections = np.empty((count, WIDTH), np.float32), np.zeros(count, np.float32)
    for at in range(count):
        sum_scaled(hidden, at * WIDTH, weights, inputs, (at, count, len(inputs)))
    for i in range(len(inputs)):
        for at in range(count):
            corrections[at] += inputs[i, at] * weights[_DIRECT, i]
    shares = np.empty_like(hidden)
    for at in range(count):
        for unit in range(hidden.shape[1]):
            shares[at, unit] = max(hidden[at, unit], f32(0)) * weights[_OUTPUT, unit]
    for at in range(count):
        total = corrections[at]
        for unit in range(WIDTH):
            total += shares[at, unit]
        corrections[at] = total
    return corrections, hidden


@kernel
def descend(
    network: Floats, inputs: Floats, hidden: Floats, errors: Floats, rate: float, steps: int
) -> None:
    """Take an RMSProp step on the log loss, and move the average after it."""
    weights, gradient = network[CURRENT], np.zeros(network.shape[1:], np.float32)
    back, count = np.empty_like(hidden), len(errors)
    for at in range(count):
        error = errors[at]
        for unit in range(hidden.shape[1]):
            gradient[_OUTPUT, unit] += error * max(hidden[at, unit], f32(0))
            back[at, unit] = error * weights[_OUTPUT, unit] * f32(hidden[at, unit] > 0)
        for i in range(len(inputs)):
            gradient[_DIRECT, i] += error * inputs[i, at]
    for i in range(len(inputs)):
        sum_scaled(gradient, i * WIDTH, back, inputs, (i * count, 1, count))
    step = f32(rate * max(1 / np.sqrt(1 + steps / _SLOWING_STEPS), _SLOWEST))
    fresh, follow = f32(max(1 / steps, _SQUARES_RATE)), f32(max(10 / (steps + 10), _AVERAGE_RATE))
    slopes, current = gradient.ravel(), weights.ravel()
    squares, average = network[_SQUARES].ravel(), network[AVERAGE].ravel()
    for at in range(len(slopes)):
        # The constant keeps an idle weight's square from fading into slow subnormal numbers.
        squares[at] += fresh * (slopes[at] * slopes[at] + f32(1e-6) - squares[at])
        current[at] -= step * slopes[at] / np.sqrt(squares[at])
        average[at] += follow * (current[at] - average[at])
