"""A candidate's log odds are its first guess, the network's correction and a bias of its own."""

import numpy as np

from learners.arrays import Floats, Ints
from learners.kernels.candidates import is_among
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import clip, f32, log, sigmoid

_LARGEST_LOG_ODDS = 25
_BIAS_RATE = 0.15
_BIAS, _BIAS_SQUARES = range(2)


@inlined
def _probability(odds: f32, correction: f32, biases: Floats, label: int) -> f32:
    bias = biases[_BIAS, label] if label < biases.shape[1] else f32(0)
    return sigmoid(clip(log(odds + f32(1e-6)) + correction + bias, f32(_LARGEST_LOG_ODDS)))


@kernel
def probabilities(
    labels: Ints, odds: Floats, corrections: Floats, biases: Floats, of_parents: Floats
) -> Floats:
    """None is above its parent's. Siblings that reach it keep their order just under it."""
    found = np.empty(len(labels), np.float32)
    for at, label in enumerate(labels):
        own = _probability(odds[at], corrections[at], biases, label)
        found[at] = min(own, of_parents[at] * (f32(1) - (f32(1) - own) / f32(100)))
    return found


@kernel
def learn_biases(
    labels: Ints, odds: Floats, corrections: Floats, biases: Floats, true: Ints
) -> Floats:
    """Take an AdaGrad step on the log loss, and return each label's error."""
    errors = np.empty(len(labels), np.float32)
    for at, label in enumerate(labels):
        estimate = _probability(odds[at], corrections[at], biases, label)
        error = errors[at] = estimate - f32(is_among(label, true))
        biases[_BIAS_SQUARES, label] += error * error
        biases[_BIAS, label] -= _BIAS_RATE * error / np.sqrt(1 + biases[_BIAS_SQUARES, label])
    return errors
