"""The counts and measures, kept from the journal's events and its stored rankings."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from daemon.engine.catalogue import Catalogue
from daemon.engine.history import Confirmed, Sets
from daemon.engine.packing import LEARNERS, StoredRanking
from daemon.engine.payloads import Payloads
from daemon.engine.rules import Rules
from daemon.store.journal import Event, Kind
from daemon.store.parts import State
from learners.measures import ONE, P_AT_1, RELAXED_AP, Judgement, Scoreboard, judge
from learners.near_misses import relaxed_average_precision

_COUNTERS = ("counts", "dead_letters", "routes", "routes_labelled", "routes_right", "learned")


class Note(NamedTuple):
    """A patent or label event, with its history as it stood then."""

    event: Event
    patents: Sequence[Event]
    before: Sets
    after: Sets


class Scored(NamedTuple):
    """A ranking that has just met its first label set."""

    patent: Event
    ranking: StoredRanking
    names: Sequence[str]
    true: Sequence[str]
    judgement: Judgement
    delay_seconds: float


class Ledger:
    def __init__(self, rules: Rules, catalogue: Catalogue, payloads: Payloads) -> None:
        self._rules = rules
        self._catalogue = catalogue
        self._payloads = payloads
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

    def note(self, note: Note) -> None:
        if note.event.kind == Kind.PATENT:
            self._note_patent(note)
        else:
            self._note_label(note)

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
        for summary, _ in self._payloads.get(event.seq).rankings:
            self.routes[f"{summary.task}/{summary.route}"] += 1
        if sets:
            for patent, ranking in self._first_rankings(patents):
                if patent is event:
                    self._rescore(event, patent, ranking, {}, sets)

    def _note_label(self, note: Note) -> None:
        event, patents, before, after = note
        # Decided on arrival, so that this counter never falls when a rebuild leaves labels out.
        if event.head["changed"]:
            self.counts["labels"] += 1
            self.last_label_at = event.at
        gained = bool(after) - bool(before)
        if patents:
            self.counts["awaiting_labels"] -= gained
        else:
            self.counts["awaiting_patents"] += gained
        if after != before:
            for patent, ranking in self._first_rankings(patents):
                self._rescore(event, patent, ranking, before, after)

    def _first_rankings(self, patents: Sequence[Event]) -> list[tuple[Event, StoredRanking]]:
        first: dict[tuple[str, str], tuple[Event, StoredRanking]] = {}
        for patent in patents:
            for ranking in self._payloads.get(patent.seq).rankings:
                summary, task = ranking.summary, self._rules.tasks.get(ranking.summary.task)
                # A rebuild may have dropped the task, or cut it to another level.
                if task and (task.scheme, task.level) == (summary.scheme, summary.level):
                    first.setdefault((summary.task, summary.theme), (patent, ranking))
        return list(first.values())

    def _rescore(
        self, event: Event, patent: Event, ranking: StoredRanking, before: Sets, after: Sets
    ) -> None:
        summary = ranking.summary
        key = summary.scheme, summary.theme
        if before.get(key) == after.get(key):
            return
        old = self._count(patent, ranking, before[key], -1) if key in before else None
        new = self._count(patent, ranking, after[key], 1) if key in after else None
        case = f"{summary.theme} {patent.id}"
        self.boards[summary.task].remember(case, new[0] if new else None, first=not old)
        if self.listener and new and not old:
            names = self._catalogue.symbols(summary.scope).names
            self.listener(Scored(patent, ranking, names, new[1], new[0], event.at - patent.at))

    def _count(
        self, patent: Event, ranking: StoredRanking, confirmed: Confirmed, sign: int
    ) -> tuple[Judgement, Sequence[str]] | None:
        summary, rules = ranking.summary, self._rules
        # Both sides are read in the scheme that held when they met.
        met_at = max(patent.seq, confirmed.seq)
        true = rules.at_level(summary.task, rules.current(summary.task, *confirmed, met_at))
        if not true:
            return None
        judgement = self._judge(ranking, true, patent.seq, met_at)
        group = summary.theme or true[0][0]
        self.boards[summary.task].count(judgement, group, live=patent.head["live"], sign=sign)
        route = f"{summary.task}/{summary.route}"
        self.routes_labelled[route] += sign
        self.routes_right[route] += sign * int(judgement.sums[summary.served, P_AT_1])
        return judgement, true

    def _judge(
        self, ranking: StoredRanking, true: Sequence[str], ranked_at: int, met_at: int
    ) -> Judgement:
        summary, order = ranking
        table = self._catalogue.symbols(summary.scope)
        if summary.known_symbols > len(table.names):
            table.refresh()
        names, numbers = table.names, table.numbers
        revisions = self._rules.revisions[summary.task]
        if revisions and any(ranked_at <= each.seq < met_at for each in revisions):
            renamed = [self._renamed(summary.task, names[n], ranked_at, met_at) for n in order.flat]
            numbers = {name: number for number, name in enumerate(dict.fromkeys(renamed))}
            names = list(numbers)
            order = np.array([numbers[name] for name in renamed], np.int32).reshape(order.shape)
        selected = np.array(summary.selected, np.int32)
        judgement = judge(order, selected, {label: numbers.get(label, -1) for label in true}, names)
        if parents := self._catalogue.parents[summary.task]:
            for slot in np.flatnonzero(selected >= 0):
                labels = [names[number] for number in order[slot].tolist()]
                relaxed = relaxed_average_precision(labels, true, parents)
                judgement.sums[slot, RELAXED_AP] = round(ONE * relaxed)
        return judgement

    def _renamed(self, task: str, label: str, ranked_at: int, met_at: int) -> str:
        successors = self._rules.current(task, [label], ranked_at, met_at)
        return next(iter(self._rules.at_level(task, successors)), label)
