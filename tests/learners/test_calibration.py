"""Calibration on scores whose true chances are known."""

import numpy as np
import pytest
from learners.calibration import Calibration

from learners.example import NO_CANDIDATES, Candidates
from learners.rankings import ranked
from learners.settings import SelectionSettings

AUTO = SelectionSettings()


def in_order(scores):
    return ranked([Candidates(np.arange(scores.size, dtype=np.int32), scores[0])], scores.size)


def decide(calibration, scores, selection):
    return calibration.decide(in_order(scores), selection)


def learn(calibration, scores, true):
    calibration.learn(in_order(scores), true)


def patents(count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        scores = rng.normal(-0.3, 1, (1, 20)).astype(np.float32)
        chances = 1 / (1 + np.exp(5 - 4 * scores[0]))
        yield scores, chances, np.flatnonzero(rng.random(20) < chances).astype(np.int32)


@pytest.fixture(scope="module")
def trained():
    calibration = Calibration(1)
    for scores, _, true in patents(4000, 0):
        learn(calibration, scores, true)
    return calibration


def test_probabilities_approach_the_true_chances(trained):
    def error(calibration):
        found = [(decide(calibration, scores, AUTO), p) for scores, p, _ in patents(300, 1)]
        return np.mean([np.abs(r.probability[0] - p[r.order[0]])[:3] for r, p in found])

    assert error(trained) < 0.03 < 0.08 < error(Calibration(1))


def test_the_tuned_threshold_is_about_as_good_as_any_fixed_one(trained):
    def f1(threshold):
        selection, right, both = SelectionSettings(threshold=threshold), 0, 0
        for scores, _, true in patents(1500, 1):
            rankings = decide(trained, scores, selection)
            chosen = set(rankings.order[0, : rankings.selected[0]].tolist())
            right, both = right + len(chosen & set(true.tolist())), both + len(chosen) + len(true)
        return 2 * right / both

    fixed = [f1(threshold) for threshold in (0.05, 0.3, 0.4, 0.5, 0.9)]
    assert f1("auto") > max(fixed) - 0.01 > min(fixed)


@pytest.mark.parametrize(
    ("settings", "selected"),
    [
        ({"threshold": 1.0}, 3),
        ({"threshold": 1.0, "maxranks": 1}, 1),
        ({"threshold": 9.0, "minranks": 2}, 2),
        ({"threshold": 9.0, "minranks": 0}, 0),
    ],
)
def test_selection_by_score_and_ranks(settings, selected):
    scores = np.array([[0.2, 3, 1, 2, 0.9]], np.float32)
    rankings = decide(Calibration(1), scores, SelectionSettings(threshold_on="score", **settings))
    assert rankings.selected[0] == selected


@pytest.mark.parametrize("labelled_when_routed", [1.0, 0.02])
def test_routing_meets_its_target_even_if_only_the_audit_sample_is_labelled(labelled_when_routed):
    calibration, rng, routed = Calibration(1), np.random.default_rng(0), []
    for scores, _, true in patents(8000, 2):
        rankings = decide(calibration, scores, AUTO)
        if rankings.confident[0]:
            routed.append(rankings.order[0, 0] in true)
        if not rankings.confident[0] or rng.random() < labelled_when_routed:
            learn(calibration, scores, true)
    assert len(routed) > 8000 * 0.15
    assert np.mean(routed) >= 0.945


def test_labels_that_only_fill_up_a_row_are_never_selected():
    few = Candidates(np.array([2], np.int32), np.ones(1, np.float32))
    selection = SelectionSettings(threshold=0, minranks=3)
    rankings = Calibration(2).decide(ranked([few, NO_CANDIDATES], 4), selection)
    assert rankings.order.tolist() == [[2, 0, 1, 3], [0, 1, 2, 3]]
    assert np.count_nonzero(rankings.probability, axis=1).tolist() == rankings.selected == [1, 0]
