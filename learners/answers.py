"""From the rankings of a batch to one answer for each question, whose levels agree."""

from collections.abc import Sequence

import numpy as np

from learners.arrays import Ints
from learners.pending import Pending
from learners.rankings import DEPTH, Ranked, Rankings
from learners.selection import selected
from learners.steps import Answer, Step
from learners.tree.level import Result


def answers(
    pending: Pending,
    results: Sequence[Result],
    parents: Sequence[Ints],
    knows: Ints,
    names: Sequence[Sequence[str]],
) -> list[Answer]:
    """`parents` has, for each level below the top, the rank of each rank's parent."""
    ranked, found = [each.ranked for each in results], []
    chosen = [selected(each.ranked, each.thresholds, pending.selection) for each in results]
    # The selected labels' parents are selected too.
    for level in reversed(range(len(parents))):
        needed = np.where(np.arange(DEPTH) < chosen[level + 1], parents[level] + 1, 0)
        chosen[level] = np.maximum(chosen[level], needed.max(axis=1, keepdims=True))
    levels = [
        (own.order, own.probability, own.counts.tolist(), count.tolist(), named)
        for own, count, named in zip(ranked, chosen, names, strict=True)
    ]
    paths = _best_paths(ranked, parents).T.tolist() if parents else None
    for at in pending.questions:
        example, similarity = pending.examples[at], None
        if example.voters:
            similarity = example.voters.cosines.item(0) if len(example.voters.cosines) else 0.0
        known_words = bool(similarity or (len(example.terms.ids) and knows.item(at)))
        rankings = [
            Rankings(
                order[at, :, : counts[at]], probability[at, :, : counts[at]], selections[at],
                similarity, known_words, named,
            )
            for order, probability, counts, selections, named in levels
        ]  # fmt: skip
        path = [
            Step(own.names[own.order.item(0, rank)], own.probability.item(0, rank))
            for own, rank in zip(rankings, paths[at] if paths else (), strict=False)
            if rank >= 0
        ]
        found.append(Answer(rankings, path))
    return found


def _best_paths(levels: Sequence[Ranked], parents: Sequence[Ints]) -> Ints:
    """Return the chain that is expected to have the most right steps, as ranks [level, step].

    It is -1 at the levels that have no candidate.
    """
    steps = np.arange(len(levels[0].counts))
    sums = [levels[0].probability[:, 0]]
    for level, above in zip(levels[1:], parents, strict=True):
        own = sums[-1][steps[:, None], above] + level.probability[:, 0]
        sums.append(np.where(np.arange(DEPTH) < level.counts[:, None], own, -1))
    paths = np.full((len(levels), len(steps)), -1, np.int32)
    for at in reversed(range(len(levels))):
        paths[at] = np.where(levels[at].counts > 0, sums[at].argmax(axis=1), -1)
        if at < len(parents):
            paths[at] = np.where(paths[at + 1] >= 0, parents[at][steps, paths[at + 1]], paths[at])
    return paths
