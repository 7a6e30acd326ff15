"""The interface of every learner. `registry.py` lists them."""

from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from learners.arrays import Floats, Ints
from learners.example import Candidates, Example, Update
from learners.kernels.candidates import missing_from
from learners.labels import Labels
from learners.state import Stateful

Positive = Annotated[float, Field(ge=1e-6, le=1e6)]
Score = Annotated[float, Field(ge=0, le=100)]


class Settings(BaseModel):
    """A group of settings. Each needs a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Learner(Stateful, ABC):
    """Scores labels for an example, and learns from confirmed ones.

    Scoring changes nothing. What is learned depends only on the updates and their order, and is
    all in the attributes that `_saved` names. Labels are numbered by `labels`, which the learner
    only reads, and which may have grown since the last call.
    """

    name: ClassVar[str]
    """Its name in settings, snapshots and metrics."""
    settings_type: ClassVar[type[Settings]] = Settings
    view: ClassVar[str] = "terms"
    """The view that it reads. It is never given an example that lacks it."""
    blend_weight: ClassVar[float] = 1.0
    """Its say in the blend that the ensemble starts from."""

    def __init__(self, settings: Any, labels: Labels) -> None:
        self.settings = settings
        self.labels = labels

    @abstractmethod
    def score(self, example: Example) -> Candidates:
        """Return the labels that are worth ranking, with their scores."""

    @abstractmethod
    def score_candidates(self, example: Example, labels: Ints) -> Floats:
        """Return the scores of any distinct labels, in agreement with `score`."""

    @abstractmethod
    def learn(self, example: Example, update: Update, candidates: Candidates) -> None:
        """Learn from an example, given this learner's present scores for it.

        The candidates are those of `score`, or the caller's own choice with the scores of
        `score_candidates`. They may lack true labels.
        """

    def contributions(self, example: Example, label: int) -> Floats | None:
        """Return each term's share of a label's score, if the score is a sum over terms."""
        return None

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self.state().values() if isinstance(each, np.ndarray))

    def shrink(self, target_bytes: int) -> None:
        """Forget what is least useful. A learner whose memory grows without bound must."""

    def reads(self, example: Example) -> bool:
        return getattr(example, self.view) is not None

    def including(self, example: Example, candidates: Candidates, labels: Ints) -> Candidates:
        """Return the candidates, with any of these distinct labels that they lack."""
        if len(candidates.labels) == self.labels.count:
            return candidates
        missing = missing_from(candidates.labels, labels, self.labels.count)
        if not len(missing):
            return candidates
        return Candidates(
            np.concatenate([candidates.labels, missing]),
            np.concatenate([candidates.scores, self.score_candidates(example, missing)]),
        )
