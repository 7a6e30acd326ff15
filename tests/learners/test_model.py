import copy
import random

import numpy as np
import pytest

from daemon.store.parts import checksum
from learners import rehearsal
from learners.example import UpdateKind, Voters
from learners.model import Model
from learners.settings import ModelSettings, SelectionSettings
from learners.steps import Lesson, Question
from learners.tree.labels import PlainLabels
from tests.learners.streams import document, same, stream, title, voters

AUTO = SelectionSettings()
PASSIVE_AGGRESSIVE = ModelSettings().learners.index("passive_aggressive")


class Parents(PlainLabels):
    def __init__(self, **parents):
        self.parent = parents.get


class Digits:
    """L123 lies under L12, and that under L1."""

    extends = "old"

    def __init__(self, depth):
        self.depth = depth

    def cut(self, label, level):
        length = 5 - self.depth + level
        return label[:length] if len(label) >= length else None

    def parent(self, label):
        return label[:-1] if len(label) > 2 else None


def trained(examples, model=None, kind=UpdateKind.FIRST):
    model = model or Model(ModelSettings())
    model.run(Lesson(text, labels, key, kind) for key, (text, labels) in enumerate(examples))
    return model


def define(model, **titles):
    model.define([titles], lambda labels: (title(titles.get(each, ())) for each in labels))


def rank(model, text, selection=AUTO, cited=()):
    return model.run([Question(text, selection, cited)])[0].levels[0]


def first(model, *question):
    rankings = rank(model, *question)
    return [rankings.names[label] for label in rankings.order[:, 0]]


def precision(model):
    return np.mean([np.isin(first(model, text), true) for text, true in stream(200, 9)], axis=0)


def all_kinds_of_step(count, selection):
    chance, names = random.Random(1), [f"L{n:03}" for n in range(200)]
    for key, (text, true) in enumerate(stream(count)):
        places = [int(label[1:]) for label in true]
        true, symbols = [names[n] for n in places], np.array([*places, key % 200], np.int32)
        near = Voters(
            np.float32([0.6, 0.2]), np.int32([0, len(true), len(symbols)]), symbols, names
        )
        vector = np.bincount(text.terms.ids // 2 % 16, text.terms.values, 16).astype(np.float32)
        known = chance.choice([(), (), (), (true[0][:2],), (true[0][:3], "L999")])
        hints = chance.choice([(), (), (f"old:{true[0]}",), (f"old:L{key % 900:03}",)])
        text = text._replace(
            voters=near, vector=vector, vector_voters=near, known=known, hints=hints
        )
        yield Question(text, selection, names[: key % 3], names[5 : 5 + key % 2])
        kind = UpdateKind(max(key % 7 - 3, 1))
        yield Lesson(text, [true[0][:3]] if key % 50 == 9 else true, key % 60, kind, key % 5 > 0)


@pytest.mark.parametrize(
    ("depth", "settings", "selection"),
    [
        (1, {}, SelectionSettings(citation_weight=1)),
        (3, {"learners": ("arow", "semantic", "ensemble")}, AUTO),
        (2, {"learners": ("winnow",)}, AUTO),
        (
            1,
            {
                "mtc": {"variant": "published"},
                "passive_aggressive": {"division": 3, "negative_reduction": 0.5},
            },
            SelectionSettings(tree_sharing=0.5),
        ),
    ],
)
def test_no_split_question_or_restore_changes_what_is_learned(depth, settings, selection):
    steps = [*all_kinds_of_step(300, selection)]
    whole, split, unasked = (Model(ModelSettings(**settings), Digits(depth)) for _ in range(3))
    expected, found, chance = whole.run(steps), [], random.Random(0)
    unasked.run(step for step in steps if isinstance(step, Lesson))
    while steps:
        size = chance.choice([1, 2, 7, 40])
        found, steps = found + split.run(steps[:size]), steps[size:]
        state, split = copy.deepcopy(split.state()), Model(ModelSettings(**settings), Digits(depth))
        split.restore(state)
    assert checksum(whole.state()) == checksum(split.state()) == checksum(unasked.state())
    for one, other in zip(expected, found, strict=True):
        assert one.path == other.path
        for own, others in zip(one.levels, other.levels, strict=True):
            assert all(map(np.array_equal, own[:5], others[:5]))


def test_half_the_memory_costs_little():
    model = trained(stream(3000))
    before, target = precision(model), model.nbytes // 2
    model.shrink(target)
    assert model.nbytes <= target
    assert precision(model)[-1] > before[-1] - 0.05 > 0.9


@pytest.mark.parametrize("kind", [UpdateKind.REPEAT, None])
def test_later_passes_and_unranked_lessons_teach_neither_ranker_nor_calibration(kind):
    model = trained(stream(300))
    before = copy.deepcopy(model.state())
    lesson = {"kind": kind} if kind else {"ranked": False}
    model.run(Lesson(*each, key, **lesson) for key, each in enumerate(stream(300)))
    own = {k: v for k, v in model.state().items() if k.startswith("level0.")}
    changed = {k.split(".")[1] for k, v in own.items() if not np.array_equal(v, before[k])}
    counted = set() if kind else {"naive_bayes", "cooccurrence", "labels", "patents"}
    assert changed == {"winnow", "mtc", "passive_aggressive", "arow"} | counted


def test_the_ensemble_does_without_a_learner_that_fails():
    # So cautious an AROW hardly moves, though the first blend leans on it most.
    settings = ModelSettings(
        learners=("naive_bayes", "arow", "ensemble"), arow={"regularization": 1e6}
    )
    model = trained(stream(2000), Model(settings))
    chances = [rank(model, text).probability[-1, 0] for text, _ in stream(100, 9)]
    assert precision(model)[-1] > 0.95
    assert np.mean(chances) > 0.85


def test_a_voter_counts_once_for_a_label_and_only_as_many_vote_as_are_set():
    near = voters([["L001", "L002", "L003"], ["L010"], ["L011"], ["L020"], ["L021"], ["L022"]])
    for neighbours, expected in (3, "L01"), (6, "L02"):
        tree = Digits(2)
        tree.depth = 1
        tree.cut = lambda label, level: label[:3]
        model = Model(ModelSettings(ensemble={"neighbours": neighbours}), tree)
        model.offer(["L00", "L01", "L02"])
        assert first(model, document([1])._replace(voters=near))[-1] == expected
    assert model.wants_voters(True) and not model.wants_voters(False)
    assert not Model(ModelSettings(ensemble={"neighbours": 0})).wants_voters(True)


@pytest.mark.parametrize("examples", [0, 30, 300])
def test_a_title_suggests_a_label_before_its_first_example(examples):
    model = trained(stream(examples))
    define(model, other=[9004], new=[9001, 9002])
    assert first(model, document([9001, 9002, 9003]))[-1] == "new"
    assert first(model, document([9003, 9004]))[-1] == "other"


def test_citations_and_the_tree_reorder_a_ranking():
    model = trained(stream(2000), Model(ModelSettings(), Parents(L0="L8")))
    text, weighted = document([100, 101, 102, 103]), SelectionSettings(citation_weight=2)
    assert first(model, text, weighted, ["L7"])[PASSIVE_AGGRESSIVE] == "L0"
    assert first(model, text, weighted, ["L7", "L7"])[PASSIVE_AGGRESSIVE] == "L7"
    rankings = rank(model, text, SelectionSettings(tree_sharing=0.9))
    assert [rankings.names[label] for label in rankings.order[-1, :2]] == ["L0", "L8"]


def test_labels_past_the_widest_row_are_learned_and_adjusted_like_the_first():
    model = Model(ModelSettings(), Parents(new="unused2500"))
    model.offer([f"unused{number}" for number in range(3000)])
    trained(stream(2000), model)
    assert precision(model)[-1] > 0.95
    define(model, new=[9001, 9002])
    assert first(model, document([9001, 9002]))[-1] == "new"
    rankings = rank(model, document([9001, 9002]), SelectionSettings(tree_sharing=0.9))
    assert {rankings.names[label] for label in rankings.order[-1, :2]} == {"new", "unused2500"}
    cited = first(model, document([100]), SelectionSettings(citation_weight=50), ["unused2999"])
    assert set(cited) == {"unused2999"}


def test_rehearsal_gets_more_from_few_examples():
    plain = trained(stream(400), Model(ModelSettings(), rehearses=False))
    rehearsed = trained(stream(400))
    winnow = ModelSettings().learners.index("winnow")
    margins = [
        np.mean([rank(each, text).probability[winnow, 0] for text, _ in stream(100)])
        for each in (plain, rehearsed)
    ]
    assert margins[1] > margins[0]
    arow = [{k: v for k, v in m.state().items() if ".arow." in k} for m in (plain, rehearsed)]
    assert same(*arow)


def test_a_kept_example_follows_a_correction_and_goes_when_forgotten_or_outgrown():
    def kept():
        state = model.state()
        return dict(zip(state["rehearsal.keys"].tolist(), state["rehearsal.labels"], strict=True))

    model = trained([(document([9001]), ["a"]), (document([2]), ["wrong"])])
    model.run([Lesson(document([2]), ["right"], 1, UpdateKind.CORRECTION)])
    assert kept() == {0: ["a"], 1: ["right"]}
    model.forget(0)
    assert kept() == {1: ["right"]}
    assert 2 * 9001 not in model.state()["rehearsal.ids"]
    trained(stream(rehearsal.MOST_LESSONS), model)
    assert kept() == {}
