"""All learners of one task, or of one F-term theme."""

from collections.abc import Iterable, Sequence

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
from learners.steps import Lesson, Question, Step, Teaching

_MOST_SCORES = 2**19
_RULES = {
    "winnow": WinnowRule,
    "mtc": MTCRule,
    "naive_bayes": NaiveBayesRule,
    "passive_aggressive": PassiveAggressiveRule,
    "arow": AROWRule,
}


class Model(Stateful):
    _saved = ("_labels", "_calibration", "_stacker")

    def __init__(self, settings: ModelSettings) -> None:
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
        question = Question(document, selection, cited)
        self.run([question])
        return question.rankings

    def learn(
        self, document: Document, labels: Sequence[str], *, key: int, lesson: Lesson = Lesson.FIRST
    ) -> None:
        self.run([Teaching(document, labels, key, lesson)])

    def run(self, steps: Iterable[Step]) -> None:
        """Take steps as if one by one.

        No rule depends on another, so each takes a stretch of steps in turn, while its common rows
        are in the processor's cache. A stretch ends before a new label.
        """
        stretch: list[tuple[Step, Example | None]] = []
        labels, width = self._labels, len(self._labels.names)
        for step in steps:
            example = None
            if isinstance(step, Teaching):
                if not labels.knows(step.labels):
                    self._run_stretch(stretch)
                true, width = labels.intern(step.labels), len(labels.names)
                example = Example(step.document, true, step.key, step.lesson is Lesson.REPEAT)
            stretch.append((step, example))
            if len(stretch) * len(self._learners) * width > _MOST_SCORES:
                self._run_stretch(stretch)
        self._run_stretch(stretch)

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

    def _run_stretch(self, stretch: list[tuple[Step, Example | None]]) -> None:
        """Take these steps, and empty the list."""
        labels = self._labels
        scores = np.empty((len(stretch), len(self._learners), len(labels.names)), np.float32)
        for row, rule in self._rules.items():
            for (step, example), own in zip(stretch, scores[:, row], strict=True):
                if example:
                    rule.learn(example, own)
                else:
                    rule.score(step.document, own)
        for (step, example), own in zip(stretch, scores, strict=True):
            if isinstance(step, Question):
                self._answer(step, own)
            elif example:
                self._learn_from_scores(example, step.lesson, own)
        stretch.clear()

    def _answer(self, question: Question, scores: Floats) -> None:
        labels, selection = self._labels, question.selection
        if self._stacker:
            self._stacker.score(question.document, scores, labels.examples)
        labels.add_title_scores(question.document, scores)
        if selection.tree_sharing:
            labels.share_along_tree(scores, selection.tree_sharing)
        for label in question.cited:
            if label in labels.ids:
                scores[:, labels.ids[label]] += selection.citation_weight
        question.rankings = self._calibration.decide(scores, selection)
        question.names = labels.names

    def _learn_from_scores(self, example: Example, lesson: Lesson, scores: Floats) -> None:
        if lesson is Lesson.FIRST:
            if self._stacker:
                self._stacker.learn(example, scores, self._labels.examples)
            self._labels.add_title_scores(example.document, scores)
            self._calibration.learn(scores, example.labels)
        elif lesson is Lesson.CORRECTION and self._stacker:
            self._stacker.correct(example)
        if not example.repeated:
            self._labels.count(example.labels)

    def _parts(self) -> list[Rule | Stacker]:
        return [*self._rules.values(), *([self._stacker] if self._stacker else [])]

    def _values(self) -> State:
        return super()._values() | {self._learners[row]: rule for row, rule in self._rules.items()}
