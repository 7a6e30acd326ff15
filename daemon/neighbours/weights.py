"""The terms by which patents are compared, each packed with its weight into one word."""

import numpy as np

from learners.arrays import Flags, Floats, Ids
from learners.kernels.candidates import largest
from learners.kernels.compiling import kernel
from learners.kernels.numerics import exp, f32, i64, log

STEPS = 255
"""A word's low byte is the weight, in this many steps. The other 24 bits name the term."""
_MOST_TERMS = 128
_FLATTENING, _DISCOUNT = 0.7, 0.7


@kernel
def strongest(ids: Ids, x: Floats, established: Flags, words: int, language: int) -> Ids:
    """Return the terms that count most, best first.

    Under tf·idf a few rare terms decide a cosine, so the values are flattened, and word pairs and
    terms seen only once are discounted.
    """
    values, merit, squares = np.empty_like(x), np.empty_like(x), f32(1e-30)
    for i in range(len(x)):
        value = exp(f32(_FLATTENING) * log(max(x[i], f32(1e-9))))
        value *= f32(1 if i < words else _DISCOUNT) * f32(1 if established[i] else _DISCOUNT)
        values[i], merit[i] = value, value * f32(1 if established[i] else 0.5)
        squares += value * value
    order = largest(merit, i64(_MOST_TERMS))
    terms, scale = np.empty(len(order), np.uint32), f32(STEPS) / np.sqrt(squares)
    for at, i in enumerate(order):
        terms[at] = (ids[i] ^ language) & ~255 | i64(values[i] * scale + f32(0.5))
    return terms
