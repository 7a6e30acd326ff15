"""Made-up examples."""

import random

import numpy as np

from learners.example import Example, TermVector


def document(words):
    ids = np.array(sorted(set(words)), np.uint32) * 2
    values = np.full(len(ids), max(len(ids), 1) ** -0.5, np.float32)
    return Example(TermVector.of(ids, values, 3.0))


def stream(count, seed=0):
    """Each of 200 labels has ten words of its own, among twenty that all share."""
    rng = random.Random(seed)
    for _ in range(count):
        true = rng.sample(range(200), rng.choice([1, 2]))
        own = [100 + 10 * label + n for label in true for n in rng.sample(range(10), 4)]
        yield document(own + rng.sample(range(1, 21), 4)), [f"L{label}" for label in true]


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[k], other[k]) for k in one)
