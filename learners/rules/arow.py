"""Adaptive regularisation of weights."""

import numpy as np

from learners.batch import Batch, example_at
from learners.numerics import Floats, Ids, f32, leaf, u64
from learners.rules.base import Rule, most_violators, violators
from learners.settings import AROWSettings
from learners.steps import Lesson
from learners.store.cells import WRITTEN, Progress, gather, scatter
from learners.store.scratch import Scratch
from learners.store.sweep import sweep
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
        settings = *self._margins, self._regularization
        self._weights.run(_run, batch, most_violators(batch), scores, row, *settings)


@leaf
def _run(
    table: Ids,
    pool: Ids,
    scratch: Scratch,
    batch: Batch,
    first: int,
    scores: Floats,
    row: int,
    positive_margin: float,
    negative_margin: float,
    regularization: float,
) -> Progress:
    for at in range(first, len(scores)):
        example, own = example_at(batch, at, False), scores[at, row]
        sweep(table, pool, example, own, scratch)
        if batch.steps[at].lesson == Lesson.NONE:
            continue
        changed = violators(own, example.true, positive_margin, negative_margin, scratch)
        if not changed:
            continue
        gather(pool, len(example.ids), changed, scratch)
        spread = scratch.newcomers.view(np.float32)[:changed]
        _update(scratch.cells, example.values, scratch.moves[:changed], regularization, spread)
        shortage = scatter(table, pool, example, changed, scratch)
        if shortage != WRITTEN:
            return at, shortage
    return len(scores), WRITTEN


@leaf
def _update(
    cells: Floats, values: Floats, losses: Floats, regularization: float, spread: Floats
) -> None:
    last = len(losses) - 1
    # Four sums at a time, as each waits for its own last addition.
    for first in range(0, len(losses), 4):
        j, k = u64(first), u64(min(first + 1, last))
        m, n = u64(min(first + 2, last)), u64(min(first + 3, last))
        a = b = c = d = f32(regularization)
        for i in range(len(values)):
            a += (f32(1) - cells[1, j, i]) * values[i] * values[i]
            b += (f32(1) - cells[1, k, i]) * values[i] * values[i]
            c += (f32(1) - cells[1, m, i]) * values[i] * values[i]
            d += (f32(1) - cells[1, n, i]) * values[i] * values[i]
        spread[j], spread[k], spread[m], spread[n] = a, b, c, d
    for j in range(len(losses)):
        loss, total = losses[j], spread[j]
        for i in range(len(values)):
            reach = (f32(1) - cells[1, j, i]) * values[i]
            gain = reach / total
            cells[0, j, i] += loss * gain
            cells[1, j, i] = min(cells[1, j, i] + reach * gain, f32(1))
