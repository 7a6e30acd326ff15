"""Choose a few patents that stand for a whole set, before there is any label."""

from collections.abc import Sequence

import numpy as np

from learners.example import TermVector

_DIMENSIONS = 4096


def spread(vectors: Sequence[TermVector], count: int) -> list[int]:
    """Pick each next one for how much closer it brings the others to one that is picked.

    This is the greedy answer to facility location. It takes the middle of each large cluster in
    turn, where picking the farthest patent would take the oddities.
    """
    folded = np.zeros((len(vectors), _DIMENSIONS), np.float32)
    for row, vector in zip(folded, vectors, strict=True):
        signs = 1 - 2 * (vector.ids >> 1 & 1).astype(np.float32)
        np.add.at(row, (vector.ids >> 2) % _DIMENSIONS, signs * vector.values)
    # Squares keep the many faint likenesses from outweighing the close ones.
    likeness = np.maximum(folded @ folded.T, 0) ** 2
    np.fill_diagonal(likeness, 0)
    covered, picked = np.zeros(len(vectors), np.float32), list[int]()
    for _ in range(min(count, len(vectors))):
        gains = np.maximum(likeness - covered, 0).sum(axis=1)
        gains[picked] = -1
        picked.append(best := int(gains.argmax()))
        covered = np.maximum(covered, likeness[best])
        covered[best] = 1
    return picked
