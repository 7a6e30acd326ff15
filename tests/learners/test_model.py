import copy

import numpy as np
import pytest

from learners.example import UpdateKind
from learners.model import Model
from learners.settings import ModelSettings, SelectionSettings
from tests.learners.streams import document, same, stream

AUTO = SelectionSettings()
PASSIVE_AGGRESSIVE = ModelSettings().learners.index("passive_aggressive")


def trained(examples, model=None):
    model = model or Model(ModelSettings())
    for key, (text, labels) in enumerate(examples):
        model.learn(text, labels, key=key)
    return model


def first(model, text, selection=AUTO, cited=()):
    return [model.labels[label] for label in model.rank(text, selection, cited).order[:, 0]]


def precision(model):
    return np.mean([np.isin(first(model, text), true) for text, true in stream(200, 9)], axis=0)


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
def test_ranking_never_changes_what_is_learned(settings, selection):
    """An update reuses the scores of a ranking just before it, where they still hold."""
    asked, left_alone = Model(ModelSettings(**settings)), Model(ModelSettings(**settings))
    for key, (text, labels) in enumerate(stream(700)):
        asked.rank(text, selection, ["L3"] * (key % 2) if selection.citation_weight else ())
        for model in asked, left_alone:
            if key % 100 == 50:
                model.define("L1", text.terms, parent="L2")
            if key == 600:
                model.shrink(model.nbytes // 2)
            for _ in range(1 + (key % 11 == 0)):
                model.learn(text, labels, key=key % 500, kind=UpdateKind(max(key % 7 - 3, 1)))
    assert same(asked.state(), left_alone.state())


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
        model.learn(text, labels, key=key, kind=UpdateKind.REPEAT)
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
    model.define("new", document([9001, 9002]).terms)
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


def test_labels_past_the_widest_row_are_learned_and_adjusted_like_the_first():
    model = Model(ModelSettings())
    for number in range(3000):
        model.define(f"unused{number}", None)
    trained(stream(2000), model)
    assert precision(model)[-1] > 0.95
    model.define("new", document([9001, 9002]).terms, parent="unused2500")
    assert first(model, document([9001, 9002]))[-1] == "new"
    order = model.rank(document([9001, 9002]), SelectionSettings(tree_sharing=0.9)).order[-1]
    assert [model.labels[label] for label in order[:2]] == ["new", "unused2500"]
    cited = first(model, document([100]), SelectionSettings(citation_weight=50), ["unused2999"])
    assert set(cited) == {"unused2999"}
