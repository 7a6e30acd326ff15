"""The counts and measures, kept from the journal's events and its stored rankings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from daemon.engine.catalogue import Catalogue
from daemon.engine.history import Confirmed, Sets
from daemon.engine.packing import LEARNERS, StoredRanking
from daemon.engine.payloads import Payloads
from daemon.engine.rules import Rules
from daemon.store.journal import Event, Kind
from daemon.store.parts import State
from learners.measures import ONE, P_AT_1, RELAXED_AP, Case, Judgement, judge
from learners.near_misses import relaxed_average_precision
from learners.scoreboard import Scoreboard

_COUNTERS = ("counts", "dead_letters", "routes", "routes_labelled", "routes_right", "learned")


@dataclass(slots=True)
class Note:
    """A patent or label event, with its history as it stood then."""

    event: Event
    patents: Sequence[Event]
    before: Sets
    after: Sets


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

    def note(self, notes: Iterable[Note]) -> None:
        by_task = defaultdict(list)
        for note in notes:
            if note.event.kind == Kind.PATENT:
                self._note_patent(note)
            else:
                self._note_label(note)
            for meeting in self._meetings(note) if note.after or note.before else ():
                by_task[meeting.ranking.summary.task].append(meeting)
        for task, meetings in by_task.items():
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

    def _note_patent(self, note: Note) -> None:
        event, patents, sets = note.event, note.patents, note.after
        if len(patents) == 1:
            self.counts["patents"] += 1
            self.counts["awaiting_labels"] += not sets
            self.counts["awaiting_patents"] -= bool(sets)
        for ranking in self._payloads.get(event.seq).rankings:
            summary = ranking.summary
            self.routes[f"{summary.task}/{summary.route}"] += 1

    def _note_label(self, note: Note) -> None:
        event, patents, before, after = note.event, note.patents, note.before, note.after
        # Decided on arrival, so that this counter never falls when a rebuild leaves labels out.
        if event.head["changed"]:
            self.counts["labels"] += 1
            self.last_label_at = event.at
        gained = bool(after) - bool(before)
        if patents:
            self.counts["awaiting_labels"] -= gained
        else:
            self.counts["awaiting_patents"] += gained

    def _meetings(self, note: Note) -> list[_Meeting]:
        event, before, after = note.event, note.before, note.after
        meetings, is_patent = [], event.kind == Kind.PATENT
        for patent, ranking in self._first_rankings(note.patents):
            key = ranking.summary.scheme, ranking.summary.theme
            old, new = None if is_patent else before.get(key), after.get(key)
            if old == new or (is_patent and patent is not event):
                continue
            taken_back = old and self._case(patent, ranking, old)
            if taken_back:
                meetings.append(_Meeting(event, patent, ranking, taken_back, -1, False))
            if new and (case := self._case(patent, ranking, new)):
                meetings.append(_Meeting(event, patent, ranking, case, 1, bool(taken_back)))
        return meetings

    def _first_rankings(self, patents: Sequence[Event]) -> Iterable[tuple[Event, StoredRanking]]:
        first: dict[tuple[str, str], tuple[Event, StoredRanking]] = {}
        for patent in patents:
            for ranking in self._payloads.get(patent.seq).rankings:
                summary = ranking.summary
                # A rebuild may have dropped the task, or cut it to another level.
                if self._cuts.get(summary.task) == (summary.scheme, summary.level):
                    first.setdefault((summary.task, summary.theme), (patent, ranking))
        return first.values()

    def _case(self, patent: Event, ranking: StoredRanking, confirmed: Confirmed) -> Case | None:
        (summary, order), rules = ranking, self._rules
        # Both sides are read in the scheme that held when they met.
        task, ranked_at, met_at = summary.task, patent.seq, max(patent.seq, confirmed.seq)
        true = rules.at_level(task, rules.current(task, *confirmed, met_at))
        if not true:
            return None
        table = self._catalogue.symbols(summary.scope)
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
