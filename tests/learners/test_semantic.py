from typing import ClassVar

import numpy as np

from learners import semantic
from learners.example import NO_CANDIDATES, Update, UpdateKind
from learners.labels import Labels
from learners.model import Model
from learners.semantic import SemanticLearner, SemanticSettings
from learners.settings import ModelSettings, SelectionSettings
from learners.steps import Lesson, Question
from tests.learners.streams import document, voters


def units(count, seed=0, clusters=20):
    rng = np.random.default_rng(seed)
    centres = np.random.default_rng(99).normal(size=(clusters, 96))
    vectors = centres[np.arange(count) % clusters] + rng.normal(size=(count, 96))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def teach(learner, vector, name, key, kind=UpdateKind.FIRST):
    update = Update(np.array(learner.labels.intern([name]), np.int32), key, kind)
    learner.learn(document([])._replace(vector=vector), update, NO_CANDIDATES)


def trained(count, **settings):
    learner = SemanticLearner(SemanticSettings(**settings), Labels())
    for key, vector in enumerate(units(count)):
        teach(learner, vector, f"L{key % 20}", key)
    return learner


def best(learner, vector, near=None):
    found = learner.score(document([])._replace(vector=vector, vector_voters=near))
    return learner.labels.names[found.labels[found.scores.argmax()]]


def test_centroids_find_labels_with_no_voter():
    learner = trained(400)
    assert [best(learner, each) for each in units(20, 3)] == [f"L{n}" for n in range(20)]


def test_a_label_past_the_limit_on_centroids_is_found_by_its_voters(monkeypatch):
    monkeypatch.setattr(semantic, "_MOST_CENTROIDS", 5)
    learner = trained(400)
    assert len(learner.state()["sums"]) < 8
    near = voters([["L17", "never taught"], ["L17"], ["L2"]], [0.5, 0.5, 0.3])
    assert best(learner, units(20, 3)[17], near) == "L17" != best(learner, units(20, 3)[17])


def test_a_new_language_follows_the_vector_until_it_has_labels_of_its_own():
    class Several(ModelSettings):
        multilingual: ClassVar = True

    model, vectors = Model(Several(learners=("arow", "semantic", "ensemble"))), units(300)
    for key, vector in enumerate(vectors):
        example = document([100 + key % 20])._replace(vector=vector, lang="en")
        model.run([Lesson(example, [f"L{key % 20}"], key)])
    for lang, row in ("en", 0), ("ko", 1):
        stray = document([103])._replace(vector=vectors[7], lang=lang)
        (answer,) = model.run([Question(stray, SelectionSettings())])
        order = answer.levels[0].order
        assert order[0, 0] != order[1, 0]
        assert np.array_equal(order[2], order[1]) == bool(row)
