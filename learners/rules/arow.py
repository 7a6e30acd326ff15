"""Adaptive regularisation of weights."""

import numpy as np

from learners.numerics import Flags, Floats, Ids, Ints, f32, kernel
from learners.rules.base import Example, Rule, violators
from learners.settings import AROWSettings
from learners.store.cells import WRITTEN, Shortage, gather, scatter, sweep
from learners.store.weights import WeightStore


class AROWRule(Rule):
    """Diagonal AROW (Crammer, Kulesza and Dredze 2009), one label against the rest.

    Each weight has a variance σ, at first 1. For a label at signed distance ℓ from its margin,
    with β = 1 / (Σ σx² + r): w += ℓβσx and σ −= β(σx)². So rare terms move furthest.
    """

    def __init__(self, settings: AROWSettings) -> None:
        self._margins = settings.positive_margin, settings.negative_margin
        self._regularization = settings.regularization
        # A cell holds w and 1 − σ, so an absent one is untrained.
        self._weights = WeightStore(paired=True, floor=0.025, longest=128)

    def learn(self, example: Example, scores: Floats) -> None:
        arguments = *example.document[:3], example.labels, scores, *self._margins
        self._weights.change(_learn, len(scores), *arguments, self._regularization)


@kernel
def _learn(
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    established: Flags,
    true: Ints,
    scores: Floats,
    positive_margin: float,
    negative_margin: float,
    regularization: float,
) -> Shortage:
    slots = sweep(table, pool, ids, values, scores)
    labels, losses = violators(scores, true, positive_margin, negative_margin)
    if not len(labels):
        return WRITTEN
    block = gather(table, pool, slots, labels, len(scores))
    cells, spread = block.cells, np.full(len(losses), regularization, np.float32)
    for i in range(len(values)):
        for j in range(len(losses)):
            spread[j] += (f32(1) - cells[1, i, j]) * values[i] * values[i]
    for i in range(len(values)):
        for j in range(len(losses)):
            reach = (f32(1) - cells[1, i, j]) * values[i]
            gain = reach / spread[j]
            cells[0, i, j] += losses[j] * gain
            cells[1, i, j] = min(cells[1, i, j] + reach * gain, f32(1))
    return scatter(table, pool, ids, values, established, block)
