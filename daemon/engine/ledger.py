"""The counts and measures, kept from the journal's events and its stored rankings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from daemon.engine.catalogue import Catalogue
from daemon.engine.history import Confirmed, Sets, Taught
from daemon.engine.packing import LEARNERS, StoredRanking
from daemon.engine.payloads import Payloads
from daemon.engine.rules import Rules, Scope
from daemon.store.journal import Event
from daemon.store.parts import State
from learners.measures import ONE, P_AT_1, RELAXED_AP, Case, Judgement, judge
from learners.near_misses import relaxed_average_precision
from learners.scoreboard import Scoreboard

_COUNTERS = ("counts", "dead_letters", "routes", "routes_labelled", "routes_right", "learned")


@dataclass(slots=True)
class Note:
    """A patent or label event, with its history as it stood then."""

    event: Event
    is_patent: bool
    patents: Sequence[Event]
    before: Sets
    after: Sets
    taught: Mapping[Scope, Taught]


@dataclass(slots=True)
class Scored:
    """A ranking that has just met its first label set."""

    patent: Event
    ranking: StoredRanking
    judgement: Judgement
    delay_seconds: float


@dataclass(slots=True)
class _Meeting:
    """A ranking and a confirmed set, to be counted or, with sign -1, taken back."""

    event: Event
    patent: Event
    ranking: StoredRanking
    case: Case
    sign: int
    replaces: bool
    """Whether the meeting before this one took back the ranking's earlier set."""


class Ledger:
    def __init__(self, rules: Rules, catalogue: Catalogue, payloads: Payloads) -> None:
        self._rules = rules
        self._catalogue = catalogue
        self._payloads = payloads
        self._cuts = {name: (task.scheme, task.level) for name, task in rules.tasks.items()}
        self.counts: Counter[str] = Counter()
        self.dead_letters: Counter[str] = Counter()
        # These three are keyed by "task/route".
        self.routes: Counter[str] = Counter()
        self.routes_labelled: Counter[str] = Counter()
        self.routes_right: Counter[str] = Counter()
        self.learned: Counter[str] = Counter()
        self.last_label_at: float | None = None
        self.boards = {name: Scoreboard(len(LEARNERS)) for name in rules.tasks}
        self.listener: Callable[[Scored], None] | None = None

    def note(self, notes: Sequence[Note]) -> None:
        self._count_patents([note for note in notes if note.is_patent])
        self._count_labels([note for note in notes if not note.is_patent])
        by_task: defaultdict[str, list[_Meeting]] = defaultdict(list)
        for note in notes:
            if note.after or note.before:
                self._add_meetings(note, by_task)
        for task, meetings in by_task.items():
            if meetings:
                self._score(task, meetings)

    def states(self) -> dict[str, State]:
        counters: dict[str, Any] = {name: dict(getattr(self, name)) for name in _COUNTERS}
        boards = {f"measures.{name}": board.state() for name, board in self.boards.items()}
        return {"counts": counters | {"last_label_at": self.last_label_at}, **boards}

    def restore(self, read: Callable[[str], Mapping[str, Any]]) -> None:
        state = read("counts")
        for name in _COUNTERS:
            setattr(self, name, Counter(state[name]))
        self.last_label_at = state["last_label_at"]
        for name, board in self.boards.items():
            board.restore(read(f"measures.{name}"))

    def _count_patents(self, notes: Sequence[Note]) -> None:
        if labelled := [bool(note.after) for note in notes if len(note.patents) == 1]:
            self.counts["patents"] += len(labelled)
            self.counts["awaiting_labels"] += labelled.count(False)
            self.counts["awaiting_patents"] -= labelled.count(True)
        self.routes.update(
            f"{summary.task}/{summary.route}"
            for note in notes
            for summary, _ in self._payloads.get(note.event.seq).rankings
        )

    def _count_labels(self, notes: Sequence[Note]) -> None:
        # Decided on arrival, so that this counter never falls when a rebuild leaves labels out.
        if changes := [note.event for note in notes if note.event.head["changed"]]:
            self.counts["labels"] += len(changes)
            self.last_label_at = changes[-1].at
        for note in notes:
            gained = bool(note.after) - bool(note.before)
            if note.patents:
                self.counts["awaiting_labels"] -= gained
            else:
                self.counts["awaiting_patents"] += gained

    def _add_meetings(self, note: Note, by_task: Mapping[str, list[_Meeting]]) -> None:
        """Only a model's first ranking of a patent meets its sets."""
        event, before, after, ranked = note.event, note.before, note.after, set()
        for patent in note.patents:
            for ranking in self._payloads.get(patent.seq).rankings:
                task, theme, scheme, level = ranking.summary[:4]
                old = None if note.is_patent else before.get((scheme, theme))
                new = after.get((scheme, theme))
                # A rebuild may have dropped the task, or cut it to another level.
                if old == new or self._cuts.get(task) != (scheme, level) or (task, theme) in ranked:
                    continue
                ranked.add((task, theme))
                if note.is_patent and patent is not event:
                    continue
                meetings, taken_back = by_task[task], old and self._case(note, patent, ranking, old)
                if taken_back:
                    meetings.append(_Meeting(event, patent, ranking, taken_back, -1, False))
                if new and (case := self._case(note, patent, ranking, new)):
                    meetings.append(_Meeting(event, patent, ranking, case, 1, bool(taken_back)))

    def _case(
        self, note: Note, patent: Event, ranking: StoredRanking, confirmed: Confirmed
    ) -> Case | None:
        (summary, order), rules = ranking, self._rules
        # Both sides are read in the scheme that held when they met.
        task, ranked_at, met_at = summary.task, patent.seq, max(patent.seq, confirmed.seq)
        scope, symbols = summary.scope, rules.current(task, *confirmed, met_at)
        # The history has already cut these, unless a revision came between.
        if (taught := note.taught.get(scope)) and taught.symbols is symbols:
            true = taught.labels
        else:
            true = rules.at_level(task, symbols)
        if not true:
            return None
        table = self._catalogue.symbols(scope)
        if summary.known_symbols > len(table.names):
            table.refresh()
        names, numbers, revisions = table.names, table.numbers, rules.revisions[task]
        if revisions and any(ranked_at <= each.seq < met_at for each in revisions):
            renamed = [self._renamed(task, names[n], ranked_at, met_at) for n in order.flat]
            numbers = {name: number for number, name in enumerate(dict.fromkeys(renamed))}
            names = list(numbers)
            order = np.array([numbers[name] for name in renamed], np.int32).reshape(order.shape)
        return Case(order, summary.selected, {each: numbers.get(each, -1) for each in true}, names)

    def _score(self, task: str, meetings: Sequence[_Meeting]) -> None:
        judgements = judge([meeting.case for meeting in meetings])
        board, parents = self.boards[task], self._catalogue.parents[task]
        replaced = [*(meeting.replaces for meeting in meetings[1:]), False]
        for meeting, judgement, is_replaced in zip(meetings, judgements, replaced, strict=True):
            patent, summary, sign = meeting.patent, meeting.ranking.summary, meeting.sign
            if parents:
                _relax(judgement, meeting.case, parents)
            group = summary.theme or judgement.labels[0][0]
            board.count(judgement, group, live=patent.head["live"], sign=sign)
            route = f"{task}/{summary.route}"
            self.routes_labelled[route] += sign
            self.routes_right[route] += sign * judgement.sums.item(summary.served, P_AT_1)
            if not is_replaced:
                kept, first = (judgement, not meeting.replaces) if sign > 0 else (None, False)
                board.remember(f"{summary.theme} {patent.id}", kept, first=first)
            if self.listener and sign > 0 and not meeting.replaces:
                delay = meeting.event.at - patent.at
                self.listener(Scored(patent, meeting.ranking, judgement, delay))

    def _renamed(self, task: str, label: str, ranked_at: int, met_at: int) -> str:
        successors = self._rules.current(task, [label], ranked_at, met_at)
        return next(iter(self._rules.at_level(task, successors)), label)


def _relax(judgement: Judgement, case: Case, parents: Mapping[str, str]) -> None:
    for slot, selected in enumerate(case.selected):
        if selected >= 0:
            labels = [case.names[number] for number in case.order[slot].tolist()]
            relaxed = relaxed_average_precision(labels, list(case.true), parents)
            judgement.sums[slot, RELAXED_AP] = round(ONE * relaxed)
