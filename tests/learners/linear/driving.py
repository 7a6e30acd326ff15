"""Drive a learner with dense vectors, as the plain references in these tests are driven."""

import numpy as np

from learners.example import Example, TermVector, Update, UpdateKind

FEATURES, LABELS = 30, 6


def example(x):
    present = np.flatnonzero(x)
    ids, values = (2 * present + 2).astype(np.uint32), np.array(x, np.float32)[present]
    return Example(TermVector.of(ids, values))


def scores(rule, x, labels=LABELS):
    rule.labels.intern([str(label) for label in range(labels)])
    return rule.score_candidates(example(x), np.arange(labels, dtype=np.int32))


def learn(rule, x, true, labels=LABELS, key=0, repeated=False):
    rule.labels.intern([str(label) for label in range(labels)])
    kind = UpdateKind.REPEAT if repeated else UpdateKind.FIRST
    rule.learn(example(x), Update(np.array(true, np.int32), key, kind), rule.score(example(x)))


def weights(rule, features=FEATURES, labels=LABELS):
    """Read a linear rule's weights, as [label, feature], through its scores."""
    return np.array([scores(rule, unit, labels) for unit in np.eye(features)]).T


def stream(count, seed=0):
    """Yield sparse vectors of any length, whose labels favour five features each."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        true = rng.choice(LABELS, rng.integers(1, 4), replace=False)
        chance = np.where(np.isin(np.arange(FEATURES) // 5, true), 0.6, 0.1)
        x = rng.uniform(0.1, 0.7, FEATURES) * (rng.random(FEATURES) < chance)
        x[rng.integers(FEATURES)] = 0.5
        yield x, true.tolist()
