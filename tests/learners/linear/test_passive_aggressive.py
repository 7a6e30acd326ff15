import numpy as np
import pytest
from pytest import approx
from river.linear_model import PAClassifier

from learners.kernels.violators import MOST_NEGATIVES
from learners.labels import Labels
from learners.linear.passive_aggressive import PassiveAggressiveLearner, PassiveAggressiveSettings
from tests.learners.linear.driving import FEATURES, LABELS, learn, scores, stream, weights

PLAIN = {
    "variant": "pa1",
    "positive_margin": 2,
    "negative_margin": 0,
    "positive_c": 0.5,
    "negative_c": 0.5,
    "negative_reduction": 0,
    "division": 1,
}


def passive_aggressive(**settings):
    return PassiveAggressiveLearner(PassiveAggressiveSettings(**PLAIN | settings), Labels())


@pytest.mark.parametrize(
    ("variant", "raised", "lowered"),
    [
        ("pa", 2 / 4, (2 - 0.5) / 4),
        ("pa1", 0.25, 0.1),
        ("pa2", 2 / (4 + 2), (4 / 3 - 0.5) / (4 + 5)),
    ],
)
def test_steps_by_hand(variant, raised, lowered):
    rule = passive_aggressive(variant=variant, negative_margin=0.5, positive_c=0.25, negative_c=0.1)
    learn(rule, [2], [0], 2)
    assert weights(rule, 1, 2).ravel() == approx([2 * raised, 0])
    learn(rule, [2], [1], 2)
    assert weights(rule, 1, 2).ravel() == approx([2 * (raised - lowered), 2 * raised])


@pytest.mark.parametrize(("variant", "mode"), [("pa", 0), ("pa1", 1), ("pa2", 2)])
def test_matches_rivers_own(variant, mode):
    rule = passive_aggressive(variant=variant)
    rivers = [PAClassifier(C=0.5, mode=mode, learn_intercept=False) for _ in range(LABELS)]
    for x, true in stream(150):
        learn(rule, x, true)
        for label, river in enumerate(rivers):
            # River's margins are ±1, which this intercept moves to 2 and 0.
            river.intercept = -1.0
            river.learn_one(dict(enumerate(x.tolist())), label in true)
    expected = [[river.weights[feature] for feature in range(FEATURES)] for river in rivers]
    assert weights(rule) == approx(np.array(expected), abs=1e-4)


def test_unequal_margins_and_steps_match_a_dense_reference():
    rule = passive_aggressive(negative_margin=0.3, positive_c=0.7, negative_c=0.35)
    w = np.zeros((LABELS, FEATURES))
    for x, true in stream(200):
        learn(rule, x, true)
        for label, score in enumerate(w @ x):
            if label in true:
                w[label] += np.clip((2 - score) / (x @ x), 0, 0.7) * x
            else:
                w[label] -= np.clip((score - 0.3) / (x @ x), 0, 0.35) * x
    assert weights(rule) == approx(w, abs=1e-4)


def test_only_the_highest_false_labels_are_lowered_at_once():
    rule, labels = passive_aggressive(variant="pa"), MOST_NEGATIVES + 20
    order = np.random.default_rng(0).permutation(labels)
    for label, x in zip(order, np.eye(labels), strict=True):
        learn(rule, x, [label], labels)
    x = np.arange(1, labels + 1) / labels
    before = scores(rule, x, labels)
    learn(rule, x, [], labels)
    assert set(np.flatnonzero(scores(rule, x, labels) != before)) == set(order[20:])


def negatives_used(truths, reduction):
    """Tell for each negative example of one label whether the rule learned from it."""
    rule = passive_aggressive(positive_c=1, negative_c=1e-4, negative_reduction=reduction)
    used = []
    for key, is_true in enumerate(truths):
        before = scores(rule, [1], 1)[0]
        learn(rule, [1], [0] if is_true else [], 1, key=key)
        if not is_true:
            used.append(scores(rule, [1], 1)[0] < before)
    return used


def test_reduction_drops_its_share_of_a_rare_labels_negatives():
    truths = [True] + [False] * 1000
    assert all(negatives_used(truths, 0))
    assert np.mean(negatives_used(truths, 0.8)) == approx(0.2, abs=0.04)
    assert negatives_used(truths, 0.8) == negatives_used(truths, 0.8)


def test_reduction_never_lets_positives_outnumber_the_negatives_kept():
    assert all(negatives_used([True, False] * 100, 0.9))
    assert 100 <= sum(negatives_used([True, False, False, False] * 100, 0.9)) < 120


def test_division_averages_models_that_each_learned_a_part():
    divided, parts = passive_aggressive(division=3), [passive_aggressive() for _ in range(3)]
    for key, (x, true) in enumerate(stream(90)):
        learn(divided, x, true, key=key)
        learn(parts[key % 3], x, true)
    assert weights(divided) == approx(np.mean([weights(part) for part in parts], 0), abs=1e-5)
