"""How far the work is: the accuracy on the waiting patents, and each label's estimated total."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from learners.evaluation.progress import Draws, accuracy, share_with_label

FIRST = ""
"""Stands for the first suggestion, whichever label that is. No label is blank."""
_MOST_LABELS = 1000

Chances = Mapping[str, float]
"""The leading labels' probabilities, the first suggestion first."""


class Drawn(NamedTuple):
    """A patent that chance put before the reader, as things stood then, and its labels now."""

    seq: int
    learned: int
    chances: Chances
    means: Chances
    labels: Collection[str]


class Confirmed(NamedTuple):
    seq: int
    """When it left the queue; 0 if it came with its labels."""
    labels: Collection[str]


def means_of(waiting: Sequence[Chances]) -> Counter[str]:
    sums: defaultdict[str, float] = defaultdict(float)
    for chances in filter(None, waiting):
        sums[FIRST] += next(iter(chances.values()))
        for label, chance in chances.items():
            sums[label] += chance
    return Counter({label: round(total / len(waiting), 6) for label, total in sums.items()})


def estimates(
    confirmed: Sequence[Confirmed], waiting: Sequence[Chances], drawn: Sequence[Drawn], learned: int
) -> dict[str, Any]:
    seqs: defaultdict[str, list[int]] = defaultdict(list)
    for seq, labels in confirmed:
        for label in labels:
            seqs[label].append(seq)
    counts = Counter({_first(each): 0 for each in waiting if each})
    counts.update({label: len(own) for label, own in seqs.items()})
    means, unlabelled = means_of(waiting), len(waiting)
    then = np.maximum(1, unlabelled + _after([each.seq for each in confirmed], drawn))

    def draws(rows: Iterable[tuple[bool, float, float]]) -> Draws:
        outcomes, guesses, averages = np.array([*rows], float).reshape(-1, 3).T
        return Draws(outcomes > 0, guesses, averages, then, np.array([e.learned for e in drawn]))

    def total(label: str) -> dict[str, int]:
        # A guess whose mean was not kept cannot be used.
        own = draws(
            (label in e.labels, e.chances.get(label, 0) * (label in e.means), e.means.get(label, 0))
            for e in drawn
        )
        found = share_with_label(own, _after(seqs[label], drawn), max(1, unlabelled), means[label])
        estimate, low, high = (counts[label] + unlabelled * share for share in found)
        return {"estimate": round(estimate), "low": math.floor(low), "high": math.ceil(high)}

    firsts = [_first(each.chances) for each in drawn]
    right = draws(
        (first in e.labels, e.chances.get(first, 0), e.means.get(FIRST, 0))
        for first, e in zip(firsts, drawn, strict=True)
    )
    # A model with nothing to suggest says nothing of today's.
    right = Draws._make(column[np.array([*map(bool, firsts)], bool)] for column in right)
    found = accuracy(right, learned, max(1, unlabelled), means[FIRST])._asdict()
    return {
        "accuracy": {name: round(share, 4) for name, share in found.items()} if waiting else None,
        "labels": [
            {"label": label, "confirmed": count, "total": total(label)}
            for label, count in counts.most_common(_MOST_LABELS)
        ],
    }


def _first(chances: Chances) -> str:
    return next(iter(chances), "")


def _after(seqs: Sequence[int], drawn: Sequence[Drawn]) -> np.ndarray:
    """Count, for each draw, the positions that came later."""
    return len(seqs) - np.searchsorted(np.sort(seqs), [each.seq for each in drawn], "right")
