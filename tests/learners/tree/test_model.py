import copy
from itertools import pairwise

import numpy as np
import pytest

from tests.learners.tree.dotted import LEAVES, DottedTree, Taught, named, patents, words_of

TREE = DottedTree()


def test_learns_every_level(stream):
    _, answers = stream
    for level, least in enumerate((0.9, 0.8, 0.55)):
        right = [
            next(iter(named(answer)[level])) in {TREE.cut(each, level) for each in true}
            for answer, true in answers
        ]
        assert np.mean(right) > least


def test_probabilities_match_frequencies(stream):
    _, answers = stream
    pairs = np.array(
        [(p, label in true) for answer, true in answers for label, p in named(answer)[2].items()]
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
        levels = named(answer)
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


def test_an_empty_model_has_an_empty_answer():
    answer = Taught().rank("anything")
    assert [level.order.shape for level in answer.levels] == [(1, 0)] * 3
    assert answer.path == []


def test_a_title_alone_suggests_a_label():
    taught = Taught()
    taught.define({"b.f.k": "rotary pump seals", "c.g.l": "lithium battery electrolytes"})
    answer = taught.rank("an electrolyte for a lithium cell")
    assert [step.label for step in answer.path] == ["c", "c.g", "c.g.l"]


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


def test_a_new_tree_moves_a_label():
    tree = DottedTree()
    taught = Taught(tree)
    taught.define({"b.f.k": "rotary pump seals"})
    tree.cut = lambda label, level: ("c", "c.g", label)[level]
    taught.define({"b.f.k": "rotary pump seals"})
    assert [step.label for step in taught.rank("pump seal").path] == ["c", "c.g", "b.f.k"]


def test_shrinks_and_goes_on(stream):
    taught = copy.deepcopy(stream[0])
    target = taught.model.nbytes * 4 // 5
    taught.model.shrink(target)
    assert taught.model.nbytes <= target
    answers = [(taught.learn(*each), each[1]) for each in patents(200, seed=3)]
    assert np.mean([answer.path[-1].label in true for answer, true in answers]) > 0.5


def test_learns_a_new_label_from_patents_that_it_does_not_rank(stream):
    taught, text = copy.deepcopy(stream[0]), "rotary pump with a ceramic seal"
    for _ in range(5):
        taught.learn(text, ["b.f.new"], ranked=False)
    assert taught.rank(text).path[-1].label == "b.f.new"
    assert sum(taught.model.explain(taught.example(text), 2, "b.f.new").values()) > 0.5


def test_a_deep_label_is_placed_with_few_cuts():
    class Deep(DottedTree):
        cuts = 0

        def cut(self, label, level):
            self.cuts += level < 2
            return label if level == 2 else super().cut(label, level)

    taught = Taught(tree := Deep())
    taught.learn("pump", [label := ".".join("a" * 100)])
    assert len(taught.model.labels[2]) == 99
    assert tree.cuts < 20
    assert label in named(taught.rank("pump"))[2]
