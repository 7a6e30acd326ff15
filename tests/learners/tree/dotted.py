"""A made-up tree of three levels, in which each place has words of its own."""

import random

from learners.estimators.similar import SimilarExamples
from learners.example import Example
from learners.features.featurizer import Featurizer
from learners.features.idf import RunningIdf
from learners.model import Model
from learners.settings import FeatureSettings, ModelSettings, SelectionSettings
from learners.steps import Lesson, Question

FEATURIZER = Featurizer("en", FeatureSettings())
LEAVES = [f"{a}.{b}.{c}" for a in "bcd" for b in "fgh" for c in "klm"]


class DottedTree:
    depth, extends = 3, "old"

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
        self.model = Model(ModelSettings(), tree or DottedTree())
        self.idf, self.similar, self.keys = RunningIdf(), SimilarExamples(), 0

    def example(self, text, **views):
        terms = self.idf.preview(FEATURIZER.terms({"abstract": text}))
        return Example(terms, voters=self.similar.voters(terms, 64), **views)

    def define(self, titles):
        self.model.define(
            [[], [], titles],
            lambda labels: (FEATURIZER.terms({"title": titles.get(each, "")}) for each in labels),
        )

    def rank(self, text, known=(), hints=(), withheld=(), **selection):
        example = self.example(text, known=known, hints=hints)
        return self.model.run([Question(example, SelectionSettings(**selection), (), withheld)])[0]

    def learn(self, text, labels, *, ranked=True, **views):
        """Return the answer that it got just before."""
        example = self.example(text, **views)
        lesson = Lesson(example, labels, self.keys, ranked=ranked)
        (answer,) = self.model.run([Question(example, SelectionSettings()), lesson])
        self.idf.observe(FEATURIZER.terms({"abstract": text}))
        self.similar.add(example.terms, labels)
        self.keys += 1
        return answer


def named(answer):
    """Return each level's probabilities by label, best first."""
    return [
        {own.names[n]: p for n, p in zip(own.order[-1], own.probability[-1], strict=True)}
        for own in answer.levels
    ]
