"""Pool the labels that any source suggests for one level, and keep the most likely."""

import numpy as np

from learners.arrays import Floats, Ids, Ints
from learners.hierarchy.tree import COMMONEST
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32, u64

FIELDS = 13
(
    SHARE,  # of the voters' squared cosines
    SHARP_SHARE,  # the same by their sixth powers, which only the nearest have
    CLOSEST,  # the cosine of the nearest voter that has the label
    COSINES,  # their sum over all such voters
    TITLE,  # the cosine to its title
    BEST_TITLE,  # the best cosine to a title at or below it
    TITLES,  # the sum of the squares of those
    NARROWER_SHARE,  # the shares of the labels just under it at its own level
    BROADER_SHARE,  # the share of the label that it is just under
    SIBLING_SHARE,  # the shares of the others under that one
    BROADER_TITLE,  # the cosine to that one's title
    OFFERED,  # the probability that a learner gave it
    ODDS,  # a first guess from all these
) = range(FIELDS)
"""The columns of what is known about each candidate."""

_STRONG_TITLES, _GRADES = 256, 512
_RIVALS = 48
_OPENED_PARENTS = 8
"""The commonest children of this many parents are pooled."""


@inlined
def _row(label: int, labels: Ints, rows: Ids, count: Ints) -> int:
    """Return a label's row, giving it the next if it has none. `rows` counts from 1."""
    if not rows[u64(label)]:
        labels[count[0]] = label
        rows[u64(label)] = count[0] = count[0] + 1
    return int(rows[u64(label)]) - 1


@kernel
def nearest_labels(voted: Ints, level: int, rows: Ids) -> Ints:
    """Return the first few distinct labels of the voters."""
    labels, count = np.empty(_RIVALS, np.int32), np.zeros(1, np.int32)
    for voter in range(len(voted)):
        for label in voted[voter, level]:
            if label >= 0 and count[0] < _RIVALS:
                _row(label, labels, rows, count)
    for label in labels[: count[0]]:
        rows[label] = 0
    return labels[: count[0]]


@kernel
def _roughly_largest(cosines: Floats) -> Ints:
    """Return the places of about the highest, unsorted. Counting grades is faster than a sort."""
    counts, lowest, wanted = np.zeros(_GRADES + 1, np.int32), _GRADES + 1, 0
    for cosine in cosines:
        counts[u64(min(cosine, f32(1)) * f32(_GRADES))] += 1
    while lowest > 0 and wanted < _STRONG_TITLES:
        lowest -= 1
        wanted += counts[lowest]
    places, count = np.empty(min(wanted, 2 * _STRONG_TITLES), np.int32), 0
    for at, cosine in enumerate(cosines):
        if cosine * f32(_GRADES) >= f32(lowest) and count < len(places):
            places[count], count = at, count + 1
    return places[:count]


@kernel
def strong_titles(
    labels: Ints, cosines: Floats, below: Floats, parents_below: Ints, rows: Ids
) -> tuple[Ints, Floats]:
    """Return the labels with the best titles at or below them, and BEST_TITLE and TITLES of each.

    `below` is that result for the next level, and `parents_below` the parent of each of its rows.
    """
    own = _roughly_largest(cosines)
    strong, count = np.empty(len(own) + len(below), np.int32), np.zeros(1, np.int32)
    known = np.zeros((len(strong), 2), np.float32)
    for at in own:
        row = _row(labels[at], strong, rows, count)
        known[row, 0], known[row, 1] = cosines[at], cosines[at] * cosines[at]
    for at, parent in enumerate(parents_below):
        row = _row(parent, strong, rows, count)
        known[row, 0] = max(known[row, 0], below[at, 0])
        known[row, 1] += below[at, 1]
    for label in strong[: count[0]]:
        rows[label] = 0
    return strong[: count[0]], known[: count[0]]


@kernel
def pool_of(
    voted: Ints,
    voters: Floats,
    titled: Ints,
    cosines: Floats,
    strong: Ints,
    strength: Floats,
    offered: Ints,
    offers: Floats,
    parents: Ints,
    commonest: Ints,
    broader: Ints,
    rows: Ids,
) -> tuple[Ints, Floats]:
    """Return the labels of every source, and all that is known of them but the odds."""
    most = 2 * voted.size + len(strong) + len(offered) + _OPENED_PARENTS * COMMONEST
    labels, count = np.empty(most, np.int32), np.zeros(1, np.int32)
    # 1. Give a row to each label that a source suggests.
    for voter in range(len(voted)):
        for label in voted[voter]:
            if label >= 0:
                _row(label, labels, rows, count)
    for label in labels[: count[0]]:
        if broader[label] >= 0:
            _row(broader[label], labels, rows, count)
    for parent in parents[:_OPENED_PARENTS]:
        for child in commonest[parent * COMMONEST : (parent + 1) * COMMONEST]:
            if child:
                _row(child - 1, labels, rows, count)
    for suggested in (strong, offered):
        for label in suggested:
            _row(label, labels, rows, count)
    # 2. Note what each source says. Row 0 takes what is said of labels outside the pool.
    labels, known = labels[: count[0]], np.zeros((count[0] + 1, FIELDS), np.float32)
    _note_votes(known, rows, voted, voters)
    for at in range(len(titled)):
        known[rows[u64(titled[at])], TITLE] = cosines[at]
    known[0, TITLE] = 0
    for at, label in enumerate(strong):
        known[rows[label], BEST_TITLE], known[rows[label], TITLES] = (
            strength[at, 0],
            strength[at, 1],
        )
    for at, label in enumerate(offered):
        known[rows[label], OFFERED] = offers[at]
    _note_relatives(known, rows, labels, broader)
    for label in labels:
        rows[label] = 0
    return labels, known[1:]


@kernel
def _note_votes(known: Floats, rows: Ids, voted: Ints, voters: Floats) -> None:
    weights, squares, sixths = np.empty((len(voters), 2), np.float32), f32(0), f32(0)
    for voter, cosine in enumerate(voters):
        square = cosine * cosine / (voters[0] * voters[0])
        weights[voter, 0], weights[voter, 1] = square, square * square * square
        squares, sixths = squares + square, sixths + weights[voter, 1]
    for voter, cosine in enumerate(voters):
        for label in voted[voter]:
            if label >= 0:
                row = rows[label]
                known[row, SHARE] += weights[voter, 0] / squares
                known[row, SHARP_SHARE] += weights[voter, 1] / sixths
                known[row, CLOSEST] = max(known[row, CLOSEST], cosine)
                known[row, COSINES] += cosine


@kernel
def _note_relatives(known: Floats, rows: Ids, labels: Ints, broader: Ints) -> None:
    for at, label in enumerate(labels):
        if broader[label] >= 0:
            known[rows[broader[label]], NARROWER_SHARE] += known[at + 1, SHARE]
    for at, label in enumerate(labels):
        if broader[label] >= 0:
            own, over = at + 1, rows[broader[label]]
            known[own, BROADER_SHARE] = known[over, SHARE]
            known[own, SIBLING_SHARE] = max(known[over, NARROWER_SHARE] - known[own, SHARE], 0)
            known[own, BROADER_TITLE] = known[over, TITLE]
