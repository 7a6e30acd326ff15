"""The ensemble for River."""

import math
from collections.abc import Mapping
from typing import Any

from learners.estimators.base import Estimator
from learners.estimators.similar import SimilarExamples
from learners.estimators.vectors import vector_of
from learners.example import Example, TermVector
from learners.settings import EnsembleSettings, LearnerName, ModelSettings, SelectionSettings
from learners.steps import Lesson

_DEFAULTS = EnsembleSettings()
_MEMBERS = tuple(name for name in ModelSettings().learners if name != "ensemble")


class Ensemble(Estimator):
    """Stacking (Wolpert 1992), learned online from the members' scores just before each update.

    Features are scaled to unit length, as the vote of similar examples needs.

    Parameters
    ----------
    members
        The learners that are combined, by their names in `ModelSettings`. Each has its defaults.
    neighbours
        How many similar examples vote beside the members; 0 turns them off.
    learning_rate
        The step size of the network that combines the scores.
    selection
        Which ranked labels `predict_one` selects: a threshold, `minranks` and `maxranks`.
        None takes the defaults of `SelectionSettings`.

    Examples
    --------
    >>> model = Ensemble(members=("passive_aggressive", "arow"))
    >>> for _ in range(5):
    ...     model.learn_one({"rotor": 2, "blade": 1}, {"F03D": True})
    ...     model.learn_one({"anode": 2, "cell": 1}, {"H01M": True})
    >>> model.rank_one({"anode": 1})
    ['H01M', 'F03D']
    """

    def __init__(
        self,
        *,
        members: tuple[LearnerName, ...] = _MEMBERS,
        neighbours: int = _DEFAULTS.neighbours,
        learning_rate: float = _DEFAULTS.learning_rate,
        selection: SelectionSettings | None = None,
    ) -> None:
        self.members = members
        self.neighbours = neighbours
        self.learning_rate = learning_rate
        own = EnsembleSettings(neighbours=neighbours, learning_rate=learning_rate)
        super().__init__("ensemble", own, selection, members)
        self._similar = SimilarExamples()

    def _example(self, x: Mapping[Any, float]) -> Example:
        terms = vector_of(x)
        length = math.hypot(*terms.values.tolist()) or 1.0
        terms = TermVector.of(terms.ids, terms.values / length, length)
        return Example(terms, voters=self._similar.voters(terms, self.neighbours))

    def _learn(self, lesson: Lesson) -> None:
        super()._learn(lesson)
        if self.neighbours:
            self._similar.add(lesson.example.terms, lesson.labels)
