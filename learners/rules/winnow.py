"""Balanced Winnow."""

import numpy as np

from learners.features.document import Document
from learners.numerics import Floats, f32, kernel
from learners.rules.base import Example, Rule, violators, words_of
from learners.settings import WinnowSettings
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
        words = words_of(document)
        self._weights.score(words, scores)
        _normalise(scores, words.values)

    def update(self, example: Example, scores: Floats) -> None:
        labels, losses = violators(scores, example.labels, *self._margins)
        if len(labels):
            words = words_of(example.document)
            block, places = self._weights.read(words, labels, len(scores))
            _multiply(block, losses, *self._rates)
            self._weights.write(words, labels, block, places)

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        words, shares = words_of(document), np.zeros(len(document.ids), np.float32)
        shares[: document.words] = self._weights.contributions(words, label, label_count)
        shares /= np.abs(words.values).sum() or 1
        return shares


@kernel
def _normalise(scores: Floats, values: Floats) -> None:
    total = f32(0)
    for value in values:
        total += abs(value)
    scale = f32(1) / total if total > 1e-30 else f32(0)
    for label in range(len(scores)):
        scores[label] = f32(UNTRAINED) + scores[label] * scale


@kernel
def _multiply(block: Floats, losses: Floats, promotion: float, demotion: float) -> None:
    for i in range(block.shape[1]):
        for j in range(len(losses)):
            minus = block[1, i, j] + START_MINUS
            plus = block[0, i, j] + block[1, i, j] + START_PLUS
            plus = min(plus * (promotion if losses[j] > 0 else demotion), _LARGEST_WEIGHT)
            minus = min(minus * (demotion if losses[j] > 0 else promotion), _LARGEST_WEIGHT)
            block[0, i, j] = plus - minus - (START_PLUS - START_MINUS)
            block[1, i, j] = minus - START_MINUS
