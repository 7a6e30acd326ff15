import numpy as np
import pytest

from learners.example import Candidates, Example, TermVector, Update
from learners.features.terms import Terms
from learners.kernels.batch import STEP, Batch, Lists, Texts
from learners.labels import Labels
from learners.linear.arow import AROWLearner, AROWSettings
from learners.linear.hashed_arow import HashedAROW
from learners.ranker import network
from learners.tree.titles import OWN, Titles
from learners.tree.units import UnitCalibration


def vectors(count, vocabulary, terms=20):
    chance = np.random.default_rng(0)
    ids = np.unique(chance.integers(1, 2**32, vocabulary, np.uint32))
    values = np.full(terms, terms**-0.5, np.float32)
    return [TermVector.of(chance.choice(ids, terms, replace=False), values) for _ in range(count)]


def test_hashed_arow_follows_the_exact_rule_as_it_grows():
    labels = Labels()
    every = np.array(labels.intern("abcdefgh"), np.int32)
    exact, hashed = AROWLearner(AROWSettings(), labels), HashedAROW(AROWSettings(), labels)
    examples, first_size = [*map(Example, vectors(1200, 8000))], hashed.nbytes
    for number, example in enumerate(examples):
        for learner in (exact, hashed):
            candidates = Candidates(every, learner.score_candidates(example, every))
            learner.learn(example, Update(every[number % 8 :][:1]), candidates)
    scores = [[each.score_candidates(x, every) for x in examples] for each in (exact, hashed)]
    assert hashed.nbytes > first_size
    assert np.corrcoef(np.ravel(scores[0]), np.ravel(scores[1]))[0, 1] > 0.9
    assert hashed.contributions(examples[0], 0).sum() == pytest.approx(scores[1][0][0], abs=1e-4)
    hashed.shrink(first_size)
    assert hashed.nbytes == first_size
    assert np.mean([hashed.score_candidates(x, every).argmax() == 0 for x in examples[::8]]) > 0.9


def test_a_term_of_very_many_titles_is_not_followed():
    common, counts = 2**31, np.array([100, 100], np.uint16)
    titles = Titles(Terms(np.array([n * 4096, common], np.uint32), counts) for n in range(5000))
    x = TermVector.of(np.array([7 * 4096, common], np.uint32), np.full(2, 0.5, np.float32))
    batch = Batch(np.array([(0, 0, 1, 0, 0, 5000, 5000)], STEP), Texts.of([x]), Lists.of([()]))
    matches = titles.match(batch, None, np.zeros(0, np.int32), 5000)
    assert matches.labels[0, : matches.counts[0]].tolist() == [7]
    assert titles.contributions(x, 7).tolist() == [matches.cosines[0, 0, OWN], 0]


def test_a_unit_score_moves_to_its_accuracy():
    calibration = UnitCalibration()
    assert calibration.probability(0.9) == 0.9
    for number in range(1000):
        calibration.learn(0.9, number % 5 < 3)
    assert calibration.probability(0.9) == pytest.approx(0.6, abs=0.02)
    assert calibration.probability(0.2) == 0.2


@pytest.mark.parametrize("candidates", [1, 7, 33, 64])
def test_the_network_and_its_gradient_are_those_of_plain_products(candidates):
    random = np.random.default_rng(candidates)
    own = random.normal(size=(23, 32)).astype(np.float32)
    inputs = random.normal(size=(21, candidates)).astype(np.float32)
    errors = random.normal(size=candidates).astype(np.float32)
    weights, output, direct = own[:-2], own[-2], own[-1, :21]
    units = np.maximum(inputs.T @ weights, 0)
    corrections, hidden = network._forward(own, inputs)
    np.testing.assert_allclose(corrections, units @ output + direct @ inputs, atol=1e-3)
    back = np.outer(errors, output) * (units > 0)
    gradient = np.vstack([inputs @ back, errors @ units, np.pad(inputs @ errors, (0, 11))])
    np.testing.assert_allclose(network._gradient(own, inputs, hidden, errors), gradient, atol=2e-3)
