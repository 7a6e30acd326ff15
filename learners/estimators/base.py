"""What the estimators share: River's dict interface around a `Model`."""

from collections.abc import Hashable, Mapping
from typing import Any

import xxhash
from river import base

from learners.estimators.vectors import vector_of
from learners.example import Example, TermVector
from learners.learner import Settings
from learners.model import Model
from learners.settings import LearnerName, ModelSettings, SelectionSettings
from learners.steps import Lesson, Question

_DEFAULT_SELECTION = SelectionSettings()


class Estimator(base.MultiLabelClassifier):
    """Features map names to numbers, and labels map names to bools; either may be new at any time.

    A known label that `y` leaves out counts as false. Only the best 100 labels are ranked, and
    the others have probability 0.
    """

    def __init__(
        self,
        served: LearnerName,
        own: Settings,
        selection: SelectionSettings | None,
        members: tuple[LearnerName, ...] = (),
    ) -> None:
        settings = ModelSettings.model_validate({"learners": (*members, served), served: own})
        self.selection = selection
        self._model = Model(settings, rehearses=False)
        self._row = settings.learners.index(served)
        # The model names each label by its place in this list, since River's need not be strings.
        self._labels: list[Hashable] = []
        self._names: dict[Hashable, str] = {}

    def learn_one(self, x: Mapping[Any, float], y: Mapping[Any, bool]) -> None:
        example, new = self._example(x), sorted(y.keys() - self._names.keys(), key=repr)
        # Ties go to the earlier label, which must not depend on the dict's order.
        for label in new:
            self._names[label] = str(len(self._labels))
            self._labels.append(label)
        self._model.offer([self._names[label] for label in new])
        true = sorted(self._names[label] for label, is_true in y.items() if is_true)
        self._learn(Lesson(example, true, _key(example.terms, true)))

    def rank_one(self, x: Mapping[Any, float]) -> list[Any]:
        """Return the best labels, best first."""
        return list(self._rank(x)[0])

    def predict_proba_one(self, x: Mapping[Any, float], **_: Any) -> dict[Any, dict[bool, float]]:
        ranked = self._rank(x)[0]
        chances = ((label, ranked.get(label, 0.0)) for label in self._labels)
        return {label: {False: 1 - chance, True: chance} for label, chance in chances}

    def predict_one(self, x: Mapping[Any, float], **_: Any) -> dict[Any, bool]:
        """Return, for every known label, whether `selection` selects it."""
        ranked, selected = self._rank(x)
        return dict.fromkeys(self._labels, False) | dict.fromkeys(list(ranked)[:selected], True)

    def _example(self, x: Mapping[Any, float]) -> Example:
        return Example(vector_of(x))

    def _learn(self, lesson: Lesson) -> None:
        self._model.run([lesson])

    def _rank(self, x: Mapping[Any, float]) -> tuple[dict[Hashable, float], int]:
        """Return the probabilities, best label first, and how many are selected."""
        selection = self.selection or _DEFAULT_SELECTION
        (answer,) = self._model.run([Question(self._example(x), selection)])
        rankings, row = answer.levels[0], self._row
        labels = (self._labels[at] for at in rankings.order[row].tolist())
        ranked = dict(zip(labels, rankings.probability[row].tolist(), strict=True))
        return ranked, rankings.selected[row]


def _key(terms: TermVector, true: list[str]) -> int:
    """Name an example by its content, so that a later pass over it is recognised."""
    content = terms.ids.tobytes() + terms.values.tobytes() + " ".join(true).encode()
    return xxhash.xxh3_64_intdigest(content) >> 1
