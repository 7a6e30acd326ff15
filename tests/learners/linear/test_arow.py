import numpy as np
from pytest import approx

from learners.labels import Labels
from learners.linear.arow import AROWLearner, AROWSettings
from tests.learners.linear.driving import FEATURES, LABELS, learn, scores, stream, weights


def arow(r):
    return AROWLearner(
        AROWSettings(positive_margin=2, negative_margin=0.2, regularization=r), Labels()
    )


def test_two_updates_by_hand():
    rule = arow(1)
    learn(rule, [1, 0], [0], 2)
    # β = 1/2, so w = 2·β and σ = 1 − β.
    assert weights(rule, 2, 2) == approx(np.array([[1, 0], [0, 0]]))
    learn(rule, [1, 1], [1], 2)
    # Label 0: ℓ = −0.8, β = 1/2.5, and the fresh term moves twice as far. Label 1: ℓ = 2, β = 1/3.
    assert weights(rule, 2, 2) == approx(np.array([[0.84, -0.32], [2 / 3, 2 / 3]]))


def test_matches_a_dense_reference():
    rule = arow(0.7)
    w, variance = np.zeros((LABELS, FEATURES)), np.ones((LABELS, FEATURES))
    for x, true in stream(200):
        expected = w @ x
        assert scores(rule, x) == approx(expected, abs=1e-3)
        learn(rule, x, true)
        for label, score in enumerate(expected):
            loss = max(2 - score, 0) if label in true else min(0.2 - score, 0)
            if loss:
                beta = 1 / (variance[label] @ x**2 + 0.7)
                w[label] += loss * beta * variance[label] * x
                variance[label] -= beta * (variance[label] * x) ** 2
