"""What the linear learners share."""

from abc import abstractmethod
from typing import ClassVar

from learners.arrays import Floats, Ints
from learners.example import Candidates, Example, TermVector, Update
from learners.kernels.weights import WeightStore
from learners.learner import Learner


class LinearLearner(Learner):
    """Has a weight vector w for each label, and scores ⟨w, x⟩ unless a rule says otherwise.

    Its candidates are the first 1,024 labels, and any other with a weight for one of the terms.
    """

    _saved: ClassVar[tuple[str, ...]] = ("_weights",)
    _weights: WeightStore

    def score(self, example: Example) -> Candidates:
        return self._score(example.terms, None)

    def score_candidates(self, example: Example, labels: Ints) -> Floats:
        return self._score(example.terms, labels).scores

    def learn(self, example: Example, update: Update, candidates: Candidates) -> None:
        self._update(example.terms, update, self.including(example, candidates, update.labels))

    def contributions(self, example: Example, label: int) -> Floats:
        x = example.terms
        return self._weights.weights(x, label, self.labels.count) * x.values

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes

    def shrink(self, target_bytes: int) -> None:
        self._weights.shrink(target_bytes)

    def _score(self, x: TermVector, labels: Ints | None) -> Candidates:
        return self._weights.dot(x, self.labels.count, labels)

    @abstractmethod
    def _update(self, x: TermVector, update: Update, candidates: Candidates) -> None:
        """Apply the rule. The candidates include the true labels."""
