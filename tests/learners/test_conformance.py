"""What `Learner` promises, checked on every learner in the registry."""

import copy
import json

import numpy as np
import pytest

from learners.example import Candidates, Update, UpdateKind
from learners.kernels.batch import STEP, Batch, Lists, Scores, Texts
from learners.labels import Labels
from learners.registry import LEARNERS, REGISTRY
from learners.settings import ModelSettings
from tests.learners.streams import document, same, stream, voters


@pytest.fixture(params=REGISTRY)
def name(request):
    return request.param


def new(name, unused_labels=0):
    labels = Labels()
    labels.intern([f"unused{number}" for number in range(unused_labels)])
    return REGISTRY[name](getattr(ModelSettings(), name), labels)


def with_views(example):
    vector = np.bincount(example.terms.ids // 2 % 64, example.terms.values, 64)
    return example._replace(vector=vector.astype(np.float32))


def examples(count, seed=0):
    return [(with_views(example), true) for example, true in stream(count, seed)]


def ids(learner, names):
    return np.array(learner.labels.intern(names), np.int32)


def trained(learner, pairs, kind=UpdateKind.FIRST):
    for key, (example, true) in enumerate(pairs):
        update = Update(ids(learner, true), key, kind)
        learner.learn(example, update, learner.score(example))
    return learner


def test_the_released_slots_keep_their_places():
    released = "winnow", "mtc", "naive_bayes", "passive_aggressive", "arow", "ensemble"
    assert LEARNERS[:6] == released


def test_has_no_candidates_before_any_label(name):
    assert not len(new(name).score(examples(1)[0][0]).labels)


@pytest.mark.parametrize("unused_labels", [0, 250_000])
def test_candidates_are_few_distinct_and_scored_alike_when_given(name, unused_labels):
    learner = trained(new(name, unused_labels), examples(150))
    learner.labels.intern(["never learned"])
    for example, _ in examples(5, 1):
        example = example._replace(vector_voters=voters([learner.labels.names[-3:-1]]))
        found = learner.score(example)
        assert (found.labels.dtype, found.scores.dtype) == (np.int32, np.float32)
        assert 0 < len(found.labels) == len(set(found.labels.tolist())) == len(found.scores) < 2000
        assert 0 <= found.labels.min() <= found.labels.max() < learner.labels.count
        given = learner.score_candidates(example, found.labels[::-2].copy())
        assert given == pytest.approx(found.scores[::-2], abs=1e-5)
        newest = learner.score_candidates(example, ids(learner, ["never learned"]))
        assert np.isfinite([*found.scores, *newest]).all()


def test_learning_raises_the_true_label(name):
    (example, _), learner = examples(1, 1)[0], trained(new(name), examples(100))
    trained(learner, [(example, ["late"])] * 20)
    found = learner.score(example)
    assert learner.labels.names[found.labels[found.scores.argmax()]] == "late"


def test_learns_from_given_candidates_that_lack_the_true_label(name):
    (example, _), learner = examples(1, 1)[0], trained(new(name, 5000), examples(50))
    true, given = ids(learner, ["late"]), np.array([5003, 12], np.int32)
    for key in range(20):
        candidates = Candidates(given, learner.score_candidates(example, given))
        learner.learn(example, Update(true, key), candidates)
    scores = learner.score_candidates(example, np.concatenate([true, given]))
    assert scores[0] > scores[1:].max()


def test_scoring_changes_nothing(name):
    learner = trained(new(name), examples(50))
    before = copy.deepcopy(learner.state())
    for example, true in examples(10, 1):
        learner.score(example)
        learner.score_candidates(example, ids(learner, true))
        shares = learner.contributions(example, 0)
        assert shares is None or shares.shape == example.terms.ids.shape
    assert same(learner.state(), before)


def test_a_saved_learner_goes_on_as_the_original_does(name):
    original, restored = trained(new(name), examples(100)), new(name)
    saved = {
        key: value.copy() if isinstance(value, np.ndarray) else json.loads(json.dumps(value))
        for key, value in original.state().items()
    }
    restored.labels.restore(copy.deepcopy(original.labels.state()))
    restored.restore(saved)
    for kind in UpdateKind:
        states = [trained(each, examples(50, 1), kind).state() for each in (original, restored)]
        assert same(*states)


def test_an_example_without_terms_or_labels_does_no_harm(name):
    (example, true), empty = examples(1)[0], with_views(document([]))
    learner = trained(new(name), [(example, []), (empty, true), (empty, []), (example, true)])
    assert np.isfinite([*learner.score(empty).scores, *learner.score(example).scores]).all()


def test_a_batch_is_the_same_as_the_plain_loop(name):
    """The batch's learner knows all labels beforehand, and must not use them early."""
    pairs, batched, plain = examples(120), new(name), new(name)
    steps, true = [], []
    for key, (_, names) in enumerate(pairs):
        true.append(batched.labels.intern(names))
        steps.append((key, UpdateKind.FIRST, True, False, False, 0, batched.labels.count))
    inputs = [example for example, _ in pairs]
    batch = Batch(np.array(steps, STEP), Texts.of([e.terms for e in inputs]), Lists.of(true))
    out = Scores.empty(len(pairs), batched.labels.count + 1)
    batched.run(batch, inputs, out)
    for at, (example, names) in enumerate(pairs):
        update, found = Update(ids(plain, names), at), plain.score(example)
        assert np.array_equal(out.values[at, : out.counts[at]], found.scores)
        plain.learn(example, update, found)
    assert same(batched.state(), plain.state())


def test_goes_on_after_shrinking(name):
    learner = trained(new(name), examples(200))
    before = learner.nbytes
    learner.shrink(before // 2)
    assert 0 < learner.nbytes <= before
    assert len(trained(learner, examples(20, 1)).score(examples(1, 1)[0][0]).labels)
