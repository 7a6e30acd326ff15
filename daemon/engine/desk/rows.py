"""Which tasks a patent waits for, and what the queue keeps of each one's suggestion."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import orjson

from daemon.engine.classifier import Classifier
from daemon.engine.ingest.predictor import Answer
from daemon.engine.ingest.questions import Subject, known_of
from daemon.engine.portfolio.standing import is_held, selected_by, settling_relative
from daemon.engine.state.evidence import Evidence
from daemon.engine.state.history import History
from daemon.engine.state.tasks import THEME_LENGTH
from daemon.schemes.own import exclusive
from daemon.store.rankings import PROBABILITY_STEPS, Scope, StoredRanking, in_steps

ANY_TASK = ""
STEP, AFTER_STEP = "\x1e", "\x1f"
"""Ends each step of a place. No label holds either character."""
BETWEEN_PLACES = "\x1d"
_CACHED_PLACES = 2**14
_CHANCES_KEPT, _CHANCES_KEPT_OF_OWN = 5, 30

Chances = list[tuple[str, float]]


class Suggested(NamedTuple):
    """The columns that follow the model."""

    shown: str | None = None
    """The task whose suggestion this is."""
    certainty: int = 0
    margin: int = PROBABILITY_STEPS + 1
    """How far the first suggestion leads; the least is the most worth asking about."""
    place: str | None = None
    unit: str | None = None
    known: str = ""
    """The places of the known symbols, each after `BETWEEN_PLACES`."""
    selected: str = "[]"
    chances: str = "[]"
    """The leading labels with their probabilities; then those of upper levels, marked with 1."""


class Rows:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self.locate = lru_cache(_CACHED_PLACES)(self._locate)

    def as_stored(self, history: History, relatives: Sequence[History]) -> dict[str, Suggested]:
        """Return a patent's rows by task, from the rankings that it got when it came."""
        if not is_held(history):
            return {}
        rankings = self._rankings(history)
        labelled = {s for s in rankings if self._is_labelled(history, relatives, s)}
        shallow = {s for s in rankings.keys() - labelled if history.symbols(*s)}
        auto = {s for s, ranking in rankings.items() if ranking and ranking.summary.route == "auto"}
        waiting = [s for s in rankings if s in shallow or s not in labelled | auto]
        rows = _by_task(self._stored(history, scope, rankings[scope]) for scope in waiting)
        if not rankings:
            tasks = self._classifier.tasks
            is_settled = history.sets or any(settling_relative(tasks, relatives, t) for t in tasks)
            return {} if is_settled else {ANY_TASK: Suggested()}
        if labelled and not shallow:
            return rows
        # A task that has yet to learn its first label does not hold back what another routed.
        if shallow or not auto or any(each.place for each in rows.values()):
            rows[ANY_TASK] = foremost(rows.values())
        return rows

    def of_today(self, history: History, answers: Iterable[Answer]) -> dict[str, Suggested]:
        waiting = (each for each in answers if not history.is_finished(*each.scope))
        return _by_task(self._of_answer(history, each) for each in waiting)

    def _is_labelled(self, history: History, relatives: Sequence[History], scope: Scope) -> bool:
        tasks = self._classifier.tasks
        if history.symbols(*scope):
            return history.is_finished(*scope)
        if tasks.scheme(scope.task).is_own:
            return bool(settling_relative(tasks, relatives, scope.task))
        # A back-file that one office's scheme has classified is not work for the others.
        is_loaded = history.patents[-1].head.get("unranked")
        schemes = (tasks.schemes.get(name) for name, _ in history.sets)
        return bool(is_loaded) and any(each and not each.is_own for each in schemes)

    def _rankings(self, history: History) -> dict[Scope, StoredRanking | None]:
        """Return the newest version's. A task that a rebuild added since has none."""
        tasks, patent = self._classifier.tasks, history.patents[-1]
        found: dict[Scope, StoredRanking | None]
        found = dict.fromkeys(tasks.scopes_to_rank(patent.head["lang"], ()))
        for ranking in self._classifier.payloads.get(patent.seq).rankings:
            summary = ranking.summary
            if summary.task in tasks and tasks[summary.task].scheme == summary.scheme:
                found[summary.scope] = ranking
        return found

    def _stored(self, history: History, scope: Scope, ranking: StoredRanking | None) -> Suggested:
        if not ranking:
            return self._suggested(history, scope.task, [], [])
        summary, names = ranking.summary, self._classifier.labels.symbols(scope).names
        selected = summary.selected[summary.served]
        order = ranking.order[summary.served, : max(selected, _CHANCES_KEPT)].tolist()
        best = [names[number] for number in order]
        steps = summary.probabilities[:_CHANCES_KEPT]
        chances = [(label, p / PROBABILITY_STEPS) for label, p in zip(best, steps, strict=False)]
        row = self._suggested(history, scope.task, exclusive(best[:selected]), chances)
        # The unit that was published holds until its table is replaced.
        table_now = self._classifier.schemes.in_force.units.get(scope.task)
        is_current = summary.unit and summary.unit.table == table_now
        return row._replace(unit=summary.unit.name) if summary.unit and is_current else row

    def _of_answer(self, history: History, answer: Answer) -> Suggested:
        task = answer.scope.task
        is_own = self._classifier.tasks.scheme(task).is_own
        kept = _CHANCES_KEPT_OF_OWN if is_own else _CHANCES_KEPT
        above = [(*p, 1) for each in (answer.levels or {}).values() for p in _chances(each, kept)]
        row = self._suggested(history, task, selected_by(answer), _chances(answer, kept), above)
        return row._replace(unit=answer.unit.name) if answer.unit else row

    def _suggested(
        self,
        history: History,
        task: str,
        selected: Sequence[str],
        chances: Chances,
        above: Sequence[tuple[str, float, int]] = (),
    ) -> Suggested:
        symbols = known_symbols(self._classifier, history, task)
        known = "".join(BETWEEN_PLACES + self.locate(task, each)[0] for each in symbols)
        if not chances:
            place, unit = self.locate(task, symbols[0]) if symbols else (None, None)
            return Suggested(task, place=place, unit=unit, known=known)
        first, second = chances[0][1], chances[1][1] if len(chances) > 1 else 0
        # Two likely labels are no rivals, since a patent may have both.
        margin = in_steps(max(0, first - min(second, 1 - first)))
        lists = (orjson.dumps(each).decode() for each in (selected, [*chances, *above]))
        place, unit = self.locate(task, chances[0][0])
        return Suggested(task, in_steps(first), margin, place, unit, known, *lists)

    def _locate(self, task: str, label: str) -> tuple[str, str | None]:
        """Return a label's place, which starts with that of each ancestor, and its unit."""
        scheme = self._classifier.tasks.scheme(task)
        theme = [label[:THEME_LENGTH]] if scheme.by_theme else []
        steps = dict.fromkeys([*theme, *scheme.ancestors(label), label])
        units = self._classifier.schemes.units.get(task)
        return "".join(step + STEP for step in steps), units.of(scheme, label) if units else None


def known_symbols(classifier: Classifier, history: History, task: str) -> Sequence[str]:
    subject = Subject(history.id, history.lang, history, None, Evidence.stored(history), ())
    return known_of(classifier, subject, Scope(task))


def foremost(rows: Iterable[Suggested]) -> Suggested:
    """Return the row that stands for all of a patent's tasks: the least certain that has a unit."""
    return min(
        rows,
        key=lambda row: (not row.known, not row.place, not row.unit, row.certainty),
        default=Suggested(),
    )


def unpacked(chances: str) -> dict[str, float]:
    """Return the probabilities at the task's own level."""
    return {label: chance for label, chance, *is_above in orjson.loads(chances) if not is_above}


def symbols_at(places: str) -> list[str]:
    return [place.split(STEP)[-2] for place in places.split(BETWEEN_PLACES)[1:]]


def _by_task(rows: Iterable[Suggested]) -> dict[str, Suggested]:
    """Of an F-term task's themes, the least certain one is kept."""
    return {row.shown or "": row for row in sorted(rows, key=lambda row: -row.certainty)}


def _chances(answer: Answer, most: int) -> Chances:
    order = answer.rankings.order[answer.served, :most].tolist()
    probabilities = answer.rankings.probability[answer.served, :most].tolist()
    pairs = zip(order, probabilities, strict=True)
    return [(answer.names[label], round(probability, 6)) for label, probability in pairs]
