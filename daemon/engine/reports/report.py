"""The quality of what was published, by month, source or label."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from daemon.engine.admin.explain import iso
from daemon.engine.durability.recovery import Progress
from daemon.engine.evaluation.cases import Cases
from daemon.engine.reports import units
from daemon.engine.reports.label_counts import LabelCounts, Mark
from daemon.engine.reports.periods import ALWAYS, DAY, Period
from daemon.engine.reports.reader import Reader, confirmation_time, first_label, label_event
from daemon.engine.state.history import History
from daemon.output.writers import Row
from daemon.runtime.errors import SettingsError
from daemon.store.folder import Store
from daemon.store.journal import Event
from daemon.store.rankings import Summary
from learners.evaluation.measures import COLUMNS, MEASURES, Case, judge, summarise

By = Literal["month", "source", "label", "unit"]
_Groups = dict[tuple[str, str, str], "_Group"]

_FIGURES = (
    *("cases", *MEASURES, "main_at_1"),
    *("auto", "auto_share", "auto_precision", "audit", "audit_precision", "days_to_label"),
)
_CONFUSIONS = 5
_JUDGED_AT_ONCE = 1000


class _Labelled(NamedTuple):
    """A case of the served learner alone."""

    case: Case
    summary: Summary
    label: Event
    seconds_to_label: float


class _Group:
    """The cases behind one row."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.sums = np.zeros(COLUMNS, np.int64)
        self.routed: Counter[str] = Counter()
        self.right: Counter[str] = Counter()
        self.main = 0
        self.seconds = 0.0


def report(
    store: Store,
    by: By,
    task: str | None = None,
    period: Period = ALWAYS,
    level: str | None = None,
    progress: Progress | None = None,
    *,
    everything: bool = False,
) -> list[dict[str, Any]]:
    """Return a row for each task, key and kind of case that has one in the period, in their order.

    `level` picks one of a hierarchical task's levels; by default each task is judged at its own.
    `everything` counts the back-file too.
    """
    if by == "unit":
        return units.unit_report(store, task, period, everything, progress)
    reader, groups = Reader(store, task), _Groups()
    levels = {each: None for name in reader.chosen for each in reader.levels(name)}
    if level is not None and level not in levels:
        raise SettingsError(f"nothing is ranked at level {level!r}, only at {', '.join(levels)}")
    with closing(LabelCounts()) as counts:
        cases = _cases(reader, _covered(reader, everything, progress), period, level)
        while some := list(islice(cases, _JUDGED_AT_ONCE)):
            counts.add(_tally(some, by, groups))
        rows = []
        for (name, key, case), group in sorted(groups.items()):
            row = {"task": name, "key": key, "case": case} | _figures(group, counts)
            if by == "label":
                row["title"] = reader.labels.title(name, key)
                row["confusions"] = [
                    {"label": label, "title": reader.labels.title(name, label), "cases": times}
                    for label, times in counts.commonest_mistakes(group.number, _CONFUSIONS)
                ]
            rows.append({column: row[column] for column in _columns(by)})
    return rows


def report_table(rows: Sequence[Row], by: By) -> tuple[list[str], list[Row]]:
    """Return a report's columns and rows for a spreadsheet."""
    if by == "label":
        worded = ("; ".join(map("{label} ({cases})".format_map, r["confusions"])) for r in rows)
        rows = [{**row, "confusions": each} for row, each in zip(rows, worded, strict=True)]
    return _columns(by), list(rows)


def _columns(by: By) -> list[str]:
    if by == "unit":
        return [*units.COLUMNS]
    if by == "label":
        return ["task", "key", "title", *_FIGURES, "confusions", "case"]
    return ["task", "key", *_FIGURES, "case"]


def _covered(reader: Reader, everything: bool, progress: Progress | None) -> Iterator[History]:
    """A state that has only had labelled records replayed is a study, and those are its work."""
    for wanted in ("live", "replayed"):
        found = False
        for history in reader.histories(progress):
            if (
                history.patents
                and history.sets
                and (everything or reader.intake(history) == wanted)
            ):
                found = True
                yield history
        if found or everything:
            return


def _cases(
    reader: Reader, histories: Iterable[History], period: Period, level: str | None
) -> Iterator[_Labelled]:
    cases = Cases(reader.tasks, reader.labels)
    for history in histories:
        for patent, ranking in reader.suggestions(history, level):
            summary, served = ranking.summary, ranking.summary.served
            if not (confirmed := history.sets.get((summary.scheme, summary.theme))):
                continue
            label = label_event(history, confirmed)
            if period.holds(confirmation_time(label)) and (
                case := cases.of(patent, ranking, confirmed)
            ):
                own = Case(case.order[served, None], [case.selected[served]], case.true, case.names)
                waited = first_label(history, summary.scheme).at - patent.at
                yield _Labelled(own, summary, label, max(waited, 0))


def _keys(labelled: _Labelled, by: By) -> Sequence[str]:
    if by == "label":
        return list(labelled.case.true)
    if by == "source":
        return [labelled.label.head.get("source", "")]
    return [str(iso(confirmation_time(labelled.label)))[: len("2026-03")]]


def _tally(cases: Sequence[_Labelled], by: By, groups: _Groups) -> Iterator[Mark]:
    """Add each case to its groups, and yield what it adds to their labels."""
    for labelled, judgement in zip(cases, judge([each.case for each in cases]), strict=True):
        case, task, route = labelled.case, labelled.summary.task, labelled.summary.route
        first = case.names[case.order[0, 0]] if case.order.size else None
        marks = list(zip(judgement.labels, judgement.marks[:, 0].tolist(), strict=True))
        for key in _keys(labelled, by):
            if (group := groups.get(row := (task, key, labelled.summary.case))) is None:
                group = groups[row] = _Group(len(groups))
            group.sums += judgement.sums[0]
            group.routed[route] += 1
            group.right[route] += first in case.true
            group.main += first == next(iter(case.true))
            group.seconds += labelled.seconds_to_label
            for label, (correct, either) in marks:
                yield group.number, label, correct, either, 0
            if first and first not in case.true:
                yield group.number, first, 0, 0, 1


def _figures(group: _Group, counts: LabelCounts) -> dict[str, Any]:
    cases = group.routed.total()
    figures: dict[str, Any] = summarise(group.sums) | {
        "f1_macro": counts.macro_f1(group.number),
        "main_at_1": group.main / cases,
        "auto_share": group.routed["auto"] / cases,
        "days_to_label": group.seconds / cases / DAY,
    }
    for route in ("auto", "audit"):
        figures[route] = routed = group.routed[route]
        figures[f"{route}_precision"] = group.right[route] / routed if routed else None
    return figures
