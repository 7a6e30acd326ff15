"""Judgements summed over windows and groups."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.arrays import Flags
from learners.evaluation.measures import CASES, COLUMNS, ONE, RELAXED_AP, Judgement, Sums, summarise

RECENT_CASES = 1000
WINDOWS = ("all", "live", "recent")
_MOST_UNCOUNTED = 256
_ALL, _LIVE, _RECENT = range(3)


class Scoreboard:
    """The measures of one task: per window, and per group (an IPC section or F-term theme).

    Sums are brought up to date when they are read, as adding many at once is faster. Judgements
    and saved states from when there were fewer learners count for nothing in the later slots.
    """

    def __init__(self, learners: int) -> None:
        self._learners = learners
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
        self._uncounted.append((self._widened(judgement), group, live, sign))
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
            self._recent[case] = judgement = self._widened(judgement)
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
        self._sums = _padded(state["sums"], 1, self._learners)
        self._marks = _padded(state["marks"], 2, self._learners)
        self._rows = {label: row for row, label in enumerate(state["labels"])}
        groups = zip(state["groups"], state["group_sums"], strict=True)
        self._groups = {group: _padded(sums, 0, self._learners) for group, sums in groups}
        start = 0
        for (case, labels), sums in zip(state["recent"], state["recent_sums"], strict=True):
            marks = state["recent_marks"][start : start + len(labels)]
            self._recent[case] = self._widened(Judgement(sums, labels, marks))
            start += len(labels)

    def _sum_long(self) -> None:
        if not self._uncounted:
            return
        judgements, groups, live, signs = zip(*self._uncounted, strict=True)
        self._uncounted = []
        windows = {_ALL: np.ones(len(live), bool), _LIVE: np.array(live, bool)}
        sums = self._add(judgements, signs, windows)
        places = {group: place for place, group in enumerate(dict.fromkeys(groups))}
        totals = np.zeros((len(places), *sums.shape[1:]), np.int64)
        np.add.at(totals, [places[group] for group in groups], sums)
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
            self._add(judgements, signs, {_RECENT: np.ones(len(signs), bool)})

    def _add(
        self, judgements: Sequence[Judgement], signs: Sequence[int], windows: Mapping[int, Flags]
    ) -> Sums:
        """Add to each window the judgements that it flags, and return their signed sums."""
        known, (sums, labels, marks) = self._rows, zip(*judgements, strict=True)
        rows = np.array([known.setdefault(label, len(known)) for each in labels for label in each])
        if len(known) > len(self._marks):
            self._marks = _padded(self._marks, 0, len(known) * 3 // 2)
        sign, label_counts = np.array(signs, np.int32)[:, None, None], [*map(len, labels)]
        signed_sums: Sums = np.concatenate(sums).reshape(len(sums), -1, COLUMNS) * sign
        signed_marks = np.concatenate(marks) * sign.repeat(label_counts, axis=0)
        for window, flags in windows.items():
            self._sums[window] += signed_sums[flags].sum(axis=0)
            own = flags.repeat(label_counts)
            np.add.at(self._marks[:, window], rows[own], signed_marks[own])
        return signed_sums

    def _widened(self, judgement: Judgement) -> Judgement:
        sums, labels, marks = judgement
        if len(sums) == self._learners:
            return judgement
        return Judgement(
            _padded(sums, 0, self._learners), labels, _padded(marks, 1, self._learners)
        )


def _padded(array: NDArray[Any], axis: int, length: int) -> NDArray[Any]:
    widths = [(0, 0)] * array.ndim
    widths[axis] = 0, length - array.shape[axis]
    return np.pad(array, widths)
