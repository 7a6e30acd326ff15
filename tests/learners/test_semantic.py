import numpy as np
import pytest
from learners.vector_index import VectorIndex, quantized

from learners import semantic
from learners.example import NO_CANDIDATES, Update, UpdateKind
from learners.labels import Labels
from learners.semantic import SemanticLearner, SemanticSettings
from tests.learners.streams import document


def units(count, seed=0, clusters=20):
    rng = np.random.default_rng(seed)
    centres = np.random.default_rng(99).normal(size=(clusters, 96))
    vectors = centres[np.arange(count) % clusters] + rng.normal(size=(count, 96))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def teach(learner, vector, name, key, kind=UpdateKind.FIRST):
    update = Update(learner.labels.intern([name]), key, kind)
    learner.learn(document([])._replace(vector=vector), update, NO_CANDIDATES)


def trained(count, **settings):
    learner = SemanticLearner(SemanticSettings(**settings), Labels())
    for key, vector in enumerate(units(count)):
        teach(learner, vector, f"L{key % 20}", key)
    return learner


def best(learner, vector):
    found = learner.score(document([])._replace(vector=vector))
    return learner.labels.names[found.labels[found.scores.argmax()]]


def test_the_search_finds_nearly_all_that_an_exact_one_does():
    index, stored = VectorIndex(10_000), units(10_000)
    for key, vector in enumerate(stored):
        index.add(key, quantized(vector), np.zeros(1, np.int32))
    found = 0
    for query in units(20, 1):
        rows, cosines = index.nearest(quantized(query), 10)
        assert cosines == pytest.approx(stored[rows] @ query, abs=0.04)
        found += len(set(rows) & set(np.argsort(-(stored @ query))[:10]))
    assert found >= 190


def test_the_index_keeps_the_newest_and_so_does_shrinking():
    learner = trained(130, patents=50)
    assert {key for key, _ in learner.nearest(units(1)[0], 999)} == set(range(80, 130))
    learner._index.shrink(learner._index.nbytes // 2)
    teach(learner, units(1)[0], "L0", 130)
    assert {key for key, _ in learner.nearest(units(1)[0], 999)} == set(range(106, 131))


def test_centroids_remember_labels_whose_patents_have_left_the_index():
    learner = trained(400, patents=100)
    for key, vector in enumerate(units(2000, 2)[::20]):
        teach(learner, vector, "L0", 1000 + key)
    found = learner.score(document([])._replace(vector=units(20, 3)[7]))
    assert np.argmax(found.scores[1:]) + 1 == learner.labels.ids["L7"]


def test_a_label_past_the_limit_on_centroids_is_found_by_its_neighbours(monkeypatch):
    monkeypatch.setattr(semantic, "_MOST_CENTROIDS", 5)
    learner = trained(400)
    assert [best(learner, each) for each in units(20, 3)] == [f"L{n}" for n in range(20)]
    assert len(learner.state()["sums"]) < 8


def test_a_correction_leaves_nothing_of_the_wrong_label():
    learner, odd = trained(100), units(1, 5, clusters=21)[0] * -1
    teach(learner, odd, "wrong", 500)
    assert best(learner, odd) == "wrong"
    teach(learner, odd, "right", 500, UpdateKind.CORRECTION)
    assert best(learner, odd) == "right"
    example = document([])._replace(vector=odd)
    assert learner.score_candidates(example, learner.labels.intern(["wrong"])) == 0
    assert [key for key, _ in learner.nearest(odd, 999)].count(500) == 1
