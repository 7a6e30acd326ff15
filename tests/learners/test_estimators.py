"""One conformance suite, run on every estimator that `learners` exports."""

import inspect
import math
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest
from river import base, checks, feature_extraction, metrics

import learners
from learners.settings import ModelSettings, SelectionSettings

SETTINGS = {type(each).__name__: each for _, each in ModelSettings()}
TOPICS = ("wind", "battery", "optics", "dyes")


def examples(count, seed=0):
    """Each topic has six words of its own; an example has one or two topics, and some noise."""
    rng = random.Random(seed)
    for _ in range(count):
        topics = rng.sample(TOPICS, rng.choice([1, 1, 2]))
        words = [f"{topic}{n}" for topic in topics for n in rng.sample(range(6), 4)]
        words.append(f"noise{rng.randrange(20)}")
        yield dict.fromkeys(words, len(words) ** -0.5), dict.fromkeys(topics, True)


def trained(model, stream):
    for x, y in stream:
        model.learn_one(x, y)
    return model


def answers(model):
    return [model.predict_proba_one(x) for x, _ in examples(10, seed=9)]


@pytest.fixture(params=learners.__all__)
def estimator(request):
    return getattr(learners, request.param)


def test_is_a_river_multi_label_classifier(estimator):
    assert isinstance(estimator(), base.MultiLabelClassifier)
    assert repr(estimator()).startswith(estimator.__name__)


def test_passes_rivers_own_checks(estimator, monkeypatch):
    # River would download its multi-label data set.
    def datasets(_, scale=1):
        yield [(x, dict.fromkeys(TOPICS, False) | y) for x, y in examples(50 * scale)]

    monkeypatch.setattr(checks, "_yield_datasets", datasets)
    checks.check_estimator(estimator())


def test_parameters_mirror_the_settings_and_are_described(estimator):
    defaults = SETTINGS[f"{estimator.__name__}Settings"].model_dump()
    parameters = inspect.signature(estimator).parameters
    assert {name: parameters[name].default for name in defaults} == defaults
    for name in parameters:
        assert f"\n{name}\n    " in inspect.getdoc(estimator)


def test_predicts_nothing_before_it_has_learned(estimator):
    model = estimator()
    assert model.predict_one({"a": 1}) == model.predict_proba_one({"a": 1}) == {}
    assert model.rank_one({}) == []


def test_learns_separable_topics(estimator):
    model = trained(estimator(), examples(400))
    f1 = metrics.multioutput.MicroAverage(metrics.F1())
    for x, y in examples(50, seed=1):
        assert model.rank_one(x)[0] in y
        f1.update(dict.fromkeys(TOPICS, False) | y, model.predict_one(x))
    assert f1.get() > 0.85


def test_probabilities_follow_the_ranking(estimator):
    model = trained(estimator(), examples(60))
    for x, _ in examples(10, seed=1):
        chances = model.predict_proba_one(x)
        assert all(math.isclose(each[True] + each[False], 1) for each in chances.values())
        ordered = [chances[label][True] for label in model.rank_one(x)]
        assert 1 >= ordered[0] > ordered[-1] >= 0
        assert ordered == sorted(ordered, reverse=True)


def test_prediction_changes_nothing(estimator):
    asked, left_alone = estimator(), trained(estimator(), examples(40))
    for x, y in examples(40):
        asked.predict_one(x | {"never learned": 1.0})
        asked.predict_proba_one(x)
        asked.learn_one(x, y)
    assert answers(asked) == answers(left_alone)


def test_arguments_are_left_as_they_were(estimator):
    stream = list(examples(5))
    trained(estimator(), stream).predict_one(stream[0][0])
    assert stream == list(examples(5))


def test_a_clone_has_the_parameters_and_none_of_the_learning(estimator):
    model = trained(estimator(selection=SelectionSettings(minranks=3)), examples(30))
    clone = model.clone()
    assert clone._get_params() == model._get_params()
    assert clone.predict_one({"wind0": 1}) == {}
    assert answers(trained(clone, examples(30))) == answers(model)
    assert sum(clone.predict_one({"wind0": 1}).values()) >= 3


def test_a_pickled_copy_goes_on_as_the_original_does(estimator):
    model = trained(estimator(), examples(20))
    copy = pickle.loads(pickle.dumps(model))
    more = [(x | {f"new{i}": 0.1}, y) for i, (x, y) in enumerate(examples(100, seed=2))]
    assert answers(trained(copy, more)) == answers(trained(model, more))


def test_the_order_of_keys_has_no_effect(estimator):
    backwards = [(dict(reversed(x.items())), dict(reversed(y.items()))) for x, y in examples(40)]
    assert answers(trained(estimator(), backwards)) == answers(trained(estimator(), examples(40)))


def test_features_and_labels_may_appear_mid_stream(estimator):
    model = trained(estimator(), examples(60))
    late = {"qubit": 0.8, "ion": 0.6}
    assert "quantum" not in model.predict_one(late)
    for example in examples(30, seed=3):
        trained(model, [(late, {"quantum": True, "never true": False}), example])
    assert model.rank_one(late)[0] == "quantum"
    assert model.predict_one(late)["never true"] is False
    assert model.rank_one({"wind0": 0.6, "wind1": 0.8})[0] == "wind"


def test_integer_names_are_not_their_strings(estimator):
    model = trained(estimator(), [({1: 1.0}, {7: True}), ({"1": 1.0}, {"7": True})] * 20)
    assert model.rank_one({1: 1.0}) == [7, "7"]
    assert model.rank_one({"1": 1.0}) == ["7", 7]


def test_empty_examples_do_no_harm(estimator):
    empty = [({}, {}), ({"a": 1}, {}), ({}, {"wind": True}), ({"wind0": 0}, {"wind": False})]
    model = trained(estimator(), [*empty, *examples(400), *empty])
    assert all(0 <= each[True] <= 1 for each in model.predict_proba_one({}).values())
    assert model.rank_one({"dyes0": 0.6, "dyes1": 0.8})[0] == "dyes"


def test_every_label_is_answered_though_only_100_are_ranked(estimator):
    model = trained(estimator(), [({n: 1.0}, {n: True}) for n in range(130)])
    assert len(model.rank_one({5: 1.0})) == 100
    assert len(model.predict_one({5: 1.0})) == len(model.predict_proba_one({5: 1.0})) == 130


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e30])
def test_a_value_that_would_spoil_the_weights_is_refused(estimator, value):
    model = estimator()
    with pytest.raises(ValueError, match="'heat'"):
        model.learn_one({"heat": value}, {"wind": True})
    assert model.predict_one({}) == {}


def test_runs_in_a_river_pipeline(estimator):
    model = feature_extraction.TFIDF() | estimator()
    trained(model, [(" ".join(x), y) for x, y in examples(100)])
    assert model.predict_one("optics0 optics1 optics2 optics3")["optics"]


def test_a_bad_parameter_is_named():
    with pytest.raises(ValueError, match="promotion"):
        learners.Winnow(promotion=0.5)


def test_published_mtc_recognises_a_later_pass():
    first, second = ({"a": 1}, {"A": True, "B": False}), ({"a": 1}, {"B": True})
    model = trained(learners.MTC(variant="published"), [first, second] * 5)
    assert len(model._model.state()["level0.mtc.keys"]) == 2


def test_the_model_and_its_settings_import_neither_river_nor_numba():
    program = "import sys, learners.model; sys.exit(bool({'river', 'numba'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True)
