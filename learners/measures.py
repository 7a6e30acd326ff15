"""Prequential measures: stored rankings judged against confirmed labels.

Sums are integers, so a judgement that is taken back leaves no rounding behind.
"""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.numerics import kernel, leaf

RECENT_CASES = 1000
WINDOWS = ("all", "live", "recent")
MEASURES = (
    *("map", "r_precision", "p_at_1", "top_3", "f1_document"),
    *("f1_micro", "precision", "recall", "f1_macro"),
)

ONE = 2**30
CASES, AP, RELAXED_AP, R_PRECISION, P_AT_1, TOP_3, F1, CORRECT, SELECTED, TRUE = range(10)
_COLUMNS = 10
_ALL, _LIVE, _RECENT = range(3)

Sums = NDArray[np.int64]


class Judgement(NamedTuple):
    """One patent's share of the measures, with a row per learner."""

    sums: Sums
    labels: Sequence[str]
    marks: NDArray[np.int32]
    """Per label and learner: whether it was correct, and how often it was true or selected."""


def judge(
    order: NDArray[np.int32],
    selected: NDArray[np.int32],
    true: Mapping[str, int],
    names: Sequence[str],
) -> Judgement:
    """Judge rankings of label ids. `true` maps labels to ids, -1 for one never ranked.

    A learner whose `selected` is -1 did not rank this patent and is left out.

    >>> ranked, names = np.array([[2, 0, 1]], np.int32), ["A", "B", "C"]
    >>> verdict = judge(ranked, np.array([1], np.int32), {"A": 0, "Z": -1}, names)
    >>> summarise(verdict.sums[0])["map"]
    0.25
    """
    true_ids = np.fromiter(true.values(), np.int32, len(true))
    sums, wrong, marks = _judge(order, selected, true_ids)
    return Judgement(sums, [*true, *(names[label] for label in wrong.tolist())], marks)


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


class Scoreboard:
    """The measures of one task: per window, and per group (an IPC section or F-term theme)."""

    def __init__(self, learners: int) -> None:
        self.groups: dict[str, Sums] = {}
        self._sums = np.zeros((len(WINDOWS), learners, _COLUMNS), np.int64)
        self._rows: dict[str, int] = {}
        self._marks = np.zeros((64, len(WINDOWS), learners, 2), np.int32)
        self._recent: OrderedDict[str, Judgement] = OrderedDict()
        self._recent_is_summed = True

    def count(self, judgement: Judgement, group: str, *, live: bool, sign: int = 1) -> None:
        """Add a judgement to the long windows, or with `sign` -1 take it back."""
        self._add(judgement, _ALL, _LIVE if live else _ALL, sign)
        if group not in self.groups:
            self.groups[group] = np.zeros_like(judgement.sums)
        self.groups[group] += judgement.sums if sign > 0 else -judgement.sums

    def remember(self, case: str, judgement: Judgement | None, *, first: bool) -> None:
        """Keep the recent window: a correction replaces in place, and None retracts."""
        if not first and case not in self._recent:
            return
        self._recent_is_summed = False
        if judgement is None:
            self._recent.pop(case, None)
            return
        self._recent[case] = judgement
        if len(self._recent) > RECENT_CASES:
            self._recent.popitem(last=False)

    def measures(self, learner: int, *, relaxed: bool = False) -> dict[str, dict[str, float]]:
        """Return one learner's measures for each window that has data."""
        self._sum_recent()
        result = {}
        for index, window in enumerate(WINDOWS):
            sums = self._sums[index, learner]
            if not sums[CASES]:
                continue
            correct, either = self._marks[: len(self._rows), index, learner].T
            macro = float(np.mean(2 * correct[either > 0] / either[either > 0]))
            result[window] = summarise(sums) | {"f1_macro": macro}
            if relaxed:
                result[window]["map_relaxed"] = float(sums[RELAXED_AP] / ONE / sums[CASES])
        return result

    def recent_sums(self) -> Sums:
        """Return the recent cases' sums, oldest first, for paired comparisons."""
        shape = (-1, *self._sums.shape[1:])
        return np.array([each.sums for each in self._recent.values()], np.int64).reshape(shape)

    def state(self) -> dict[str, Any]:
        self._sum_recent()
        no_marks = np.zeros((0, *self._marks.shape[2:]), np.int32)
        return {
            "sums": self._sums,
            "labels": list(self._rows),
            "marks": self._marks[: len(self._rows)],
            "groups": list(self.groups),
            "group_sums": np.array(list(self.groups.values()), np.int64),
            "recent": [[case, each.labels] for case, each in self._recent.items()],
            "recent_sums": self.recent_sums(),
            "recent_marks": np.concatenate([no_marks, *(j.marks for j in self._recent.values())]),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self._sums, self._marks = state["sums"], state["marks"]
        self._rows = {label: row for row, label in enumerate(state["labels"])}
        self.groups = dict(zip(state["groups"], state["group_sums"], strict=True))
        start = 0
        for (case, labels), sums in zip(state["recent"], state["recent_sums"], strict=True):
            marks = state["recent_marks"][start : start + len(labels)]
            self._recent[case] = Judgement(sums, labels, marks)
            start += len(labels)

    def _sum_recent(self) -> None:
        """Summing on demand is cheaper than adding and taking back every case."""
        if not self._recent_is_summed:
            self._sums[_RECENT] = self._marks[:, _RECENT] = 0
            for judgement in self._recent.values():
                self._add(judgement, _RECENT, _RECENT, 1)
            self._recent_is_summed = True

    def _add(self, judgement: Judgement, first: int, last: int, sign: int) -> None:
        known = self._rows
        rows = np.array([known.setdefault(label, len(known)) for label in judgement.labels])
        if len(known) > len(self._marks):
            more = np.zeros((len(known) // 2 + len(rows), *self._marks.shape[1:]), np.int32)
            self._marks = np.concatenate([self._marks, more])
        _add(self._sums, self._marks, first, last, sign, judgement.sums, rows, judgement.marks)


@kernel
def _add(
    sums: Sums,
    marks: NDArray[np.int32],
    first_window: int,
    last_window: int,
    sign: int,
    new_sums: Sums,
    rows: NDArray[np.int64],
    new_marks: NDArray[np.int32],
) -> None:
    for window in range(first_window, last_window + 1):
        for learner in range(len(new_sums)):
            for column in range(_COLUMNS):
                sums[window, learner, column] += sign * new_sums[learner, column]
            for i, row in enumerate(rows):
                for kind in range(2):
                    marks[row, window, learner, kind] += sign * new_marks[i, learner, kind]


@leaf
def _find(values: NDArray[np.int32], count: int, wanted: int) -> int:
    for i in range(count):
        if values[i] == wanted:
            return i
    return count


@kernel
def _judge(
    order: NDArray[np.int32], selected: NDArray[np.int32], true: NDArray[np.int32]
) -> tuple[Sums, NDArray[np.int32], NDArray[np.int32]]:
    learners, depth = order.shape
    relevant = len(true)
    sums = np.zeros((learners, _COLUMNS), np.int64)
    most_wrong = 0
    for learner in range(learners):
        most_wrong += max(selected[learner], 0)
    wrong, wrong_count = np.empty(most_wrong, np.int32), 0
    marks = np.zeros((relevant + most_wrong, learners, 2), np.int32)
    for learner in range(learners):
        chosen = selected[learner]
        if chosen < 0:
            continue
        row = sums[learner]
        hits, early_hits, precisions = 0, 0, 0.0
        for rank in range(depth):
            label = order[learner, rank]
            at = _find(true, relevant, label)
            # After a merge of classes a stored ranking can hold a label twice.
            hit = at < relevant and _find(order[learner], rank, label) == rank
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
    return sums, wrong[:wrong_count], marks[: relevant + wrong_count]
