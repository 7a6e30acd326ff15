import numpy as np
from pytest import approx

from learners.labels import Labels
from learners.linear.winnow import WinnowLearner, WinnowSettings
from tests.learners.linear.driving import FEATURES, LABELS, learn, scores, stream


def winnow(**settings):
    return WinnowLearner(
        WinnowSettings(**{"positive_margin": 2, "negative_margin": 0.5} | settings), Labels()
    )


def test_promotion_and_demotion_by_hand():
    rule = winnow(promotion=1.5, demotion=0.5)
    assert scores(rule, [3, 1], 2) == approx([0.4, 0.4])
    learn(rule, [3, 0], [0], 2)
    # w⁺ = 4·1.5 and w⁻ = 2·0.5 on the first word, which has 3/4 of the strength.
    assert scores(rule, [3, 1], 2) == approx([0.4 + (6 - 1 - 2) * 0.75, 0.4])
    learn(rule, [3, 1], [1], 2)
    # Label 0 falls to (3, 1.5) on the first word and (2, 3) on the second.
    assert scores(rule, [3, 1], 2) == approx([0.4 - 0.5 * 0.75 - 3 * 0.25, 3.4])


def test_a_label_beyond_its_margin_is_left_alone():
    rule = winnow(promotion=1.5, demotion=0.5)
    for _ in range(3):
        learn(rule, [1], [0], 2)
    assert scores(rule, [1], 2) == approx([3.4, 0.4])


def test_the_published_preset_has_the_rates_of_lcs():
    rule = winnow(preset="published")
    learn(rule, [1], [0], 1)
    assert scores(rule, [1], 1) == approx([0.4 + 4 * 1.02 - 2 * 0.98 - 2], abs=1e-6)
    assert WinnowSettings(preset="published", promotion=1.1).rates == (1.1, 0.98)


def test_matches_a_dense_reference():
    rule = winnow(promotion=1.1, demotion=0.9)
    plus, minus = np.full((LABELS, FEATURES), 4.0), np.full((LABELS, FEATURES), 2.0)
    for x, true in stream(200):
        expected = 0.4 + (plus - minus - 2) @ (x / x.sum())
        assert scores(rule, x) == approx(expected, abs=1e-3)
        learn(rule, x, true)
        for label in range(LABELS):
            if label in true and expected[label] < 2:
                plus[label, x > 0] *= 1.1
                minus[label, x > 0] *= 0.9
            elif label not in true and expected[label] > 0.5:
                plus[label, x > 0] *= 0.9
                minus[label, x > 0] *= 1.1
