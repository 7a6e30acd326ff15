"""Judgements summed over windows and groups."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.measures import CASES, COLUMNS, ONE, RELAXED_AP, Judgement, Sums, summarise
from learners.numerics import kernel

RECENT_CASES = 1000
WINDOWS = ("all", "live", "recent")
_MOST_UNCOUNTED = 256
_ALL, _LIVE, _RECENT = range(3)


class Scoreboard:
    """The measures of one task: per window, and per group (an IPC section or F-term theme).

    Sums are brought up to date when they are read, as adding many at once is faster.
    """

    def __init__(self, learners: int) -> None:
        self._groups: dict[str, Sums] = {}
        self._uncounted: list[tuple[Judgement, str, bool, int]] = []
        self._sums = np.zeros((len(WINDOWS), learners, COLUMNS), np.int64)
        self._rows: dict[str, int] = {}
        self._marks = np.zeros((64, len(WINDOWS), learners, 2), np.int32)
        self._recent: OrderedDict[str, Judgement] = OrderedDict()
        self._recent_changes: list[tuple[Judgement, int]] | None = []
        """What the recent sums still lack, or None if summing them afresh is less work."""

    @property
    def groups(self) -> dict[str, Sums]:
        self._sum_long()
        return self._groups

    def count(self, judgement: Judgement, group: str, *, live: bool, sign: int = 1) -> None:
        """Add a judgement to the long windows, or with `sign` -1 take it back."""
        self._uncounted.append((judgement, group, live, sign))
        if len(self._uncounted) >= _MOST_UNCOUNTED:
            self._sum_long()

    def remember(self, case: str, judgement: Judgement | None, *, first: bool) -> None:
        """Keep the recent window: a correction replaces in place, and None retracts."""
        if not first and case not in self._recent:
            return
        changes = [(old, -1)] if (old := self._recent.get(case)) else []
        if judgement is None:
            self._recent.pop(case, None)
        else:
            self._recent[case] = judgement
            changes.append((judgement, 1))
        if len(self._recent) > RECENT_CASES:
            changes.append((self._recent.popitem(last=False)[1], -1))
        if self._recent_changes is not None:
            self._recent_changes += changes
            if len(self._recent_changes) > RECENT_CASES:
                self._recent_changes = None

    def sums(self, window: str) -> Sums:
        """Return each learner's sums, for `summarise`."""
        self._sum_windows()
        return np.asarray(self._sums[WINDOWS.index(window)])

    def measures(self, learner: int, *, relaxed: bool = False) -> dict[str, dict[str, float]]:
        """Return one learner's measures for each window that has data."""
        self._sum_windows()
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
        self._sum_windows()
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
        self._groups = dict(zip(state["groups"], state["group_sums"], strict=True))
        start = 0
        for (case, labels), sums in zip(state["recent"], state["recent_sums"], strict=True):
            marks = state["recent_marks"][start : start + len(labels)]
            self._recent[case] = Judgement(sums, labels, marks)
            start += len(labels)

    def _sum_long(self) -> None:
        if not self._uncounted:
            return
        judgements, groups, live, signs = zip(*self._uncounted, strict=True)
        self._uncounted = []
        sums = self._add(judgements, signs, _ALL, np.where(live, _LIVE, _ALL))
        places = {group: place for place, group in enumerate(dict.fromkeys(groups))}
        totals = _by_group(sums, np.array(signs), np.array([*map(places.get, groups)]), len(places))
        for group, total in zip(places, totals, strict=True):
            self._groups[group] = self._groups.get(group, 0) + total

    def _sum_windows(self) -> None:
        self._sum_long()
        changes, self._recent_changes = self._recent_changes, []
        if changes is None:
            self._sums[_RECENT] = self._marks[:, _RECENT] = 0
            changes = [(judgement, 1) for judgement in self._recent.values()]
        if changes:
            judgements, signs = zip(*changes, strict=True)
            self._add(judgements, signs, _RECENT, np.full(len(signs), _RECENT))

    def _add(
        self, judgements: Sequence[Judgement], signs: Sequence[int], first: int, last: Sums
    ) -> Sums:
        """Add each judgement to the windows from `first` to its `last`, and return their sums."""
        known, (sums, labels, marks) = self._rows, zip(*judgements, strict=True)
        rows = np.array([known.setdefault(label, len(known)) for each in labels for label in each])
        if len(known) > len(self._marks):
            more = len(known) * 3 // 2 - len(self._marks)
            self._marks = np.pad(self._marks, [(0, more), (0, 0), (0, 0), (0, 0)])
        stacked = np.concatenate(sums).reshape(len(sums), -1, COLUMNS)
        _add(
            self._sums, self._marks, first, last, np.array(signs), stacked,
            np.array([*map(len, labels)]), rows, np.concatenate(marks),
        )  # fmt: skip
        return stacked


@kernel
def _add(
    sums: Sums,
    marks: NDArray[np.int32],
    first_window: int,
    last_windows: Sums,
    signs: Sums,
    new_sums: Sums,
    label_counts: Sums,
    rows: Sums,
    new_marks: NDArray[np.int32],
) -> None:
    start = 0
    for case, sign in enumerate(signs):
        for window in range(first_window, last_windows[case] + 1):
            for learner in range(sums.shape[1]):
                for column in range(COLUMNS):
                    sums[window, learner, column] += sign * new_sums[case, learner, column]
                for i in range(start, start + label_counts[case]):
                    for kind in range(2):
                        marks[rows[i], window, learner, kind] += sign * new_marks[i, learner, kind]
        start += label_counts[case]


@kernel
def _by_group(sums: Sums, signs: Sums, groups: Sums, group_count: int) -> Sums:
    totals = np.zeros((group_count, sums.shape[1], COLUMNS), np.int64)
    for case, group in enumerate(groups):
        for learner in range(sums.shape[1]):
            for column in range(COLUMNS):
                totals[group, learner, column] += signs[case] * sums[case, learner, column]
    return totals
