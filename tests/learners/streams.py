"""Made-up examples."""

import random

import numpy as np

from learners.example import Example, TermVector, Voters
from learners.features.terms import Terms
from learners.kernels.batch import Lists
from learners.labels import Labels


def document(words):
    ids = np.array(sorted(set(words)), np.uint32) * 2
    values = np.full(len(ids), max(len(ids), 1) ** -0.5, np.float32)
    return Example(TermVector.of(ids, values, 3.0))


def title(words):
    return Terms(np.array(sorted(words), np.uint32) * 2, np.full(len(words), 300, np.uint16))


def voters(symbols, cosines=None):
    """Take each voter's symbols."""
    names = Labels()
    lists = Lists.of([names.intern(own) for own in symbols])
    return Voters(np.array(cosines or [0.5] * len(symbols), np.float32), *lists, names.names)


def stream(count, seed=0):
    """Each of 200 labels has ten words of its own, among twenty that all share."""
    rng = random.Random(seed)
    for _ in range(count):
        true = rng.sample(range(200), rng.choice([1, 2]))
        own = [100 + 10 * label + n for label in true for n in rng.sample(range(10), 4)]
        yield document(own + rng.sample(range(1, 21), 4)), [f"L{label}" for label in true]


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[k], other[k]) for k in one)
