"""Balanced Winnow."""

import numpy as np

from learners.batch import Batch, example_at
from learners.features.document import Document
from learners.numerics import Floats, Ids, f32, leaf
from learners.rules.base import Rule, most_violators, violators, words_of
from learners.settings import WinnowSettings
from learners.steps import Lesson
from learners.store.cells import WRITTEN, Progress, gather, scatter
from learners.store.scratch import Scratch
from learners.store.sweep import sweep
from learners.store.weights import WeightStore

START_PLUS, START_MINUS = 4.0, 2.0
UNTRAINED = 0.4
_LARGEST_WEIGHT = 1e6


class WinnowRule(Rule):
    """Balanced Winnow (Littlestone 1988), with the thick threshold of the LCS classifier.

    A label scores 0.4 + Σ (w⁺ − w⁻ − 2) · s over the words, with strengths s that sum to 1 and
    weights that start at 4 and 2. A true label under θ⁺ has w⁺ multiplied by α and w⁻ by β on
    every word present; a false label over θ⁻ gets the reverse.
    """

    def __init__(self, settings: WinnowSettings) -> None:
        self._margins = settings.positive_margin, settings.negative_margin
        self._rates = settings.rates
        # A cell holds the change in w⁺ − w⁻ and the change in w⁻, so an absent one is untrained.
        self._weights = WeightStore(paired=True)

    def run(self, batch: Batch, scores: Floats, row: int) -> None:
        settings = *self._margins, *self._rates
        self._weights.run(_run, batch, most_violators(batch), scores, row, *settings)

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        words, shares = words_of(document), np.zeros(len(document.ids), np.float32)
        shares[: document.words] = self._weights.contributions(words, label, label_count)
        shares /= np.abs(words.values).sum() or 1
        return shares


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
    promotion: float,
    demotion: float,
) -> Progress:
    for at in range(first, len(scores)):
        words, own = example_at(batch, at, True), scores[at, row]
        sweep(table, pool, words, own, scratch)
        _normalise(own, words.values)
        if batch.steps[at].lesson == Lesson.NONE:
            continue
        changed = violators(own, words.true, positive_margin, negative_margin, scratch)
        if not changed:
            continue
        gather(pool, len(words.ids), changed, scratch)
        _update(scratch.cells, len(words.ids), scratch.moves[:changed], promotion, demotion)
        shortage = scatter(table, pool, words, changed, scratch)
        if shortage != WRITTEN:
            return at, shortage
    return len(scores), WRITTEN


@leaf
def _normalise(scores: Floats, values: Floats) -> None:
    total = f32(0)
    for value in values:
        total += abs(value)
    scale = f32(1) / total if total > 1e-30 else f32(0)
    for label in range(len(scores)):
        scores[label] = f32(UNTRAINED) + scores[label] * scale


@leaf
def _update(cells: Floats, terms: int, losses: Floats, promotion: float, demotion: float) -> None:
    for j in range(len(losses)):
        up, down = (promotion, demotion) if losses[j] > 0 else (demotion, promotion)
        for i in range(terms):
            plus = min((cells[0, j, i] + cells[1, j, i] + START_PLUS) * up, _LARGEST_WEIGHT)
            minus = min((cells[1, j, i] + START_MINUS) * down, _LARGEST_WEIGHT)
            cells[0, j, i] = plus - minus - (START_PLUS - START_MINUS)
            cells[1, j, i] = minus - START_MINUS
