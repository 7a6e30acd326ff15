import copy
from itertools import pairwise

import numpy as np
import pytest

from daemon.store.parts import checksum
from learners.example import UpdateKind
from tests.learners.hierarchy.conftest import LEAVES, DottedTree, Taught, patents, words_of

TREE = DottedTree()


@pytest.fixture(scope="module")
def stream():
    """A trained model, and its last 1,000 answers beside the truth."""
    taught = Taught()
    answers = [(taught.learn(*each, ranked=True), each[1]) for each in patents(2500)]
    return taught, answers[-1000:]


def test_learns_every_level(stream):
    taught, answers = stream
    for level, least in enumerate((0.9, 0.8, 0.55)):
        right = [
            next(iter(taught.named(answer)[level])) in {TREE.cut(each, level) for each in true}
            for answer, true in answers
        ]
        assert np.mean(right) > least


def test_probabilities_match_frequencies(stream):
    taught, answers = stream
    pairs = np.array(
        [
            (p, label in true)
            for answer, true in answers
            for label, p in taught.named(answer)[2].items()
        ]
    )
    for low, high in pairwise((0, 0.1, 0.4, 0.7, 1)):
        claimed, found = pairs[(pairs[:, 0] >= low) & (pairs[:, 0] < high)].mean(axis=0)
        assert claimed == pytest.approx(found, abs=0.08)


@pytest.mark.parametrize(
    "selection", [{}, {"maxranks": 1}, {"minranks": 6}, {"minranks": 0, "threshold": 0.9}]
)
def test_levels_agree(stream, selection):
    taught, _ = stream
    for text, _ in patents(100, seed=1):
        answer = taught.rank(text, **selection)
        levels = taught.named(answer)
        selected = [
            [*each][: own.selected[0]] for each, own in zip(levels, answer.levels, strict=True)
        ]
        for at in (1, 2):
            assert [*levels[at].values()] == sorted(levels[at].values(), reverse=True)
            assert all(p <= levels[at - 1][TREE.parent(each)] for each, p in levels[at].items())
            assert {TREE.parent(each) for each in selected[at]} <= set(selected[at - 1])
            assert TREE.parent(answer.path[at].label) == answer.path[at - 1].label
            assert answer.path[at].probability == levels[at][answer.path[at].label]
        assert selection.get("minranks", 1) <= len(selected[2]) <= selection.get("maxranks", 100)


def test_the_deepest_sure_step_meets_the_target(stream):
    _, answers = stream
    sure = [
        (answer.sure, answer.path[answer.sure - 1], true) for answer, true in answers if answer.sure
    ]
    right = [
        step.label in {TREE.cut(each, depth - 1) for each in true} for depth, step, true in sure
    ]
    assert len(sure) > 500
    assert len({depth for depth, _, _ in sure}) > 1
    assert np.mean(right) >= 0.94


def test_a_lower_target_makes_more_steps_sure(stream):
    taught, _ = stream
    texts = [text for text, _ in patents(50, seed=2)]
    lax, strict, perfect = (
        sum(taught.rank(text, target_precision=target).sure for text in texts)
        for target in (0.7, 0.95, 1)
    )
    assert lax > strict > perfect == 0


def test_an_empty_model_has_an_empty_answer():
    answer = Taught().rank("anything")
    assert [level.order.shape for level in answer.levels] == [(1, 0)] * 3
    assert (answer.path, answer.sure) == ([], 0)


def test_a_title_alone_suggests_a_label_but_is_never_sure():
    taught = Taught()
    taught.define({"b.f.k": "rotary pump seals", "c.g.l": "lithium battery electrolytes"})
    answer = taught.rank("an electrolyte for a lithium cell")
    assert [step.label for step in answer.path] == ["c", "c.g", "c.g.l"]
    assert answer.sure == 0
    assert not any(level.confident[0] for level in answer.levels)


def test_an_unseen_label_beats_its_seen_siblings_by_its_title():
    taught = Taught()
    taught.define({leaf: " ".join(words_of(leaf)) for leaf in LEAVES})
    for each in patents(400, leaves=LEAVES[1:]):
        taught.learn(*each)
    text = " ".join(word for label in ("b", "b.f", "b.f.k") for word in words_of(label))
    assert taught.rank(text).path[-1].label == "b.f.k"
    assert sum(taught.model.explain(taught.example(text), 2, "b.f.k").values()) > 0


def test_a_short_label_teaches_only_the_levels_that_it_reaches():
    taught = Taught()
    taught.learn("rotary pump", ["b.f"])
    assert [step.label for step in taught.rank("rotary pump").path] == ["b", "b.f"]


def test_a_correction_takes_the_place_of_the_first_label():
    taught = Taught()
    for each in patents(200):
        taught.learn(*each)
    text = "rotary pump with a ceramic seal"
    taught.learn(text, ["b.f.k"])
    assert taught.rank(text).path[-1].label == "b.f.k"
    key = taught.keys - 1
    taught.model.learn(taught.example(text), ["b.f.l"], key=key, kind=UpdateKind.CORRECTION)
    assert taught.rank(text).path[-1].label == "b.f.l"


def test_neither_ranking_nor_restoring_changes_what_is_learned():
    plain, asked = Taught(), Taught()
    for number, each in enumerate(patents(150)):
        if number == 100:
            state, asked.model = copy.deepcopy(asked.model.state()), Taught().model
            asked.model.restore(state)
        plain.learn(*each)
        asked.rank(each[0], minranks=3)
        asked.learn(*each, ranked=number % 2)
    assert checksum(asked.model.state()) == checksum(plain.model.state())


def test_a_new_tree_moves_a_label():
    tree = DottedTree()
    taught = Taught(tree)
    taught.define({"b.f.k": "rotary pump seals"})
    tree.cut = lambda label, level: ("c", "c.g", label)[level]
    taught.define({"b.f.k": "rotary pump seals"})
    assert [step.label for step in taught.rank("pump seal").path] == ["c", "c.g", "b.f.k"]


def test_shrinks_and_goes_on(stream):
    taught = copy.deepcopy(stream[0])
    target = taught.model.nbytes * 2 // 3
    taught.model.shrink(target)
    assert taught.model.nbytes <= target
    answers = [(taught.learn(*each, ranked=True), each[1]) for each in patents(200, seed=3)]
    assert np.mean([answer.path[-1].label in true for answer, true in answers]) > 0.5


def test_learns_a_new_label_from_patents_that_it_does_not_examine(stream, monkeypatch):
    monkeypatch.setattr("learners.hierarchy.model._is_examined", lambda _: False)
    taught, text = copy.deepcopy(stream[0]), "rotary pump with a ceramic seal"
    for _ in range(5):
        taught.learn(text, ["b.f.new"])
    assert taught.rank(text).path[-1].label == "b.f.new"
    assert sum(taught.model.explain(taught.example(text), 2, "b.f.new").values()) > 0.5
