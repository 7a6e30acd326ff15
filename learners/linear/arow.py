"""Adaptive regularisation of weights."""

from pydantic import Field

from learners.arrays import Floats
from learners.kernels.batch import Batch, Scores, list_at, terms_at
from learners.kernels.cells import WRITTEN, Arrays, Progress, read, store_at, write
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32
from learners.kernels.products import dot
from learners.kernels.violators import violators
from learners.kernels.weights import WeightStore
from learners.labels import Labels
from learners.learner import Positive, Score
from learners.linear.base import LinearLearner
from learners.linear.margins import Margins


class AROWSettings(Margins):
    negative_margin: Score = Field(default=0.2, description="False labels are lowered to this.")
    regularization: Positive = Field(default=1.5, description="AROW's r; more is more cautious.")


class AROWLearner(LinearLearner):
    """Diagonal AROW (Crammer, Kulesza and Dredze 2009), one label against the rest.

    Each weight has a variance σ, at first 1. For a label at signed distance ℓ from its margin,
    with β = 1 / (Σ σx² + r): w += ℓβσx and σ −= β(σx)². So rare terms move furthest.
    """

    name = "arow"
    settings_type = AROWSettings
    blend_weight = 8.0
    settings: AROWSettings

    def __init__(self, settings: AROWSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        # A cell holds w and the confidence 1 − σ, so an absent one is untrained.
        self._weights = WeightStore(paired=True, floor=0.025, longest=128)

    def _run(self, batch: Batch, out: Scores) -> None:
        own = self.settings
        self._weights.run(_arow, batch, out, own.margins, own.regularization)


@kernel
def _arow(
    arrays: Arrays, batch: Batch, first: int, out: Scores, margins: tuple[float, float], r: float
) -> Progress:
    for at in range(first, len(batch.steps)):
        if not (batch.steps[at].kind or batch.steps[at].ranked):
            continue
        store, x = store_at(arrays, batch.steps[at]), terms_at(batch.texts, at)
        y = list_at(batch.true, at)
        labels, scores = dot(store, x, y, out, at)
        if not batch.steps[at].kind:
            continue
        wrong, losses = violators(labels, scores, y, *margins)
        if len(wrong):
            cells, found = read(store, x, wrong)
            _update(cells[0], cells[1], x[1], losses, r)
            shortage = write(store, x, wrong, cells, found)
            if shortage != WRITTEN:
                return at, shortage
    return len(batch.steps), WRITTEN


@kernel
def _update(weights: Floats, confidences: Floats, x: Floats, losses: Floats, r: float) -> None:
    for label, loss in enumerate(losses):
        w, confidence = weights[label], confidences[label]
        inverse_beta = f32(r)
        for i in range(len(x)):
            inverse_beta += (f32(1) - confidence[i]) * x[i] * x[i]
        for i in range(len(x)):
            sigma_x = (f32(1) - confidence[i]) * x[i]
            beta_sigma_x = sigma_x / inverse_beta
            w[i] += loss * beta_sigma_x
            confidence[i] = min(confidence[i] + sigma_x * beta_sigma_x, f32(1))
