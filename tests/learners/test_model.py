import copy
import random

import numpy as np
import pytest

from learners.features.document import Document
from learners.model import Model
from learners.settings import ModelSettings, SelectionSettings
from learners.steps import Lesson, Question, Teaching

AUTO = SelectionSettings()
PASSIVE_AGGRESSIVE = ModelSettings().learners.index("passive_aggressive")


def document(words):
    ids = np.array(sorted(set(words)), np.uint32) * 2
    values = np.full(len(ids), len(ids) ** -0.5, np.float32)
    return Document.of(ids, values, np.ones(len(ids), bool), len(ids), 3.0)


def stream(count, seed=0):
    """Each of 200 labels has ten words of its own, among twenty that all share."""
    rng = random.Random(seed)
    for _ in range(count):
        true = rng.sample(range(200), rng.choice([1, 2]))
        own = [100 + 10 * label + n for label in true for n in rng.sample(range(10), 4)]
        yield document(own + rng.sample(range(1, 21), 4)), [f"L{label}" for label in true]


def trained(examples, model=None):
    model = model or Model(ModelSettings())
    for key, (text, labels) in enumerate(examples):
        model.learn(text, labels, key=key)
    return model


def first(model, text, selection=AUTO, cited=()):
    return [model.labels[label] for label in model.rank(text, selection, cited).order[:, 0]]


def precision(model):
    return np.mean([np.isin(first(model, text), true) for text, true in stream(200, 9)], axis=0)


def same(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[k], other[k]) for k in one)


def test_a_restored_model_goes_on_as_the_original_does():
    original, restored = trained(stream(600)), Model(ModelSettings())
    restored.restore(copy.deepcopy(original.state()))
    for text, _ in stream(20, 5):
        restored.rank(text, AUTO)
    assert same(*(trained(stream(600, 1), each).state() for each in (original, restored)))


@pytest.mark.parametrize(
    ("settings", "selection"),
    [
        ({}, AUTO),
        ({"learners": ("ensemble", "arow")}, SelectionSettings(citation_weight=1)),
        (
            {
                "mtc": {"variant": "published"},
                "passive_aggressive": {"division": 3, "negative_reduction": 0.5},
            },
            SelectionSettings(tree_sharing=0.5),
        ),
    ],
)
def test_many_steps_at_once_equal_one_by_one(settings, selection):
    """Together, a question and the lesson after it share their scores."""
    together, singly = Model(ModelSettings(**settings)), Model(ModelSettings(**settings))
    for model in together, singly:
        model.define("L1", document([110, 111]), parent="L2")
    steps, expected = [], []
    for key, (text, labels) in enumerate(stream(1500)):
        lesson = Lesson(max(key % 7 - 3, 1))
        cited = ["L3"] * (key % 2) if selection.citation_weight else ()
        steps += [Question(text, selection, cited), Teaching(text, labels, key % 1000, lesson)]
        expected.append(singly.rank(text, selection, cited))
        singly.learn(text, labels, key=key % 1000, lesson=lesson)
    together.run(steps)
    assert same(together.state(), singly.state())
    for question, rankings in zip(steps[::2], expected, strict=True):
        assert all(map(np.array_equal, question.rankings, rankings))


def test_half_the_memory_costs_little():
    model = trained(stream(3000))
    before, target = precision(model), model.nbytes // 2
    model.shrink(target)
    assert model.nbytes <= target
    assert precision(model)[-1] > before[-1] - 0.05 > 0.9


def test_later_passes_teach_neither_the_ensemble_nor_the_calibration():
    model = trained(stream(300))
    before = copy.deepcopy(model.state())
    for key, (text, labels) in enumerate(stream(300)):
        model.learn(text, labels, key=key, lesson=Lesson.REPEAT)
    changed = {
        k.split(".")[0] for k, v in model.state().items() if not np.array_equal(v, before[k])
    }
    assert changed == {"winnow", "mtc", "passive_aggressive", "arow"}


def test_the_ensemble_does_without_a_learner_that_fails():
    # So cautious an AROW hardly moves, though the first blend leans on it most.
    settings = ModelSettings(
        learners=("naive_bayes", "arow", "ensemble"),
        arow={"regularization": 1e6},
        ensemble={"neighbours": 0},
    )
    model = trained(stream(2000), Model(settings))
    chances = [model.rank(text, AUTO).probability[-1, 0] for text, _ in stream(100, 9)]
    assert precision(model)[-1] > 0.95
    assert np.mean(chances) > 0.85


def test_a_title_suggests_a_label_before_its_first_example():
    model = trained(stream(300))
    model.define("new", document([9001, 9002]))
    assert first(model, document([9001, 9002, 9003]))[-1] == "new"
    assert "new" not in first(model, document([9003]))


def test_citations_and_the_tree_reorder_a_ranking():
    model, text = trained(stream(2000)), document([100, 101, 102, 103])
    weighted = SelectionSettings(citation_weight=2)
    assert first(model, text, weighted, ["L7"])[PASSIVE_AGGRESSIVE] == "L0"
    assert first(model, text, weighted, ["L7", "L7"])[PASSIVE_AGGRESSIVE] == "L7"
    model.define("L0", None, parent="L8")
    order = model.rank(text, SelectionSettings(tree_sharing=0.9)).order[-1]
    assert [model.labels[label] for label in order[:2]] == ["L0", "L8"]
