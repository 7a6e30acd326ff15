"""Drive a rule with dense vectors, as the plain references in these tests are driven."""

import numpy as np

from learners.batch import Entry, batch_of
from learners.features.document import Document
from learners.steps import Lesson

FEATURES, LABELS = 30, 6


def document(x):
    present = np.flatnonzero(x)
    ids, values = (2 * present + 2).astype(np.uint32), np.array(x, np.float32)[present]
    return Document.of(ids, values, np.ones(len(ids), bool), len(ids), 1.0)


def run(rule, entry, labels):
    result = np.zeros((1, 1, labels), np.float32)
    rule.run(batch_of([entry]), result, 0)
    return result[0, 0]


def scores(rule, x, labels=LABELS):
    return run(rule, Entry(document(x)), labels)


def learn(rule, x, true, labels=LABELS, key=0, repeated=False):
    lesson = Lesson.REPEAT if repeated else Lesson.FIRST
    run(rule, Entry(document(x), False, true, key, lesson), labels)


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
