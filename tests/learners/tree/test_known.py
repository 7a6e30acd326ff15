"""Known symbols, hints and withheld labels."""

import copy

import numpy as np
import pytest

from daemon.store.parts import checksum
from tests.learners.tree.dotted import DottedTree, Taught, named, patents

TREE = DottedTree()


class Flat(DottedTree):
    """One level, at some depth of the dotted tree."""

    depth = 1

    def __init__(self, level):
        self._level = level

    def cut(self, label, level):
        return super().cut(label, self._level)


def cuts(labels, level):
    return tuple({TREE.cut(label, level): None for label in labels})


@pytest.mark.parametrize("level", [0, 1])
def test_the_answer_lies_under_them_with_probabilities_that_are_right(stream, level):
    taught, firsts, plain = copy.deepcopy(stream[0]), [], []
    for text, true in patents(300, seed=4):
        taught.learn(text, true, known=cuts(true, level))
    for text, true in patents(400, seed=5):
        levels = named(taught.rank(text, known=cuts(true, level)))
        assert levels[level] == dict.fromkeys(cuts(true, level), 1)
        assert set(cuts(levels[2], level)) == set(cuts(true, level))
        label, probability = next(iter(levels[2].items()))
        firsts.append((probability, label in true))
        plain.append(next(iter(named(taught.rank(text))[2])) in true)
    claimed, found = np.mean(firsts, axis=0)
    assert found > np.mean(plain)
    assert claimed == pytest.approx(found, abs=0.07)


def test_symbols_of_different_depths_each_keep_their_own(stream):
    answer = stream[0].rank("nothing familiar", known=("b.f.k", "c"))
    top, middle, bottom = named(answer)
    assert top == {"b": 1, "c": 1}
    assert set(middle) == {"b.f", "c.f", "c.g", "c.h"}
    assert {label for label in bottom if label[0] == "b"} == {"b.f.k"}
    assert [step.probability for step in answer.path] == [1, 1, 1]


def test_a_symbol_that_the_model_has_never_seen_is_the_answer_and_leaves_no_trace(stream):
    taught = stream[0]
    before = checksum(taught.model.state())
    assert named(taught.rank("pump", known=("z.z.z",))) == [{"z": 1}, {"z.z": 1}, {"z.z.z": 1}]
    assert named(taught.rank("pump", known=("b.z",))) == [{"b": 1}, {"b.z": 1}, {}]
    assert checksum(taught.model.state()) == before
    assert named(Taught().rank("pump", known=("b",))) == [{"b": 1}, {}, {}]


def test_a_flat_task_takes_symbols_above_at_and_below_its_level():
    taught = Taught(Flat(1))
    for each in patents(200):
        taught.learn(*each)
    assert set(named(taught.rank("pump", known=("c",)))[0]) == {"c.f", "c.g", "c.h"}
    for known in "c.g", "c.g.k", "c.new":
        rankings = taught.rank("pump", known=(known,)).levels[0]
        assert [rankings.names[n] for n in rankings.order.ravel()] == [TREE.cut(known, 1)] * 6
        assert rankings.probability.ravel().tolist() == rankings.selected == [1] * 6
    assert named(taught.rank("pump", known=("z",))) == [{}]
    assert not any(each[0] == "c" for each in named(taught.rank("pump", withheld=("c",)))[0])
    assert "c.g" not in named(taught.rank("pump", withheld=("c.g.k",)))[0]


def test_known_cases_leave_the_others_calibrated(stream):
    taught = copy.deepcopy(stream[0])
    for text, true in patents(800, seed=6):
        taught.learn(text, true, known=cuts(true, 1))
    firsts = np.array(
        [
            [(p, label in cuts(true, level)) for label, p in [next(iter(own.items()))]]
            for text, true in patents(500, seed=7)
            for level, own in enumerate(named(taught.rank(text)))
        ]
    ).reshape(-1, 3, 2)
    claimed, found = firsts.mean(axis=0).T
    assert claimed == pytest.approx(found, abs=0.06)


def test_a_withheld_label_takes_all_below_it_along(stream):
    top, middle, bottom = named(stream[0].rank("bofx bofokx cx", withheld=("b.f", "c")))
    assert set(top) == {"b", "d"}
    assert "b.g" in middle
    assert not [each for each in (*middle, *bottom) if each.startswith(("b.f", "c"))]


def test_hints_are_learned_whatever_their_spelling():
    taught, right = Taught(Flat(2)), []
    for _, true in patents(600):
        answer = taught.learn("the same text", true[:1], hints=(f"office:{true[0][::-1]}!",))
        right.append(next(iter(named(answer)[0]), None) == true[0])
    assert np.mean(right[-100:]) > 0.95


def test_a_hint_offers_an_unseen_label_only_from_the_scheme_that_is_extended(stream):
    for scheme, is_offered in ("old", True), ("other", False):
        hints = tuple(f"{scheme}:{each}" for each in ("b", "b.f", "b.f.new"))
        assert ("b.f.new" in named(stream[0].rank("bx", hints=hints))[2]) == is_offered
