"""The measures of what a ranking says beside its own level: upper levels, sure steps and unit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from daemon.engine.evaluation.cases import Cases
from daemon.engine.state.history import Confirmed
from daemon.engine.state.tasks import Tasks
from daemon.engine.state.unit_tables import UnitTables
from daemon.store.journal import Event
from daemon.store.parts import State
from daemon.store.rankings import PROBABILITY_STEPS, StoredRanking, StoredUnit
from learners.evaluation.measures import Case, Judgement, judge
from learners.evaluation.scoreboard import Scoreboard
from learners.tree.units import UnitCalibration

_SURE, _UNIT = "sure", "unit"
Windows = dict[str, dict[str, float]]


class _Change(NamedTuple):
    name: str
    live: bool
    old: Case | Judgement | None
    new: Case | Judgement | None


class LevelEvaluator:
    """Has a scoreboard for each task and aspect: an upper level, "sure" or "unit"."""

    def __init__(self, tasks: Tasks, cases: Cases, unit_tables: UnitTables) -> None:
        self._tasks = tasks
        self._cases = cases
        self._unit_tables = unit_tables
        self._boards: defaultdict[tuple[str, str], Scoreboard] = defaultdict(lambda: Scoreboard(1))
        self._unmeasured: defaultdict[tuple[str, str], list[_Change]] = defaultdict(list)
        self._calibrations: defaultdict[str, UnitCalibration] = defaultdict(UnitCalibration)

    def unit_probability(self, task: str, score: float) -> float:
        calibration = self._calibrations.get(task)
        return calibration.probability(score) if calibration else score

    def note(
        self, patent: Event, ranking: StoredRanking, old: Confirmed | None, new: Confirmed | None
    ) -> None:
        """Note that a ranking's confirmed set has come, changed or gone."""
        summary, task = ranking.summary, ranking.summary.task
        name, live = f"{summary.theme} {patent.id}", patent.head["live"]

        def change(aspect: str, of: Callable[[Confirmed], Case | Judgement | None]) -> None:
            before, after = of(old) if old else None, of(new) if new else None
            if before or after:
                changes = self._unmeasured[summary.measured_as, aspect]
                changes.append(_Change(name, live, before, after))

        if summary.levels is not None and self._tasks[task].hierarchical:
            for upper in ranking.upper_levels():
                change(upper.summary.level, partial(self._cases.of, patent, upper))
            change(_SURE, partial(self._judge_sure_step, patent, ranking))
        if (unit := summary.unit) and unit.name:
            is_right = partial(self._is_right_unit, patent, task, unit)
            change(_UNIT, lambda confirmed: _verdict(is_right(confirmed)))
            if new and not old and not summary.case:
                self._calibrations[task].learn(unit.score / PROBABILITY_STEPS, is_right(new))

    def measure(self) -> None:
        for key, changes in self._unmeasured.items():
            sides = [side for change in changes for side in (change.old, change.new)]
            cases = [side for side in sides if isinstance(side, Case)]
            judged = iter(judge(cases) if cases else ())
            found = [next(judged) if isinstance(side, Case) else side for side in sides]
            board = self._boards[key]
            for (name, live, _, _), old, new in zip(changes, found[::2], found[1::2], strict=True):
                for judgement, sign in ((old, -1), (new, 1)):
                    if judgement:
                        board.count(judgement, "", live=live, sign=sign)
                board.remember(name, new, first=old is None)
        self._unmeasured.clear()

    def of_level(self, task: str, level: str) -> Windows:
        board = self._boards.get((task, level))
        return board.measures(0) if board else {}

    def of_sure_steps(self, task: str) -> Windows:
        """Return the share of paths that had a sure step, and the precision of the deepest."""
        found: Windows = {}
        for window, measures in self.of_level(task, _SURE).items():
            found[window] = {"cases": measures["cases"], "share": measures["p_at_1"]}
            if measures["p_at_1"]:
                found[window]["precision"] = measures["recall"] / measures["p_at_1"]
        return found

    def of_units(self, task: str) -> Windows:
        return {
            window: {"cases": measures["cases"], "accuracy": measures["recall"]}
            for window, measures in self.of_level(task, _UNIT).items()
        }

    def states(self) -> dict[str, State]:
        boards = {f"measures.{t}.{a}": board.state() for (t, a), board in self._boards.items()}
        return boards | {f"units.{task}": c.state() for task, c in self._calibrations.items()}

    def restore(self, names: Iterable[str], read: Callable[[str], Mapping[str, Any]]) -> None:
        """Take the parts that `states` gave from among those of a snapshot."""
        for name in names:
            match name.split("."):
                case ["measures", task, aspect]:
                    self._boards[task, aspect].restore(read(name))
                case ["units", task]:
                    self._calibrations[task].restore(read(name))

    def _judge_sure_step(
        self, patent: Event, ranking: StoredRanking, confirmed: Confirmed
    ) -> Judgement | None:
        """None if no confirmed symbol reaches as deep as the step."""
        task, scheme = ranking.summary.task, self._tasks.scheme(ranking.summary.task)
        sure = [step.label for step in ranking.summary.path if step.sure]
        if not sure:
            return _verdict(None)
        met_at = max(patent.seq, confirmed.seq)
        true = scheme.current(*confirmed, met_at)
        step = next(iter(scheme.current(sure[-1:], patent.seq, met_at)), sure[-1])
        level = next((e for e in self._tasks.levels[task] if scheme.cut(step, e) == step), "full")
        cuts = scheme.at_level(true, level)
        return _verdict(step in cuts) if cuts else None

    def _is_right_unit(
        self, patent: Event, task: str, unit: StoredUnit, confirmed: Confirmed
    ) -> bool:
        """Whether any confirmed symbol belongs to it, by the table that named it."""
        table = self._unit_tables.get(task, unit.table)
        symbols = self._tasks.current(task, *confirmed, max(patent.seq, confirmed.seq))
        return unit.name in map(table.unit_of, symbols)


@cache
def _verdict(right: bool | None) -> Judgement:
    """A case with one true label. P@1 counts those that gave an answer, and recall the right."""
    order = np.array([[right is None]], np.int32)
    return judge([Case(order, [int(bool(right))], {"right": 0}, ["right", "none"])])[0]
