import numpy as np
import pytest

from learners.ensemble.cooccurrence import Cooccurrence
from learners.ensemble.ensemble import EnsembleLearner, EnsembleSettings
from learners.ensemble.neighbours import Neighbours
from learners.example import Candidates, Update
from learners.labels import Labels
from learners.learner import Learner
from learners.model import Model
from learners.registry import REGISTRY
from learners.settings import ModelSettings, SelectionSettings
from tests.learners.streams import document, stream


def ints(*values):
    return np.array(values, np.int32)


class Fixed(Learner):
    """Its settings are its scores, and it proposes only its first label."""

    def score(self, example):
        labels = ints(next(iter(self.settings)))
        return Candidates(labels, self.score_candidates(example, labels))

    def score_candidates(self, example, labels):
        assert self.reads(example)
        return np.array([self.settings.get(label, 0) for label in labels.tolist()], np.float32)

    def learn(self, example, update, candidates):
        assert self.reads(example)


class OnVectors(Fixed):
    view, blend_weight = "vector", 3.0


def ensemble_of(*members):
    labels = Labels()
    labels.intern([str(label) for label in range(5000)])
    members = [kind(scores, labels) for kind, scores in members]
    return EnsembleLearner(EnsembleSettings(), labels, members)


def scores_of(ensemble, example):
    found = ensemble.score(example)
    return dict(zip(found.labels.tolist(), found.scores.tolist(), strict=True))


def test_each_member_that_has_its_view_scores_the_candidates_of_all():
    ensemble = ensemble_of((Fixed, {4000: 2, 7: 1, 9: 5}), (OnVectors, {7: 3, 4000: -1}))
    both = document([1])._replace(vector=np.ones(4, np.float32))
    assert scores_of(ensemble, both) == {7: (1 + 3 * 3) / 4, 4000: (2 - 3) / 4}
    assert scores_of(ensemble, document([1])) == {4000: 2}


def test_the_neighbours_add_candidates_even_with_more_inputs_than_units():
    ensemble, example = ensemble_of(*[(Fixed, {7: 0.1})] * 12), document([1, 2])
    ensemble.learn(example, Update(ints(3000)), ensemble.score(example))
    scores = scores_of(ensemble, example)
    assert scores.keys() == {7, 3000}
    assert scores[3000] > scores[7]


def test_a_model_passes_over_a_learner_whose_view_is_absent(monkeypatch):
    monkeypatch.setitem(REGISTRY, "mtc", lambda _, labels: OnVectors({0: 1}, labels))
    model = Model(ModelSettings(learners=("mtc", "arow", "ensemble")))
    model.define("L1", document([5]).terms)
    for key, (example, true) in enumerate(stream(500)):
        rankings = model.rank(example, SelectionSettings(tree_sharing=0.5), ["L1"])
        model.learn(example, true, key=key)
    assert rankings.selected[0] == rankings.probability[0].max() == 0
    assert model.labels[model.rank(example, SelectionSettings()).order[2, 0]] in true
    assert model.explain(example, "ensemble", true[0]) == model.explain(example, "arow", true[0])


def test_votes_are_shares_of_the_squared_cosines_and_follow_a_correction():
    neighbours = Neighbours()
    neighbours.add(document([1, 2, 3, 4]).terms, 10, ints(5, 6))
    neighbours.add(document([1, 2, 8, 9]).terms, 11, ints(7))
    neighbours.add(document([20]).terms, 12, ints(8))
    neighbours.correct(11, ints(6, 9))
    votes = neighbours.votes(document([1, 2, 3, 4]).terms, 30, 10)
    assert votes.labels.tolist() == [5, 6, 9]
    assert votes.shares == pytest.approx([0.8, 1, 0.2], abs=0.01)
    assert votes.closest == pytest.approx([1, 1, 0.5], abs=0.01)


def test_pairs_of_labels_are_counted():
    cooccurrence = Cooccurrence()
    for labels in ints(3, 2000), ints(3), ints(2000, 3, 8):
        cooccurrence.count(labels, 3000)
    assert cooccurrence.counts(ints(3, 9), ints(2000, 8, 3), 3000).tolist() == [
        [2, 0],
        [1, 0],
        [0, 0],
    ]
