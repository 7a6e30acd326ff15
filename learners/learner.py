"""The interface of every learner. `registry.py` lists them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from learners.arrays import Floats, Ints
from learners.example import NO_CANDIDATES, Candidates, Example, Update, UpdateKind
from learners.kernels.batch import NO_UPDATE, STEP, Batch, Lists, Scores, Texts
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
    unscored: ClassVar[float] = 0.0
    """The score of a label that is not among its candidates."""
    rehearses: ClassVar[bool] = False
    """Whether a young model repeats its examples to this learner."""
    learns_from_scores: ClassVar[bool] = True
    """If not, an example that nobody ranks is not scored before it is learned."""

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

    def run(
        self, batch: Batch, examples: Sequence[Example], out: Scores, *, chosen: bool = False
    ) -> None:
        """Score and then learn each step in turn. An override must do the same, only faster.

        If the labels in `out` are `chosen` already, as below a tree's top, score only those.
        """
        label_count, true = self.labels.count, batch.true
        for at, (example, step) in enumerate(zip(examples, batch.steps, strict=True)):
            if not self.reads(example):
                continue
            # The batch's later labels are not yet known at this step.
            self.labels.count, found = int(step["label_count"]), NO_CANDIDATES
            if step["ranked"] or (step["kind"] and self.learns_from_scores):
                if chosen:
                    labels = out.labels[at, : out.counts[at]]
                    found = Candidates(labels, self.score_candidates(example, labels))
                else:
                    found = self.score(example)
                count = out.counts[at] = len(found.labels)
                out.labels[at, :count], out.values[at, :count] = found.labels, found.scores
            if step["kind"]:
                labels = true.items[true.starts[at] : true.starts[at + 1]]
                update = Update(labels, int(step["key"]), UpdateKind(step["kind"]))
                self.learn(example, update, found)
        self.labels.count = label_count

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


class BatchLearner(Learner):
    """A learner whose rule is a kernel over a batch. One example is a batch of one."""

    @abstractmethod
    def run(
        self, batch: Batch, examples: Sequence[Example], out: Scores, *, chosen: bool = False
    ) -> None: ...

    def score(self, example: Example) -> Candidates:
        return self._run_one(example, None, None)

    def score_candidates(self, example: Example, labels: Ints) -> Floats:
        found = self._run_one(example, None, labels)
        scores = np.full(self.labels.count, self.unscored, np.float32)
        scores[found.labels] = found.scores
        return scores[labels]

    def learn(self, example: Example, update: Update, candidates: Candidates) -> None:
        self._run_one(example, update, candidates.labels)

    def _run_one(self, example: Example, update: Update | None, labels: Ints | None) -> Candidates:
        count, true = self.labels.count, update.labels.tolist() if update else []
        key, kind = (update.key, update.kind) if update else (0, NO_UPDATE)
        steps = np.array([(key, kind, not update, False, False, count, count)], STEP)
        out = Scores.empty(1, count + 1)
        if labels is not None:
            out.labels[0, : len(labels)], out.counts[0] = labels, len(labels)
        batch = Batch(steps, Texts.of([example.terms]), Lists.of([true]))
        self.run(batch, [example], out, chosen=labels is not None)
        return Candidates(out.labels[0, : out.counts[0]], out.values[0, : out.counts[0]])
