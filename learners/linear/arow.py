"""Adaptive regularisation of weights."""

from pydantic import Field

from learners.arrays import Floats, Ints
from learners.example import Candidates, TermVector, Update
from learners.kernels.cells import WRITTEN, Shortage, Store, Terms, read, write
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32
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

    def _update(self, x: TermVector, update: Update, candidates: Candidates) -> None:
        own = self.settings
        self._weights.update(
            _arow, x, self.labels.count, candidates.labels, candidates.scores, update.labels,
            own.positive_margin, own.negative_margin, own.regularization,
        )  # fmt: skip


@kernel
def _arow(
    store: Store,
    terms: Terms,
    labels: Ints,
    scores: Floats,
    y: Ints,
    positive_margin: float,
    negative_margin: float,
    r: float,
) -> Shortage:
    wrong, losses = violators(labels, scores, y, positive_margin, negative_margin)
    if not len(wrong):
        return WRITTEN
    (cells, found), x = read(store, terms, wrong), terms[1]
    for label, loss in enumerate(losses):
        w, confidence = cells[0, label], cells[1, label]
        inverse_beta = f32(r)
        for i in range(len(x)):
            inverse_beta += (f32(1) - confidence[i]) * x[i] * x[i]
        for i in range(len(x)):
            sigma_x = (f32(1) - confidence[i]) * x[i]
            beta_sigma_x = sigma_x / inverse_beta
            w[i] += loss * beta_sigma_x
            confidence[i] = min(confidence[i] + sigma_x * beta_sigma_x, f32(1))
    return write(store, terms, wrong, cells, found)
