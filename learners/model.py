"""All learners of one task, or of one F-term theme."""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from learners.calibration import Calibration
from learners.ensemble.stacker import Stacker
from learners.features.document import Document
from learners.labels import Labels
from learners.numerics import Floats
from learners.rankings import Rankings
from learners.rules.arow import AROWRule
from learners.rules.base import Example, Rule
from learners.rules.mtc import MTCRule
from learners.rules.naive_bayes import NaiveBayesRule
from learners.rules.passive_aggressive import PassiveAggressiveRule
from learners.rules.winnow import WinnowRule
from learners.settings import LearnerName, ModelSettings, SelectionSettings
from learners.state import State, Stateful

_RULES = {
    "winnow": WinnowRule,
    "mtc": MTCRule,
    "naive_bayes": NaiveBayesRule,
    "passive_aggressive": PassiveAggressiveRule,
    "arow": AROWRule,
}


class Lesson(Enum):
    FIRST = "first"
    CORRECTION = "correction"
    REPEAT = "repeat"


class Model(Stateful):
    _saved = ("lessons", "_labels", "_calibration", "_stacker")

    def __init__(self, settings: ModelSettings) -> None:
        self.lessons = 0
        self._learners = settings.learners
        self._labels = Labels()
        self._rules: dict[int, Rule] = {
            row: _RULES[name](getattr(settings, name))
            for row, name in enumerate(settings.learners)
            if name != "ensemble"
        }
        stacked = "ensemble" in settings.learners
        self._stacker = Stacker(settings.ensemble, settings.learners) if stacked else None
        self._calibration = Calibration(len(settings.learners))

    @property
    def labels(self) -> list[str]:
        return self._labels.names

    @property
    def nbytes(self) -> int:
        parts = sum([part.nbytes for part in self._parts()])
        return parts + self._labels.nbytes + self._calibration.nbytes

    def define(self, label: str, document: Document | None, parent: str | None = None) -> None:
        self._labels.define(label, document, parent)

    def rank(
        self, document: Document, selection: SelectionSettings, cited: Sequence[str] = ()
    ) -> Rankings:
        scores = self._blank_scores()
        for row, rule in self._rules.items():
            rule.score(document, scores[row])
        if self._stacker:
            self._stacker.score(document, scores, self._labels.examples)
        self._labels.add_title_scores(document, scores)
        if selection.tree_sharing:
            self._labels.share_along_tree(scores, selection.tree_sharing)
        if selection.citation_weight:
            for label in cited:
                if label in self._labels.ids:
                    scores[:, self._labels.ids[label]] += selection.citation_weight
        return self._calibration.decide(scores, selection)

    def learn(
        self, document: Document, labels: Sequence[str], *, key: int, lesson: Lesson = Lesson.FIRST
    ) -> None:
        true = self._labels.intern(labels)
        scores = self._blank_scores()
        example = Example(document, true, key, lesson is Lesson.REPEAT)
        for row, rule in self._rules.items():
            rule.learn(example, scores[row])
        if lesson is Lesson.FIRST:
            if self._stacker:
                self._stacker.learn(example, scores, self._labels.examples)
            self._labels.add_title_scores(document, scores)
            self._calibration.learn(scores, true)
        elif lesson is Lesson.CORRECTION and self._stacker:
            self._stacker.correct(example)
        if not example.repeated:
            self._labels.count(true)
        self.lessons += 1

    def explain(self, document: Document, learner: LearnerName, label: str) -> dict[int, float]:
        if label not in self._labels.ids:
            return {}
        at, row = self._labels.ids[label], self._learners.index(learner)
        rules = [self._rules[row]] if row in self._rules else self._rules.values()
        shares = np.mean([r.contributions(document, at, len(self.labels)) for r in rules], axis=0)
        shares += self._labels.title_contributions(document, at)
        return {t: s for t, s in zip(document.ids.tolist(), shares.tolist(), strict=True) if s}

    def shrink(self, target_bytes: int) -> None:
        sizes = [part.nbytes for part in self._parts()]
        share = (target_bytes - self.nbytes + sum(sizes)) / sum(sizes)
        for part, size in zip(self._parts(), sizes, strict=True):
            part.shrink(int(size * share))

    def _blank_scores(self) -> Floats:
        return np.zeros((len(self._learners), len(self._labels.names)), np.float32)

    def _parts(self) -> list[Rule | Stacker]:
        return [*self._rules.values(), *([self._stacker] if self._stacker else [])]

    def _values(self) -> State:
        return super()._values() | {self._learners[row]: rule for row, rule in self._rules.items()}
