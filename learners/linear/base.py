"""What the linear learners share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from learners.arrays import Floats
from learners.example import Example
from learners.kernels.batch import Batch, Scores
from learners.kernels.weights import WeightStore
from learners.learner import BatchLearner


class LinearLearner(BatchLearner):
    """Has a weight vector w for each label, and scores ⟨w, x⟩ unless a rule says otherwise.

    Its candidates are the first 1,024 labels, and any other with a weight for one of the terms.
    """

    _saved: ClassVar[tuple[str, ...]] = ("_weights",)
    _weights: WeightStore

    def run(
        self, batch: Batch, examples: Sequence[Example], out: Scores, *, chosen: bool = False
    ) -> None:
        """It reads whole rows, so it always finds its own candidates."""
        self._run(batch, out)

    def contributions(self, example: Example, label: int) -> Floats:
        x = example.terms
        return self._weights.weights(x, label, self.labels.count) * x.values

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes

    def shrink(self, target_bytes: int) -> None:
        self._weights.shrink(target_bytes)

    @abstractmethod
    def _run(self, batch: Batch, out: Scores) -> None:
        """Give the rule's kernel to `WeightStore.run`."""
