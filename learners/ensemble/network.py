"""A network with one hidden layer, which corrects each candidate label's log odds.

Its parameters are one matrix: a row of hidden weights for each input, a row of output weights,
and a row of direct weights from the inputs to the output.
"""

import numpy as np

from learners.arrays import Floats
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32, inner_products, scramble

_UNITS = 32
_OUTPUT, _DIRECT = -2, -1
AVERAGE, CURRENT, _SQUARES = range(3)
_SLOWING_STEPS = 2000
_SLOWEST = 0.1
_SQUARES_RATE = 0.002
_AVERAGE_RATE = 0.005


@kernel
def new_network(inputs: int) -> Floats:
    """Return a network that corrects nothing yet, as [average, current, squares]."""
    units = max(_UNITS, inputs)
    network = np.zeros((3, inputs + 2, units), np.float32)
    for i in range(inputs):
        for unit in range(units):
            draw = (scramble(i * units + unit + 1) >> np.uint64(40)) / 2**23 - 1
            network[AVERAGE, i, unit] = network[CURRENT, i, unit] = draw * np.sqrt(3 / inputs)
    return network


@kernel
def forward(weights: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """Take inputs as [input, label]. Return the corrections, and the units as [unit, label]."""
    hidden = inner_products(weights[:_OUTPUT], inputs)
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
    units, count = hidden.shape
    # The last two rows stay 0 in the product, and are filled in after it.
    padded, back = np.zeros((count, len(weights)), np.float32), np.empty((count, units), np.float32)
    for at, error in enumerate(errors):
        for i in range(len(inputs)):
            padded[at, i] = inputs[i, at]
        for unit in range(units):
            back[at, unit] = error * weights[_OUTPUT, unit] * f32(hidden[unit, at] > 0)
    gradient = inner_products(padded, back)
    for at, error in enumerate(errors):
        for unit in range(units):
            gradient[_OUTPUT, unit] += error * hidden[unit, at]
        for i in range(len(inputs)):
            gradient[_DIRECT, i] += error * padded[at, i]
    return gradient


def descend(
    network: Floats, inputs: Floats, hidden: Floats, errors: Floats, rate: float, steps: int
) -> None:
    """Take an RMSProp step on the log loss, and move the average after it."""
    _step(network, _gradient(network[CURRENT], inputs, hidden, errors), rate, steps)


@kernel
def _step(network: Floats, gradient: Floats, rate: float, steps: int) -> None:
    step = f32(rate * max(1 / np.sqrt(1 + steps / _SLOWING_STEPS), _SLOWEST))
    fresh, follow = f32(max(1 / steps, _SQUARES_RATE)), f32(max(10 / (steps + 10), _AVERAGE_RATE))
    for row in range(len(gradient)):
        slopes, squares = gradient[row], network[_SQUARES, row]
        current, average = network[CURRENT, row], network[AVERAGE, row]
        for at in range(len(slopes)):
            # The constant keeps an idle weight's square from fading into slow subnormal numbers.
            squares[at] += fresh * (slopes[at] * slopes[at] + f32(1e-6) - squares[at])
            current[at] -= step * slopes[at] / np.sqrt(squares[at])
            average[at] += follow * (current[at] - average[at])
