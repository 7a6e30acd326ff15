"""The counts and measures, kept from the journal's events and its stored rankings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from daemon.engine.evaluation.cases import Cases
from daemon.engine.evaluation.claims import Claims, first_label_verdict
from daemon.engine.evaluation.levels import LevelEvaluator
from daemon.engine.evaluation.route_windows import RouteWindows
from daemon.engine.evaluation.routers import Routers
from daemon.engine.state.history import History, Sets
from daemon.engine.state.labels import Labels
from daemon.engine.state.payload_cache import PayloadCache
from daemon.engine.state.tasks import Tasks
from daemon.engine.state.unit_tables import UnitTables
from daemon.store.journal import Event, Kind
from daemon.store.parts import State
from daemon.store.rankings import StoredRanking, Summary
from daemon.text.languages import known_language
from learners.evaluation.measures import ONE, P_AT_1, RELAXED_AP, Case, Judgement, judge
from learners.evaluation.near_misses import relaxed_average_precision
from learners.evaluation.scoreboard import Scoreboard
from learners.registry import LEARNERS

_COUNTERS = (
    "counts",
    "dead_letters",
    "routes",
    "routes_labelled",
    "routes_right",
    "learned",
    "skipped",
)


class Scored(NamedTuple):
    """A ranking that has just met its first label set."""

    patent: Event
    ranking: StoredRanking
    judgement: Judgement
    delay_seconds: float


class Seen(NamedTuple):
    """A history as one event left it. It may have moved on by the time the event is judged."""

    history: History
    versions: int
    before: Sets
    after: Sets

    @classmethod
    def adding(cls, history: History, event: Event) -> "Seen":
        before = history.sets
        history.add(event)
        return cls(history, len(history.patents), before, history.sets)


class _Change(NamedTuple):
    """A ranking whose confirmed set has come, changed or gone."""

    event: Event
    patent: Event
    ranking: StoredRanking
    old: Case | None
    new: Case | None


class Evaluator:
    """Counts are always current. Measures are brought up to date by `measure`, many at once."""

    def __init__(
        self, tasks: Tasks, labels: Labels, payloads: PayloadCache, unit_tables: UnitTables
    ) -> None:
        self._tasks = tasks
        self._labels = labels
        self._payloads = payloads
        self._cases = Cases(tasks, labels)
        self._unmeasured: defaultdict[str, list[_Change]] = defaultdict(list)
        self.counts: Counter[str] = Counter()
        self.dead_letters: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        """Patents that no task took when they first came, by language."""
        # These three are keyed by "task/route".
        self.routes: Counter[str] = Counter()
        self.routes_labelled: Counter[str] = Counter()
        self.routes_right: Counter[str] = Counter()
        self.learned: Counter[str] = Counter()
        self.last_label_at: float | None = None
        # These two are keyed by a ranking's `measured_as`.
        self.boards: defaultdict[str, Scoreboard] = defaultdict(partial(Scoreboard, len(LEARNERS)))
        self.boards.update({name: Scoreboard(len(LEARNERS)) for name in tasks})
        self.route_windows = defaultdict(RouteWindows, {name: RouteWindows() for name in tasks})
        self.levels = LevelEvaluator(tasks, self._cases, unit_tables)
        self.routers = Routers(Claims(tasks, self._cases, unit_tables))

    def note(self, event: Event, seen: Seen) -> None:
        """Count a patent or a label, and judge the first rankings whose set it changes."""
        is_patent = event.kind == Kind.PATENT
        (self._count_patent if is_patent else self._count_label)(event, seen)
        if not (seen.before or seen.after):
            return
        for patent, ranking in seen.history.first_rankings(self.comparable_rankings, seen.versions):
            if not is_patent:
                self._note_change(event, patent, ranking, seen)
            # A label may have waited for this patent.
            elif patent.seq == event.seq:
                self._note_change(event, patent, ranking, seen._replace(before={}))

    def count_ignored(self, event: Event) -> None:
        if event.head.get("ignored"):
            self.counts["ignored_schemes"] += event.head["ignored"]

    def precision_of_relatives(self, task: str) -> float:
        """The share of relatives' labels that were confirmed, from a start of four in five."""
        right, offered = (self.counts[f"relatives/{task}/{each}"] for each in ("right", "offered"))
        return (right + 4) / (offered + 5)

    def _count_patent(self, event: Event, seen: Seen) -> None:
        if seen.versions == 1:
            self.counts["patents"] += 1
            self.counts["awaiting_labels"] += not seen.after
            self.counts["awaiting_patents"] -= bool(seen.after)
            if "skipped" in event.head:
                self.skipped[known_language(event.head["lang"])] += 1
        for summary, _ in (
            () if "unranked" in event.head else self._payloads.get(event.seq).rankings
        ):
            self.routes[f"{summary.task}/{summary.route}"] += 1
            if self._is_comparable(summary):
                self.routers.note_patent(event, summary)
                self.route_windows[summary.measured_as].note_patent(event, summary)

    def _count_label(self, event: Event, seen: Seen) -> None:
        # All were decided on arrival, so that they never fall when a rebuild leaves labels out.
        if event.head["changed"]:
            self.counts["labels"] += 1
            self.last_label_at = event.at
        if event.head.get("too_late"):
            self.counts["labels_too_late"] += 1
        self.count_ignored(event)
        for scheme, count in event.head.get("unknown", {}).items():
            self.counts[f"unknown/{scheme}"] += count
        gained = bool(seen.after) - bool(seen.before)
        if seen.versions:
            self.counts["awaiting_labels"] -= gained
        else:
            self.counts["awaiting_patents"] += gained

    def measure(self, on_scored: Callable[[Scored], None] | None = None) -> None:
        self.levels.measure()
        unmeasured, self._unmeasured = self._unmeasured, defaultdict(list)
        for task, changes in unmeasured.items():
            judgements = self._judged(
                task, [c for each in changes for c in (each.old, each.new) if c]
            )
            for change in changes:
                old = next(judgements) if change.old else None
                new = next(judgements) if change.new else None
                self._count(change, old, new)
                if on_scored and new and not old and not change.ranking.summary.case:
                    delay = change.event.at - change.patent.at
                    on_scored(Scored(change.patent, change.ranking, new, delay))

    def states(self) -> dict[str, State]:
        counters: dict[str, Any] = {name: dict(getattr(self, name)) for name in _COUNTERS}
        boards = {f"measures.{name}": board.state() for name, board in self.boards.items()}
        return {
            "counts": counters | {"last_label_at": self.last_label_at},
            **boards,
            **self.levels.states(),
            "routers": self.routers.state(),
            "route_windows": {task: each.state() for task, each in self.route_windows.items()},
        }

    def restore(self, names: Collection[str], read: Callable[[str], Mapping[str, Any]]) -> None:
        state = read("counts")
        self.restore_counters(state, *_COUNTERS)
        self.last_label_at = state["last_label_at"]
        for name in names:
            if name.startswith("measures.") and name.count(".") == 1:
                self.boards[name.removeprefix("measures.")].restore(read(name))
        self.levels.restore(names, read)

    def restore_routing(self, read: Callable[[str], Mapping[str, Any]]) -> None:
        self.routers.restore(read("routers"))
        for task, own in read("route_windows").items():
            self.route_windows[task].restore(own)

    def restore_counters(self, state: Mapping[str, Any], *names: str) -> None:
        for name in names:
            getattr(self, name).update(state.get(name, {}))

    def comparable_rankings(self, patent: Event) -> Iterator[StoredRanking]:
        rankings = () if "unranked" in patent.head else self._payloads.get(patent.seq).rankings
        return (ranking for ranking in rankings if self._is_comparable(ranking.summary))

    def _is_comparable(self, summary: Summary) -> bool:
        """A rebuild may have dropped a ranking's task, or cut it to another level."""
        task = self._tasks.get(summary.task)
        return task is not None and (task.scheme, task.level) == (summary.scheme, summary.level)

    def _note_change(self, event: Event, patent: Event, ranking: StoredRanking, seen: Seen) -> None:
        summary = ranking.summary
        key = summary.scheme, summary.theme
        sets = seen.before.get(key), seen.after.get(key)
        if sets[0] == sets[1]:
            return
        self.levels.note(patent, ranking, *sets)
        old, new = (self._cases.of(patent, ranking, each) if each else None for each in sets)
        hunted = seen.history.confirmations.hunted
        fair = (
            (None, None) if each and each.seq in hunted else (each, case)
            for each, case in zip(sets, (old, new), strict=True)
        )
        self.routers.note_label(patent, ranking, *fair)
        if summary.case == "relative":
            self._count_offered(summary, old, -1)
            self._count_offered(summary, new, 1)
        if old or new:
            verdicts = (first_label_verdict(each, summary.served) for each in (old, new))
            self.route_windows[summary.measured_as].note_label(patent, summary, *verdicts)
            self._unmeasured[summary.task].append(_Change(event, patent, ranking, old, new))

    def _count_offered(self, summary: Summary, case: Case | None, sign: int) -> None:
        if case:
            offered = case.order[summary.served, : summary.selected[summary.served]].tolist()
            right = len({*offered} & {*case.true.values()})
            self.counts[f"relatives/{summary.task}/offered"] += sign * len(offered)
            self.counts[f"relatives/{summary.task}/right"] += sign * right

    def _judged(self, task: str, cases: Sequence[Case]) -> Iterator[Judgement]:
        parents = self._labels.parents[task]
        for case, judgement in zip(cases, judge(cases, len(LEARNERS)), strict=True):
            if parents:
                _credit_near_misses(judgement, case, parents)
            yield judgement

    def _count(self, change: _Change, old: Judgement | None, new: Judgement | None) -> None:
        """Take the old judgement back, and add the new one."""
        patent, summary = change.patent, change.ranking.summary
        board, route = self.boards[summary.measured_as], f"{summary.measured_as}/{summary.route}"
        for judgement, sign in ((old, -1), (new, 1)):
            if judgement:
                group = summary.theme or self._tasks.scheme(summary.task).section(
                    judgement.labels[0]
                )
                board.count(judgement, group, live=patent.head["live"], sign=sign)
                self.routes_labelled[route] += sign
                self.routes_right[route] += sign * judgement.sums.item(summary.served, P_AT_1)
        board.remember(f"{summary.theme} {patent.id}", new, first=old is None)


def _credit_near_misses(judgement: Judgement, case: Case, parents: Mapping[str, str]) -> None:
    for slot, selected in enumerate(case.selected):
        if selected >= 0:
            labels = [case.names[number] for number in case.order[slot].tolist()]
            relaxed = relaxed_average_precision(labels, list(case.true), parents)
            judgement.sums[slot, RELAXED_AP] = round(ONE * relaxed)
