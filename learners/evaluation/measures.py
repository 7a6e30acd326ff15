"""Prequential measures: stored rankings judged against confirmed labels.

Sums are integers, so a judgement that is taken back leaves no rounding behind.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import i64

MEASURES = (
    *("map", "r_precision", "p_at_1", "top_3", "f1_document"),
    *("f1_micro", "precision", "recall", "f1_macro"),
)

ONE = 2**30
CASES, AP, RELAXED_AP, R_PRECISION, P_AT_1, TOP_3, F1, CORRECT, SELECTED, TRUE = range(10)
COLUMNS = 10

Sums = NDArray[np.int64]


class Judgement(NamedTuple):
    """One patent's share of the measures, with a row per learner."""

    sums: Sums
    labels: Sequence[str]
    marks: NDArray[np.int32]
    """Per label and learner: whether it was correct, and how often it was true or selected."""


class Case(NamedTuple):
    """One patent's rankings of label ids, with a row per learner, and its true labels."""

    order: NDArray[np.int32]
    selected: Sequence[int]
    """A learner with -1 here did not rank this patent, and is left out."""
    true: Mapping[str, int]
    """Each label's id, or -1 if it was never ranked."""
    names: Sequence[str]


def judge(cases: Sequence[Case], rows: int = 0) -> list[Judgement]:
    """Judge some cases. Learners that a case lacks get empty rows, up to at least `rows`.

    >>> case = Case(np.array([[2, 0, 1]], np.int32), [1], {"A": 0, "Z": -1}, ["A", "B", "C"])
    >>> summarise(judge([case])[0].sums[0])["map"]
    0.25
    """
    learners = max([len(case.selected) for case in cases])
    cases = [case if len(case.selected) == learners else _widened(case, learners) for case in cases]
    sums, marks, labels, counts = _judge_all(
        np.concatenate([case.order for case in cases], axis=None),
        np.array([(case.order.shape[1], len(case.true)) for case in cases]),
        np.array([case.selected for case in cases], np.int32),
        np.array([label for case in cases for label in case.true.values()], np.int32),
    )
    # Padding copies, so a judgement that is kept does not keep the spare room too.
    more = (0, 0), (0, max(rows - learners, 0)), (0, 0)
    sums, marks = np.pad(sums, more), np.pad(marks, more)
    judgements, ids, start = [], labels.tolist(), 0
    for (_, _, true, names), own, end in zip(cases, sums, accumulate(counts.tolist()), strict=True):
        wrong = map(names.__getitem__, ids[start + len(true) : end])
        judgements.append(Judgement(own, [*true, *wrong], marks[start:end]))
        start = end
    return judgements


def summarise(sums: Sums) -> dict[str, float]:
    """Turn one learner's sums into every measure that needs no per-label counts."""
    cases, ap, _, r_precision, p_at_1, top_3, f1, correct, selected, true = sums.tolist()
    return {
        "cases": cases,
        "map": ap / ONE / cases,
        "r_precision": r_precision / ONE / cases,
        "p_at_1": p_at_1 / cases,
        "top_3": top_3 / cases,
        "f1_document": f1 / ONE / cases,
        "f1_micro": 2 * correct / (selected + true),
        "precision": correct / max(selected, 1),
        "recall": correct / true,
    }


def _widened(case: Case, learners: int) -> Case:
    more = learners - len(case.selected)
    order = np.pad(case.order, [(0, more), (0, 0)])
    return case._replace(order=order, selected=[*case.selected, *[-1] * more])


@inlined
def _find(values: NDArray[np.int32], count: int, wanted: int) -> int:
    for i in range(count):
        if values[i] == wanted:
            return i
    return count


@kernel
def _judge_all(
    orders: NDArray[np.int32], shapes: Sums, selected: NDArray[np.int32], true: NDArray[np.int32]
) -> tuple[Sums, NDArray[np.int32], NDArray[np.int32], Sums]:
    """Take cases laid end to end, with each one's depth and count of true labels in `shapes`.

    Return their sums, then the marks and ids of their labels, and how many each case has.
    """
    (cases, learners), most = selected.shape, len(true)
    for case in range(cases):
        for learner in range(learners):
            most += max(i64(selected[case, learner]), 0)
    sums, counts = np.zeros((cases, learners, COLUMNS), np.int64), np.empty(cases, np.int64)
    marks, labels = np.zeros((most, learners, 2), np.int32), np.empty(most, np.int32)
    ranks = truths = used = 0
    for case in range(cases):
        depth, relevant = shapes[case, 0], shapes[case, 1]
        order = orders[ranks : ranks + learners * depth]
        own, wrong = true[truths : truths + relevant], labels[used + relevant :]
        counts[case] = _judge(order, selected[case], own, sums[case], wrong, marks[used:])
        ranks, truths, used = ranks + len(order), truths + relevant, used + counts[case]
    return sums, marks[:used], labels[:used], counts


@inlined
def _judge(
    order: NDArray[np.int32],
    selected: NDArray[np.int32],
    true: NDArray[np.int32],
    sums: Sums,
    wrong: NDArray[np.int32],
    marks: NDArray[np.int32],
) -> int:
    """Mark the true labels, then the wrongly selected ones, and return how many that is."""
    depth, relevant, wrong_count = len(order) // len(selected), len(true), 0
    for learner in range(len(selected)):
        chosen = selected[learner]
        if chosen < 0:
            continue
        row, ranking = sums[learner], order[learner * depth :]
        hits, early_hits, precisions = 0, 0, 0.0
        for rank in range(depth):
            label = ranking[rank]
            at = _find(true, relevant, label)
            # After a merge of classes a stored ranking can hold a label twice.
            hit = at < relevant and _find(ranking, rank, label) == rank
            if hit:
                hits += 1
                precisions += hits / (rank + 1)
                early_hits += rank < relevant
                row[P_AT_1] |= rank < 1
                row[TOP_3] |= rank < 3
            if rank < chosen:
                if at == relevant:
                    slot = _find(wrong, wrong_count, label)
                    wrong[slot], wrong_count = label, max(wrong_count, slot + 1)
                    at += slot
                marks[at, learner, 0] += hit
                marks[at, learner, 1] += 1
                row[CORRECT] += hit
            elif hits == relevant:
                break
        for at in range(relevant):
            marks[at, learner, 1] += 1
        row[CASES], row[SELECTED], row[TRUE] = 1, chosen, relevant
        row[AP] = row[RELAXED_AP] = round(ONE * precisions / relevant)
        row[R_PRECISION] = round(ONE * early_hits / relevant)
        row[F1] = round(ONE * 2 * row[CORRECT] / (chosen + relevant))
    return relevant + wrong_count
