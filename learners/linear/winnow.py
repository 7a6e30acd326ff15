"""Balanced Winnow."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from learners.arrays import Floats
from learners.example import Example
from learners.kernels.batch import Batch, Scores, list_at, words_at
from learners.kernels.cells import WRITTEN, Arrays, Progress, read, store_at, write
from learners.kernels.compiling import kernel
from learners.kernels.numerics import f32
from learners.kernels.products import dot
from learners.kernels.violators import violators
from learners.kernels.weights import WeightStore
from learners.labels import Labels
from learners.learner import Settings
from learners.linear.base import LinearLearner

_START_PLUS, _START_MINUS = 4.0, 2.0
_UNTRAINED = 0.4
_LARGEST_WEIGHT = 1e6


class WinnowSettings(Settings):
    preset: Literal["tuned", "published"] = Field(
        default="tuned",
        description="Supplies the rates that are left null; published is 1.02 and 0.98, as in LCS.",
    )
    promotion: Annotated[float, Field(gt=1, le=2)] | None = Field(
        default=None, description="The factor α that raises a weight."
    )
    demotion: Annotated[float, Field(ge=0.5, lt=1)] | None = Field(
        default=None, description="The factor β that lowers a weight."
    )
    positive_margin: float = Field(
        default=2.0, ge=1, le=100, description="A true label under this score (θ⁺) is promoted."
    )
    negative_margin: float = Field(
        default=0.5, ge=0.45, le=1, description="A false label over this score (θ⁻) is demoted."
    )

    @property
    def rates(self) -> tuple[float, float]:
        """The promotion and demotion in force."""
        promotion, demotion = (1.02, 0.98) if self.preset == "published" else (1.05, 0.95)
        return self.promotion or promotion, self.demotion or demotion


class WinnowLearner(LinearLearner):
    """Balanced Winnow (Littlestone 1988), with the thick threshold of the LCS classifier.

    A label scores 0.4 + Σ (w⁺ − w⁻ − 2) · s over the words, with strengths s that sum to 1 and
    weights that start at 4 and 2. A true label under θ⁺ has w⁺ multiplied by α and w⁻ by β on
    every word present; a false label over θ⁻ gets the reverse.
    """

    name = "winnow"
    rehearses = True
    settings_type = WinnowSettings
    blend_weight = 0.1
    unscored = _UNTRAINED
    settings: WinnowSettings

    def __init__(self, settings: WinnowSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        # A cell holds the change in w⁺ − w⁻ and the change in w⁻, so an absent one is untrained.
        self._weights = WeightStore(paired=True)

    def _run(self, batch: Batch, out: Scores) -> None:
        own = self.settings
        thetas = own.positive_margin, own.negative_margin
        self._weights.run(_winnow, batch, out, thetas, own.rates)

    def contributions(self, example: Example, label: int) -> Floats:
        words = example.terms.words_only()
        shares = self._weights.weights(words, label, self.labels.count) * words.values
        shares /= np.abs(words.values).sum() or 1
        return np.pad(shares, (0, len(example.terms.ids) - len(shares)))


@kernel
def _winnow(
    arrays: Arrays,
    batch: Batch,
    first: int,
    out: Scores,
    thetas: tuple[float, float],
    rates: tuple[float, float],
) -> Progress:
    for at in range(first, len(batch.steps)):
        store, words = store_at(arrays, batch.steps[at]), words_at(batch.texts, at)
        y = list_at(batch.true, at)
        labels, scores = dot(store, words, y, out, at)
        _normalise(scores, words[1])
        if not batch.steps[at].kind:
            continue
        wrong, losses = violators(labels, scores, y, *thetas)
        if len(wrong):
            cells, found = read(store, words, wrong)
            _update(cells, losses, *rates)
            shortage = write(store, words, wrong, cells, found)
            if shortage != WRITTEN:
                return at, shortage
    return len(batch.steps), WRITTEN


@kernel
def _update(cells: Floats, losses: Floats, alpha: float, beta: float) -> None:
    for label, loss in enumerate(losses):
        up, down = (alpha, beta) if loss > 0 else (beta, alpha)
        difference, minus = cells[0, label], cells[1, label]
        for i in range(len(minus)):
            w_plus = min((difference[i] + minus[i] + _START_PLUS) * up, _LARGEST_WEIGHT)
            w_minus = min((minus[i] + _START_MINUS) * down, _LARGEST_WEIGHT)
            difference[i] = w_plus - w_minus - (_START_PLUS - _START_MINUS)
            minus[i] = w_minus - _START_MINUS


@kernel
def _normalise(sums: Floats, strengths: Floats) -> None:
    total = f32(0)
    for strength in strengths:
        total += abs(strength)
    scale = f32(1) / total if total > 1e-30 else f32(0)
    for at in range(len(sums)):
        sums[at] = f32(_UNTRAINED) + sums[at] * scale
