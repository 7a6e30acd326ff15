"""A label's score is its blend, plus the network's correction and a bias of its own."""

import numpy as np

from learners.arrays import Floats, Ints
from learners.kernels.candidates import is_among
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import clip, f32, sigmoid

_LOG_ODDS_PER_SCORE = 3
_LARGEST_SCORE = 6
_BIAS_RATE = 0.3
_BIAS, _BIAS_SQUARES = range(2)


@inlined
def _score(blend: f32, correction: f32, biases: Floats, label: int) -> f32:
    bias = biases[_BIAS, label] if label < biases.shape[1] else f32(0)
    return f32(blend + (correction + bias) * f32(1 / _LOG_ODDS_PER_SCORE))


@kernel
def corrected(
    blend: Floats, places: Ints, labels: Ints, corrections: Floats, biases: Floats
) -> Floats:
    """Score the pool. Labels with no correction keep the blend's order, under all that have one."""
    scores, lowest = np.empty(len(blend), np.float32), f32(np.inf)
    for at, place in enumerate(places):
        lowest = min(lowest, _score(blend[place], corrections[at], biases, labels[at]))
    shift = lowest - blend[places[-1]]
    for place in range(len(blend)):
        scores[place] = blend[place] + shift
    for at, place in enumerate(places):
        scores[place] = _score(blend[place], corrections[at], biases, labels[at])
    return scores


@kernel
def learn_biases(
    biases: Floats, labels: Ints, blend: Floats, corrections: Floats, true: Ints
) -> Floats:
    """Take an AdaGrad step on the log loss, and return each label's error."""
    errors = np.empty(len(labels), np.float32)
    for at, label in enumerate(labels):
        score = clip(_score(blend[at], corrections[at], biases, label), f32(_LARGEST_SCORE))
        chance = sigmoid(f32(_LOG_ODDS_PER_SCORE) * (score - f32(1)))
        error = errors[at] = chance - f32(is_among(label, true))
        biases[_BIAS_SQUARES, label] += error * error
        biases[_BIAS, label] -= _BIAS_RATE * error / np.sqrt(1 + biases[_BIAS_SQUARES, label])
    return errors
