"""A made-up tree of three levels, in which each place has words of its own."""

import random

from learners.hierarchy.model import HierarchicalModel

from learners.example import Example
from learners.features.featurizer import Featurizer
from learners.features.idf import RunningIdf
from learners.settings import FeatureSettings, ModelSettings, SelectionSettings

FEATURIZER = Featurizer("en", FeatureSettings())
LEAVES = [f"{a}.{b}.{c}" for a in "bcd" for b in "fgh" for c in "klm"]


class DottedTree:
    depth = 3

    def cut(self, label, level):
        parts = label.split(".")
        return ".".join(parts[: level + 1]) if level < len(parts) else None

    def parent(self, label):
        return label.rpartition(".")[0] or None


def words_of(label):
    return [f"{label.replace('.', 'o')}{ending}" for ending in ("x", "z", "q")]


def patents(count, seed=0, leaves=LEAVES):
    """The deeper a place, the less often its words appear, so deep labels stay uncertain."""
    chance, tree = random.Random(seed), DottedTree()
    noise = [word for leaf in LEAVES for at in (1, 2) for word in words_of(tree.cut(leaf, at))]
    for _ in range(count):
        labels, words = chance.sample(leaves, chance.choice((1, 1, 2))), chance.choices(noise, k=4)
        for label in labels:
            for level, most in enumerate((4, 3, 2)):
                words += chance.choices(words_of(tree.cut(label, level)), k=chance.randint(0, most))
        yield " ".join(words), labels


class Taught:
    def __init__(self, tree=None):
        self.model = HierarchicalModel(ModelSettings(), tree or DottedTree())
        self.idf, self.keys = RunningIdf(), 0

    def example(self, text):
        return Example(self.idf.preview(FEATURIZER.terms({"abstract": text})))

    def define(self, titles):
        self.model.define(
            [[], [], titles],
            lambda labels: (FEATURIZER.terms({"title": titles.get(each, "")}) for each in labels),
        )

    def rank(self, text, **selection):
        return self.model.rank(self.example(text), SelectionSettings(**selection))

    def learn(self, text, labels, *, ranked=False):
        """Return the answer that it got just before, if `ranked`."""
        example = self.example(text)
        answer = self.model.rank(example, SelectionSettings()) if ranked else None
        self.idf.observe(FEATURIZER.terms({"abstract": text}))
        self.model.learn(example, labels, key=self.keys)
        self.keys += 1
        return answer

    def named(self, answer):
        """Return each level's probabilities by label, best first."""
        return [
            {names[n]: p for n, p in zip(level.order[0], level.probability[0], strict=True)}
            for level, names in zip(answer.levels, self.model.labels, strict=True)
        ]
