"""A task's routes and their precision, in the windows `live` and `recent`."""

from collections import Counter, OrderedDict, deque
from collections.abc import Mapping
from typing import Any

from daemon.store.journal import Event
from daemon.store.rankings import Route, Summary
from learners.evaluation.scoreboard import RECENT_CASES
from learners.routing.threshold import Verdict

_Outcome = tuple[Route, bool, bool]
"""A labelled ranking's route and verdict."""


class RouteWindows:
    """`recent` holds the routes of the last 1,000 rankings, and the last 1,000 verdicts."""

    def __init__(self) -> None:
        self._live_routes: Counter[Route] = Counter()
        self._live_outcomes: Counter[_Outcome] = Counter()
        self._recent_routes: deque[Route] = deque(maxlen=RECENT_CASES)
        self._recent_outcomes: OrderedDict[tuple[int, str], _Outcome] = OrderedDict()

    def note_patent(self, patent: Event, summary: Summary) -> None:
        self._recent_routes.append(summary.route)
        if patent.head["live"]:
            self._live_routes[summary.route] += 1

    def note_label(
        self, patent: Event, summary: Summary, old: Verdict | None, new: Verdict | None
    ) -> None:
        recent, case, route = self._recent_outcomes, (patent.seq, summary.theme), summary.route
        if patent.head["live"]:
            self._live_outcomes.subtract([(route, *old)] if old else [])
            self._live_outcomes.update([(route, *new)] if new else [])
        if new is None:
            recent.pop(case, None)
        elif old is None or case in recent:
            recent[case] = route, *new
            if len(recent) > RECENT_CASES:
                recent.popitem(last=False)

    def figures(self) -> dict[str, dict[str, Any]]:
        recent = Counter(self._recent_routes), Counter(self._recent_outcomes.values())
        return {
            "live": _figures(self._live_routes, self._live_outcomes),
            "recent": _figures(*recent),
        }

    def state(self) -> dict[str, Any]:
        return {
            "live_routes": dict(self._live_routes),
            "live_outcomes": list(self._live_outcomes.items()),
            "recent_routes": list(self._recent_routes),
            "recent_outcomes": list(self._recent_outcomes.items()),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self._live_routes.update(state["live_routes"])
        self._live_outcomes.update({tuple(key): n for key, n in state["live_outcomes"]})
        self._recent_routes.extend(state["recent_routes"])
        self._recent_outcomes.update({tuple(k): tuple(v) for k, v in state["recent_outcomes"]})


def _figures(routes: Counter[Route], outcomes: Counter[_Outcome]) -> dict[str, Any]:
    """Where `auto` patents get few labels or none, the audit sample speaks for them."""
    auto, audit = (
        Counter({Verdict(*key[1:]): n for key, n in outcomes.items() if key[0] == route})
        for route in ("auto", "audit")
    )
    sample = max(auto, audit, key=Counter.total)
    cases = sample.total()
    right, main = (sum(n for verdict, n in sample.items() if verdict[at]) for at in range(2))
    return {
        "auto": routes["auto"],
        "auto_share": routes["auto"] / max(routes.total(), 1),
        "auto_cases": cases,
        "auto_precision": right / cases if cases else None,
        "auto_main_precision": main / cases if cases else None,
    }
