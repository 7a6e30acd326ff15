import numpy as np
from pytest import approx

from learners.labels import Labels
from learners.linear.mtc import MTCLearner, MTCSettings
from tests.learners.linear.driving import FEATURES, LABELS, learn, scores, stream, weights


def published():
    return MTCLearner(MTCSettings(variant="published"), Labels())


def handicapped(max_step):
    return MTCLearner(MTCSettings(variant="handicapped", margin=1, max_step=max_step), Labels())


def test_a_published_update_by_hand():
    rule = published()
    learn(rule, [2], [2], 3)
    # All tie, so y′ is label 0 and average precision is 1/3: c = (2/3) / (2 · 4).
    assert weights(rule, 1, 3).ravel() == approx([-1 / 6, 0, 1 / 6])


def test_a_right_estimate_changes_nothing():
    rule = published()
    learn(rule, [2], [0, 1], 3)
    assert not weights(rule, 1, 3).any()


def test_hildreths_z_adds_up_the_steps_of_each_patent():
    rule = published()
    learn(rule, [1], [1], 2, key=7)  # c = (1/2) / 2
    learn(rule, [1], [0], 2, key=8)  # c = (1/2 + 1/2) / 2
    learn(rule, [1], [1], 2, key=7, repeated=True)  # the same again
    state = rule.state()
    assert dict(zip(state["keys"], state["z"], strict=True)) == approx({7: -0.75, 8: -0.5})
    assert weights(rule, 1, 2).ravel() == approx([-0.25, 0.25])


def test_a_handicapped_update_by_hand():
    rule = handicapped(max_step=0.3)
    learn(rule, [1], [0], 2)  # label 0 wins the tie, but not by the margin: c = min(1/2, 0.3)
    assert scores(rule, [1], 2) == approx([0.3, -0.3])
    learn(rule, [1], [0], 2)  # c = (1 − 0.6) / 2
    assert scores(rule, [1], 2) == approx([0.5, -0.5])


def disagreement(ranking, true):
    labels = np.arange(LABELS)
    return np.isin(labels, true).astype(float) - np.isin(labels, ranking[: len(true)])


def test_published_matches_a_dense_reference_over_three_passes():
    rule, w, z = published(), np.zeros((LABELS, FEATURES)), np.zeros(60)
    for repeated in (False, True, True):
        for key, (x, true) in enumerate(stream(60)):
            found = scores(rule, x)
            assert found == approx(w @ x, abs=1e-4)
            learn(rule, x, true, key=key, repeated=repeated)
            # Ranked by the rule's own scores, since rounding decides between near ties.
            ranking = np.argsort(-found, kind="stable")
            if (signs := disagreement(ranking, true)).any():
                ranks = np.flatnonzero(np.isin(ranking, true)) + 1
                precision = np.mean(np.arange(1, len(true) + 1) / ranks)
                margin = signs @ w @ x - (1 - precision)
                c = max(z[key], -margin / (signs @ signs * (x @ x)))
                w += c * np.outer(signs, x)
                z[key] -= c
    state = rule.state()
    assert sorted(state["keys"]) == np.flatnonzero(z).tolist()
    assert state["z"] == approx(z[state["keys"]], abs=1e-4)


def test_handicapped_matches_a_dense_reference():
    rule, w = handicapped(max_step=0.4), np.zeros((LABELS, FEATURES))
    for x, true in stream(200):
        lowered = scores(rule, x)
        assert lowered == approx(w @ x, abs=1e-4)
        learn(rule, x, true)
        lowered[true] -= 1
        if (signs := disagreement(np.argsort(-lowered, kind="stable"), true)).any():
            c = (signs @ signs / 2 - signs @ w @ x) / (signs @ signs * (x @ x))
            w += np.clip(c, 0, 0.4) * np.outer(signs, x)
