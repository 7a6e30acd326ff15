"""The answers in a stored ranking that may go unchecked, and whether they were right."""

from collections.abc import Collection, Iterator

from daemon.engine.evaluation.cases import Cases
from daemon.engine.state.history import Confirmed
from daemon.engine.state.tasks import Tasks
from daemon.engine.state.unit_tables import UnitTables
from daemon.store.journal import Event
from daemon.store.rankings import PROBABILITY_STEPS, StoredRanking, StoredStep, Summary
from learners.evaluation.measures import Case
from learners.routing.router import FIRST, Claim
from learners.routing.threshold import Verdict

UNIT = "unit"
_MAIN, _OTHER, _WRONG = Verdict(True, True), Verdict(True, False), Verdict(False, False)


def sure_at(level: str) -> str:
    """Name the kind of answer of a path's step. That of an upper level's route is the level."""
    return f"sure {level}"


def first_label_verdict(case: Case | None, slot: int) -> Verdict | None:
    if case is None or not case.order.size:
        return None
    return _verdict(case.order.item(slot, 0), case.true.values())


class Claims:
    def __init__(self, tasks: Tasks, cases: Cases, unit_tables: UnitTables) -> None:
        self._tasks = tasks
        self._cases = cases
        self._unit_tables = unit_tables

    def of(self, summary: Summary) -> list[Claim]:
        claims = []
        if summary.probabilities:
            claims.append(_claim(FIRST, summary.probabilities[0], summary.route != "review"))
        for level, route, _, probabilities, _ in summary.levels or ():
            claims += [_claim(level, first, route != "review") for first in probabilities[:1]]
        if summary.path:
            steps = self._steps(summary)
            claims += [_claim(sure_at(level), s.probability, s.sure) for level, s in steps]
        if summary.unit and summary.unit.name:
            claims.append(_claim(UNIT, summary.unit.probability, summary.unit.sure))
        return claims

    def verdicts(
        self, patent: Event, ranking: StoredRanking, confirmed: Confirmed | None, case: Case | None
    ) -> dict[str, Verdict | None]:
        """By kind. None where no confirmed symbol reaches as deep as the answer."""
        summary = ranking.summary
        found = {FIRST: first_label_verdict(case, summary.served)}
        if not (confirmed and (summary.levels is not None or summary.unit)):
            return found
        scheme, met_at = self._tasks.scheme(summary.task), max(patent.seq, confirmed.seq)
        true = scheme.current(*confirmed, met_at)
        for upper in ranking.upper_levels():
            upper_case = self._cases.of(patent, upper, confirmed)
            found[upper.summary.level] = first_label_verdict(upper_case, 0)
        for level, step in self._steps(summary):
            (label, *_) = scheme.current([step.label], patent.seq, met_at) or [step.label]
            found[sure_at(level)] = _verdict(label, scheme.at_level(true, level))
        if summary.unit:
            table = self._unit_tables.get(summary.task, summary.unit.table)
            found[UNIT] = _verdict(summary.unit.name, [*map(table.unit_of, true)])
        return found

    def _steps(self, summary: Summary) -> Iterator[tuple[str, StoredStep]]:
        """Yield each level's step, up to the deepest sure one, which is the one taken on trust."""
        scheme, steps = self._tasks.scheme(summary.task), {s.label: s for s in summary.path}
        for level in reversed(self._tasks.levels[summary.task] if steps else ()):
            if step := steps.get(scheme.cut(summary.path[-1].label, level) or ""):
                yield level, step
                if step.sure:
                    return


def _claim(kind: str, steps: int, unchecked: bool) -> Claim:
    return Claim(kind, steps / PROBABILITY_STEPS, unchecked)


def _verdict(answer: object, true: Collection[object]) -> Verdict | None:
    if answer not in true:
        return _WRONG if true else None
    return _MAIN if answer == next(iter(true)) else _OTHER
