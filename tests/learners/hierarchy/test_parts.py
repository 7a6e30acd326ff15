import numpy as np
import pytest
from learners.hierarchy.linear import HashedAROW
from learners.hierarchy.neighbours import Neighbours
from learners.hierarchy.titles import Titles
from learners.hierarchy.units import UnitCalibration

from learners.example import Candidates, Example, TermVector, Update
from learners.features.terms import Terms
from learners.labels import Labels
from learners.linear.arow import AROWLearner, AROWSettings


def vectors(count, vocabulary, terms=20):
    chance = np.random.default_rng(0)
    ids = np.unique(chance.integers(1, 2**32, vocabulary, np.uint32))
    values = np.full(terms, terms**-0.5, np.float32)
    return [TermVector.of(chance.choice(ids, terms, replace=False), values) for _ in range(count)]


def first_labels(voters):
    return voters.labels[:, 0, 0].tolist()


def test_neighbours_are_those_of_a_full_search():
    index, xs = Neighbours(1), vectors(301, 1000)
    for number, x in enumerate(xs[1:], 1):
        index.add(x, number, [np.array([number], np.int32)])
    voters = index.nearest(xs[0])
    exact = [len(np.intersect1d(xs[0].ids, x.ids)) / 20 for x in xs]
    assert voters.cosines == pytest.approx([exact[n] for n in first_labels(voters)], abs=0.01)
    assert voters.cosines == pytest.approx(sorted(exact[1:], reverse=True)[:64], abs=0.01)


def test_a_full_ring_forgets_only_its_oldest_patents():
    index, xs = Neighbours(1), vectors(500, 300)
    for number, x in enumerate(xs):
        index.add(x, number, [np.array([number], np.int32)])
        if number == 200:
            index.shrink(index.nbytes // 2)
    for number, x in enumerate(xs):
        found = first_labels(index.nearest(x))
        assert min(found) >= 500 - 128
        assert (found[0] == number) == (number >= 500 - 128)


def test_hashed_arow_follows_the_exact_rule_as_it_grows():
    labels = Labels()
    every = labels.intern("abcdefgh")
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
    matches = titles.matches(x, 5000)
    assert matches.labels.tolist() == [7]
    assert titles.contributions(x, 7).tolist() == [matches.scores[0], 0]


def test_a_unit_score_moves_to_its_accuracy():
    calibration = UnitCalibration()
    assert calibration.probability(0.9) == 0.9
    for number in range(1000):
        calibration.learn(0.9, number % 5 < 3)
    assert calibration.probability(0.9) == pytest.approx(0.6, abs=0.02)
    assert calibration.probability(0.2) == 0.2
