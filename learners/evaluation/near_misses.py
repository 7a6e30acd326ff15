"""Average precision that gives credit for near misses in a tree of labels."""

from collections.abc import Mapping, Sequence


def relaxed_average_precision(
    ranking: Sequence[str], true: Sequence[str], parents: Mapping[str, str]
) -> float:
    """Credit a parent or child with 1/2, and a label two steps away with 1/4.

    Each true label takes its best rank: the credit there times the mean credit up to there.
    Without near misses this is average precision, and it is never less.

    >>> relaxed_average_precision(["tool", "saw"], ["drill"], {"drill": "tool", "saw": "tool"})
    0.25
    """
    lineages = [_lineage(label, parents) for label in true]
    best = [0.0] * len(true)
    total = 0.0
    for rank, label in enumerate(ranking, 1):
        lineage = _lineage(label, parents)
        credits = [_credit(lineage, other) for other in lineages]
        total += max(credits)
        best = [max(old, new * total / rank) for old, new in zip(best, credits, strict=True)]
    return sum(best) / len(true)


def _lineage(label: str, parents: Mapping[str, str]) -> list[str]:
    lineage = [label]
    while len(lineage) < 3 and lineage[-1] in parents:
        lineage.append(parents[lineage[-1]])
    return lineage


def _credit(one: list[str], other: list[str]) -> float:
    for up, label in enumerate(one):
        if label in other:
            steps = up + other.index(label)
            return 0.5**steps if steps <= 2 else 0.0
    return 0.0
