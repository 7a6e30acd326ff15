"""Adaptive regularisation of weights."""

import numpy as np

from learners.batch import Batch
from learners.numerics import Floats, Ids, f32, kernel
from learners.rules.base import Rule, violators
from learners.settings import AROWSettings
from learners.steps import Lesson
from learners.store.cells import WRITTEN, Progress, gather, scatter, sweep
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

    def run(self, batch: Batch, scores: Floats, row: int) -> None:
        self._weights.run(_run, batch, scores, row, *self._margins, self._regularization)


@kernel
def _run(
    table: Ids,
    pool: Ids,
    batch: Batch,
    first: int,
    scores: Floats,
    row: int,
    positive_margin: float,
    negative_margin: float,
    regularization: float,
) -> Progress:
    for at in range(first, len(scores)):
        step, own = batch.steps[at], scores[at, row]
        terms = slice(step.start, step.end)
        ids, values = batch.ids[terms], batch.values[terms]
        slots = sweep(table, pool, ids, values, own)
        if step.lesson == Lesson.NONE:
            continue
        true = batch.labels[step.first_label : step.last_label]
        labels, losses = violators(own, true, positive_margin, negative_margin)
        if not len(labels):
            continue
        block = gather(table, pool, slots, labels, len(own))
        _update(block.cells, values, losses, regularization)
        shortage = scatter(table, pool, ids, values, batch.established[terms], block)
        if shortage != WRITTEN:
            return at, shortage
    return len(scores), WRITTEN


@kernel
def _update(cells: Floats, values: Floats, losses: Floats, regularization: float) -> None:
    spread = np.full(len(losses), regularization, np.float32)
    for i in range(len(values)):
        for j in range(len(losses)):
            spread[j] += (f32(1) - cells[1, j, i]) * values[i] * values[i]
    for j in range(len(losses)):
        loss, total = losses[j], spread[j]
        for i in range(len(values)):
            reach = (f32(1) - cells[1, j, i]) * values[i]
            gain = reach / total
            cells[0, j, i] += loss * gain
            cells[1, j, i] = min(cells[1, j, i] + reach * gain, f32(1))
