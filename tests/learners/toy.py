"""A learner that suggests the commonest labels, whatever the patent says."""

import numpy as np
from pydantic import Field

from learners.arrays import with_room
from learners.example import Candidates
from learners.learner import Learner, Settings


class CommonestSettings(Settings):
    candidates: int = Field(default=3, ge=1, description="How many labels are suggested.")


class Commonest(Learner):
    name = "commonest"
    settings_type = CommonestSettings
    _saved = ("_counts",)

    def __init__(self, settings, labels):
        super().__init__(settings, labels)
        self._counts = np.zeros(0, np.float32)

    def score(self, example):
        labels = np.argsort(-self._counts, kind="stable")[: self.settings.candidates]
        labels = labels[self._counts[labels] > 0].astype(np.int32)
        return Candidates(labels, self.score_candidates(example, labels))

    def score_candidates(self, example, labels):
        return with_room(self._counts, self.labels.count)[labels] / self._counts.max(initial=1)

    def learn(self, example, update, candidates):
        self._counts = with_room(self._counts, self.labels.count)
        self._counts[update.labels] += 1
