from math import log

import numpy as np
from pytest import approx

from learners.labels import Labels
from learners.linear.naive_bayes import NaiveBayesLearner, NaiveBayesSettings
from tests.learners.linear.driving import FEATURES, LABELS, learn, scores, stream


def after_two_patents():
    rule = NaiveBayesLearner(NaiveBayesSettings(smoothing=2), Labels())
    learn(rule, [3, 1], [0], 2)
    learn(rule, [1, 3], [1], 2)
    return rule


def test_log_odds_by_hand():
    # The priors are even. The first word is (3 + 1) / (4 + 2) of label 0, and 2/6 of the rest.
    assert scores(after_two_patents(), [2, 0], 2) == approx([log(2), -log(2)], abs=1e-5)


def test_an_unknown_word_counts_for_nothing():
    assert scores(after_two_patents(), [2, 0, 9], 2) == approx([log(2), -log(2)], abs=1e-5)


def test_a_later_pass_is_not_counted_again():
    rule = after_two_patents()
    learn(rule, [3, 1], [0], 2, repeated=True)
    assert scores(rule, [2, 0], 2) == approx([log(2), -log(2)], abs=1e-5)


def test_matches_a_dense_reference():
    rule = NaiveBayesLearner(NaiveBayesSettings(smoothing=20), Labels())
    counts, total, patents = np.zeros((LABELS, FEATURES)), np.zeros(FEATURES), np.zeros(LABELS)
    for seen, (x, true) in enumerate(stream(100)):
        if seen:
            known, rest = total > 0, total - counts
            prior = 20 * total[known] / total.sum()
            inside = (counts[:, known] + prior) / (counts.sum(1, keepdims=True) + 20)
            outside = (rest[:, known] + prior) / (rest.sum(1, keepdims=True) + 20)
            odds = np.log((patents + 0.5) / (seen - patents + 0.5))
            expected = (odds + np.log(inside / outside) @ x[known]) / max(x[known].sum(), 1)
            assert scores(rule, x) == approx(expected, abs=1e-3)
        learn(rule, x, true)
        counts[true] += x
        patents[true] += 1
        total += x
