"""Calibration on scores whose true chances are known."""

import copy

import numpy as np
import pytest

from learners.kernels.batch import STEP, Batch, Lists, Texts
from learners.rankings import Ranked, Rankings
from learners.selection import Calibration, selected
from learners.settings import SelectionSettings
from tests.learners.streams import document

AUTO = SelectionSettings()


def new():
    calibration = Calibration(1, None)
    calibration.add("")
    return calibration


def run(calibration, scores, true=None, case=""):
    ranked, count, teaches = Ranked.empty(1, 1), scores.size, true is not None
    ranked.order[0, 0, :count] = order = np.argsort(-scores[0])
    ranked.scores[0, 0, :count], ranked.counts[0] = scores[0, order], count
    steps = np.array([(0, teaches, True, teaches, False, count, count)], STEP)
    batch = Batch(steps, Texts.of([document([]).terms]), Lists.of([true if teaches else ()]))
    return ranked, calibration.run(batch, [case], ranked)


def decide(calibration, scores, selection, case=""):
    ranked, thresholds = run(calibration, scores, case=case)
    order, probability = ranked.order[0, :, : scores.size], ranked.probability[0, :, : scores.size]
    return Rankings(order, probability, selected(ranked, thresholds, selection)[0])


def patents(count, seed):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        scores = rng.normal(-0.3, 1, (1, 20)).astype(np.float32)
        chances = 1 / (1 + np.exp(5 - 4 * scores[0]))
        yield scores, chances, np.flatnonzero(rng.random(20) < chances).astype(np.int32)


@pytest.fixture(scope="module")
def trained():
    calibration = new()
    for scores, _, true in patents(4000, 0):
        run(calibration, scores, true)
    return calibration


def test_probabilities_approach_the_true_chances(trained):
    def error(calibration):
        found = [(decide(calibration, scores, AUTO), p) for scores, p, _ in patents(300, 1)]
        return np.mean([np.abs(r.probability[0] - p[r.order[0]])[:3] for r, p in found])

    assert error(trained) < 0.03 < 0.08 < error(new())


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
    ("settings", "count"),
    [
        ({"threshold": 1.0}, 3),
        ({"threshold": 1.0, "maxranks": 1}, 1),
        ({"threshold": 9.0, "minranks": 2}, 2),
        ({"threshold": 9.0, "minranks": 0}, 0),
    ],
)
def test_selection_by_score_and_ranks(settings, count):
    scores = np.array([[0.2, 3, 1, 2, 0.9]], np.float32)
    rankings = decide(new(), scores, SelectionSettings(threshold_on="score", **settings))
    assert rankings.selected[0] == count


def test_a_case_starts_from_its_language_and_then_learns_apart(trained):
    calibration, (scores, _, _) = (
        copy.deepcopy(trained),
        next(each for each in patents(99, 3) if each[1].max() < 0.5),
    )
    plain = decide(calibration, scores, AUTO).probability
    assert np.array_equal(decide(calibration, scores, AUTO, "/1").probability, plain)
    calibration.add("/1")
    for others, _, _ in patents(300, 4):
        run(calibration, others, [others.argmax()], "/1")
    assert decide(calibration, scores, AUTO, "/1").probability[0, 0] > 0.9 > plain[0, 0]
    assert np.array_equal(decide(calibration, scores, AUTO).probability, plain)
