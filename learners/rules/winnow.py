"""Balanced Winnow."""

import numpy as np

from learners.features.document import Document
from learners.numerics import Flags, Floats, Ids, Ints, f32, kernel, leaf
from learners.rules.base import Example, Rule, violators, words_of
from learners.settings import WinnowSettings
from learners.store.cells import WRITTEN, Shortage, gather, scatter, sweep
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

    def score(self, document: Document, scores: Floats) -> None:
        store = self._weights
        _score(store.table, store.pool, document.ids, document.values, document.words, scores)

    def learn(self, example: Example, scores: Floats) -> None:
        arguments = *example.document[:4], example.labels, scores, *self._margins, *self._rates
        self._weights.change(_learn, len(scores), *arguments)

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        words, shares = words_of(document), np.zeros(len(document.ids), np.float32)
        shares[: document.words] = self._weights.contributions(words, label, label_count)
        shares /= np.abs(words.values).sum() or 1
        return shares


@kernel
def _score(table: Ids, pool: Ids, ids: Ids, values: Floats, words: int, scores: Floats) -> None:
    sweep(table, pool, ids[:words], values, scores)
    _normalise(scores, values, words)


@leaf
def _normalise(scores: Floats, values: Floats, words: int) -> None:
    total = f32(0)
    for i in range(words):
        total += abs(values[i])
    scale = f32(1) / total if total > 1e-30 else f32(0)
    for label in range(len(scores)):
        scores[label] = f32(UNTRAINED) + scores[label] * scale


@kernel
def _learn(
    table: Ids,
    pool: Ids,
    ids: Ids,
    values: Floats,
    established: Flags,
    words: int,
    true: Ints,
    scores: Floats,
    positive_margin: float,
    negative_margin: float,
    promotion: float,
    demotion: float,
) -> Shortage:
    slots = sweep(table, pool, ids[:words], values, scores)
    _normalise(scores, values, words)
    labels, losses = violators(scores, true, positive_margin, negative_margin)
    if not len(labels):
        return WRITTEN
    block = gather(table, pool, slots, labels, len(scores))
    cells = block.cells
    for j in range(len(losses)):
        up, down = (promotion, demotion) if losses[j] > 0 else (demotion, promotion)
        for i in range(words):
            plus = min((cells[0, i, j] + cells[1, i, j] + START_PLUS) * up, _LARGEST_WEIGHT)
            minus = min((cells[1, i, j] + START_MINUS) * down, _LARGEST_WEIGHT)
            cells[0, i, j] = plus - minus - (START_PLUS - START_MINUS)
            cells[1, i, j] = minus - START_MINUS
    return scatter(table, pool, ids[:words], values, established, block)
