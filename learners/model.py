"""All learners of one task, or of one F-term theme."""

from collections.abc import Iterable, Sequence

import numpy as np

from learners.batch import Entry, batch_of
from learners.calibration import Calibration
from learners.ensemble.stacker import Stacker
from learners.features.document import Document
from learners.labels import Labels
from learners.numerics import Floats
from learners.rankings import Rankings
from learners.rules.arow import AROWRule
from learners.rules.base import Rule
from learners.rules.mtc import MTCRule
from learners.rules.naive_bayes import NaiveBayesRule
from learners.rules.passive_aggressive import PassiveAggressiveRule
from learners.rules.winnow import WinnowRule
from learners.settings import LearnerName, ModelSettings, SelectionSettings
from learners.state import State, Stateful
from learners.steps import Lesson, Question, Step, Teaching

_MOST_SCORES = 2**21
_ANY_SELECTION = SelectionSettings()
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
        self._no_rankings = Rankings.empty(len(settings.learners))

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

        No rule depends on another, so each takes a stretch of steps in one call. A stretch ends
        before a new label. A lesson on the document that was just asked about shares its scores.
        """
        entries: list[Entry] = []
        questions: dict[int, Question] = {}
        labels, rows, selection = self._labels, len(self._learners), _ANY_SELECTION
        for step in steps:
            if isinstance(step, Question):
                if questions and step.selection is not selection:
                    self._run_stretch(entries, questions, selection)
                questions[len(entries)], selection = step, step.selection
                entries.append(Entry(step.document))
            else:
                if not labels.knows(step.labels):
                    self._run_stretch(entries, questions, selection)
                asked = questions.get(len(entries) - 1)
                shares = _shares_scores(asked, step) and not entries[-1].lesson
                true = labels.intern(step.labels)
                if not shares:
                    entries.append(Entry(step.document, asks=False))
                entry = entries[-1]
                entry.labels, entry.key, entry.lesson = true, step.key, step.lesson
            if len(entries) * rows * len(labels.names) > _MOST_SCORES:
                self._run_stretch(entries, questions, selection)
        self._run_stretch(entries, questions, selection)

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

    def _run_stretch(
        self, entries: list[Entry], questions: dict[int, Question], selection: SelectionSettings
    ) -> None:
        """Take these entries, answer the questions at their places, and empty both."""
        if not (self._labels.names or any(entry.lesson for entry in entries)):
            # A task whose labels never come is asked about every patent.
            entries.clear()
        if not entries:
            for question in questions.values():
                question.rankings, question.names = self._no_rankings, self._labels.names
            questions.clear()
            return
        batch, labels, stacker = batch_of(entries), self._labels, self._stacker
        rows = len(self._learners) + bool(stacker)
        scores = np.empty((len(entries), rows, len(labels.names)), np.float32)
        for row, rule in self._rules.items():
            rule.run(batch, scores, row)
        if stacker:
            stacker.run(batch, scores, labels.examples)
        labels.run(batch, scores)
        for at, question in questions.items():
            if selection.tree_sharing or question.cited:
                self._adjust(question, scores[at])
        answers = self._calibration.run(batch, scores, selection, stacker.row if stacker else -1)
        for question, rankings in zip(questions.values(), answers, strict=True):
            question.rankings, question.names = rankings, labels.names
        entries.clear()
        questions.clear()

    def _adjust(self, question: Question, scores: Floats) -> None:
        labels, selection = self._labels, question.selection
        if selection.tree_sharing:
            labels.share_along_tree(scores, selection.tree_sharing)
        for label in question.cited:
            if label in labels.ids:
                scores[:, labels.ids[label]] += selection.citation_weight

    def _parts(self) -> list[Rule | Stacker]:
        return [*self._rules.values(), *([self._stacker] if self._stacker else [])]

    def _values(self) -> State:
        return super()._values() | {self._learners[row]: rule for row, rule in self._rules.items()}


def _shares_scores(asked: Question | None, teaching: Teaching) -> bool:
    """Scores that a selection adjusts are not the ones to learn from."""
    if asked is None or asked.document is not teaching.document:
        return False
    return not (asked.cited or asked.selection.tree_sharing)
