"""Adaptive regularisation of weights."""

import numpy as np

from learners.numerics import Floats, f32, kernel
from learners.rules.base import Example, Rule, violators
from learners.settings import AROWSettings
from learners.store.weights import WeightStore


class AROWRule(Rule):
    """Diagonal AROW (Crammer, Kulesza and Dredze 2009), one label against the rest.

    Each weight has a variance σ, at first 1. For a label at signed distance ℓ from its margin,
    with β = 1 / (Σ σx² + r): w += ℓβσx and σ −= β(σx)². Rare terms so move further than common ones.
    """

    def __init__(self, settings: AROWSettings) -> None:
        self._margins = settings.positive_margin, settings.negative_margin
        self._regularization = settings.regularization
        # A cell holds w and 1 − σ, so an absent one is untrained.
        self._weights = WeightStore(paired=True, floor=0.025, longest=128)

    def update(self, example: Example, scores: Floats) -> None:
        labels, losses = violators(scores, example.labels, *self._margins)
        if len(labels):
            block, places = self._weights.read(example.document, labels, len(scores))
            _step(block, example.document.values, losses, self._regularization)
            self._weights.write(example.document, labels, block, places)


@kernel
def _step(block: Floats, values: Floats, losses: Floats, regularization: float) -> None:
    spread = np.full(len(losses), regularization, np.float32)
    for i in range(len(values)):
        for j in range(len(losses)):
            spread[j] += (f32(1) - block[1, i, j]) * values[i] * values[i]
    for i in range(len(values)):
        for j in range(len(losses)):
            reach = (f32(1) - block[1, i, j]) * values[i]
            gain = reach / spread[j]
            block[0, i, j] += losses[j] * gain
            block[1, i, j] = min(block[1, i, j] + reach * gain, f32(1))
