"""How far the work is: the accuracy on the waiting patents, and each label's estimated total."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from learners.evaluation.progress import Sample, count_among

_MOST_LABELS = 1000

Chances = Mapping[str, float]
"""The leading labels' probabilities, the first suggestion first."""


class Drawn(NamedTuple):
    """A patent that chance put before the reader, and that has a label by now."""

    chances: Chances
    """As they were before it had one."""
    learned: int
    """How many labels the model had then."""
    labels: Collection[str]


def estimates(
    confirmed: Counter[str], waiting: Sequence[Chances], drawn: Sequence[Drawn]
) -> dict[str, Any]:
    labels = confirmed.copy()
    labels.update({label: 0 for each in waiting for label in _first(each)})
    guesses: dict[str, list[float]] = {label: [] for label, _ in labels.most_common(_MOST_LABELS)}
    for chances in waiting:
        for label in chances.keys() & guesses.keys():
            guesses[label].append(chances[label])
    weights = np.array([each.learned + 1.0 for each in drawn])
    return {
        "accuracy": _accuracy(waiting, drawn, weights) if waiting else None,
        "labels": [
            {
                "label": label,
                "confirmed": confirmed[label],
                "total": _total(label, confirmed[label], own, len(waiting), drawn, weights),
            }
            for label, own in guesses.items()
        ],
    }


def _accuracy(
    waiting: Sequence[Chances], drawn: Sequence[Drawn], weights: np.ndarray
) -> dict[str, float]:
    """A patent with no suggestion counts as wrong."""
    guesses = np.array([each[label] for each in waiting for label in _first(each)])
    then = np.array([next(iter(each.chances.values()), 0.0) for each in drawn])
    right = np.array([any(a in each.labels for a in _first(each.chances)) for each in drawn], bool)
    found = count_among(guesses, Sample(then, right, weights * (then > 0)))
    return {name: round(count / len(waiting), 4) for name, count in found._asdict().items()}


def _total(
    label: str,
    confirmed: int,
    guesses: Sequence[float],
    waiting: int,
    drawn: Sequence[Drawn],
    weights: np.ndarray,
) -> dict[str, int]:
    then = np.array([each.chances.get(label, 0.0) for each in drawn])
    outcomes = np.array([label in each.labels for each in drawn], bool)
    now = np.pad(np.array(guesses, float), (0, waiting - len(guesses)))
    estimate, low, high = count_among(now, Sample(then, outcomes, weights))
    found = {"estimate": round(estimate), "low": math.floor(low), "high": math.ceil(high)}
    return {name: confirmed + count for name, count in found.items()}


def _first(chances: Chances) -> Iterable[str]:
    return [next(iter(chances))] if chances else []
