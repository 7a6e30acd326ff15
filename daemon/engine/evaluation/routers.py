"""A router for each model and language, taught by stored rankings as their labels come."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from daemon.config import Settings
from daemon.engine.evaluation.claims import Claims
from daemon.engine.state.history import Confirmed
from daemon.store.journal import Event
from daemon.store.parts import State
from daemon.store.rankings import CaseKind, Scope, StoredRanking, Summary
from daemon.text.languages import UNDETERMINED, known_language
from learners.evaluation.measures import Case
from learners.routing.drift import Signals
from learners.routing.router import Cause, Router
from learners.routing.threshold import Target

log = logging.getLogger(__name__)

Admits = Callable[[str, float], bool]
"""Whether an answer of this kind and probability may go unchecked."""
_Key = tuple[str, str, str]
"""Task, theme, and language with the kind of case if there is one."""
_NAMED_PLACES = 5


class Routers:
    """Unlike the measures they are never behind, since the next patent's route depends on them."""

    def __init__(self, claims: Claims) -> None:
        self._claims = claims
        self._routers: defaultdict[_Key, Router] = defaultdict(Router)
        self._touched: set[_Key] = set()
        self._questioned: set[Router] = set()
        self._logged: dict[_Key, Cause | None] = {}
        self._targets: dict[str, Target] = {}

    def configure(self, settings: Settings) -> None:
        self._targets = {
            name: Target(task.selection.target_precision, task.selection.target_label == "main")
            for name, task in settings.tasks.items()
        }

    def gate(self, scope: Scope, lang: str, case: CaseKind, in_stream: bool) -> Admits:
        """Unidentified languages are a mixture, in which one would lend evidence to another."""
        router = self._routers.get(_key(scope, lang, case))
        if router is None or known_language(lang) == UNDETERMINED:
            return lambda *_: False
        return partial(router.admits, self._targets[scope.task], in_stream)

    def note_patent(self, patent: Event, summary: Summary) -> None:
        if claims := self._claims.of(summary):
            probability = summary.probabilities[0] if summary.probabilities else -1
            signals = Signals(probability, summary.similarity, summary.length)
            router = self._router(_key(summary.scope, patent.head["lang"], summary.case))
            router.note_patent(patent.seq, signals, claims)

    def note_question(
        self, scope: Scope, lang: str, case: CaseKind, position: int, signals: Signals
    ) -> None:
        """Watch a patent that is not journalled. Only for a reader, whose routers are its own."""
        router = self._router(_key(scope, lang, case))
        # Questions cannot end a suspension that the journal began.
        if router in self._questioned or router.suspension(self._targets[scope.task]) is None:
            self._questioned.add(router)
            router.note_patent(position, signals, ())

    def note_label(
        self,
        patent: Event,
        ranking: StoredRanking,
        old: tuple[Confirmed | None, Case | None],
        new: tuple[Confirmed | None, Case | None],
    ) -> None:
        """Note that a ranking's confirmed set has come, changed or gone."""
        summary = ranking.summary
        if not (claims := self._claims.of(summary)):
            return
        router = self._router(_key(summary.scope, patent.head["lang"], summary.case))
        before = self._claims.verdicts(patent, ranking, *old) if old[0] else {}
        after = self._claims.verdicts(patent, ranking, *new)
        if new[0] and not old[0]:
            router.note_first_label(patent.seq)
        target = self._targets[summary.task]
        for claim in claims:
            kind = claim.kind
            router.note_verdict(patent.seq, claim, before.get(kind), after.get(kind), target)

    def suspension(self, task: str) -> str | None:
        """Word the reasons, naming the themes and languages if the task has several."""
        own = self._of(task)
        places: defaultdict[Cause, list[str]] = defaultdict(list)
        for place, router in own.items():
            if cause := router.suspension(self._targets[task]):
                places[cause].append(place)
        reasons = (f"{c} ({_listed(p)})" if len(own) > 1 else str(c) for c, p in places.items())
        return "; ".join(reasons) or None

    def thresholds(self, task: str) -> dict[str, dict[str, Any]]:
        """By theme and language, then by kind of answer; without those that admit nothing."""
        found = {
            place: {kind: each._asdict() for kind, each in estimates.items() if each}
            for place, router in self._of(task).items()
            if (estimates := router.estimates(self._targets[task]))
        }
        return {place: kinds for place, kinds in found.items() if kinds}

    def log_changes(self) -> None:
        """Called for new input only, so that a replay of the journal logs nothing."""
        for key in sorted(self._touched):
            cause = self._routers[key].suspension(self._targets[key[0]])
            if cause and cause != self._logged.get(key):
                log.warning("auto is suspended for %s (%s): %s", key[0], _place(key), cause)
            elif not cause and self._logged.get(key):
                log.info("auto has resumed for %s (%s)", key[0], _place(key))
            self._logged[key] = cause
        self._touched.clear()

    def state(self) -> State:
        state: dict[str, Any] = {"keys": list(self._routers)}
        for at, router in enumerate(self._routers.values()):
            state |= {f"{at}/{name}": value for name, value in router.state().items()}
        return state

    def restore(self, state: Mapping[str, Any]) -> None:
        own: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for key, value in state.items():
            at, _, name = key.partition("/")
            own[at][name] = value
        for place, (task, theme, lang) in enumerate(state["keys"]):
            self._router((task, theme, lang)).restore(own[str(place)])

    def _router(self, key: _Key) -> Router:
        self._touched.add(key)
        return self._routers[key]

    def _of(self, task: str) -> dict[str, Router]:
        own = (key for key in self._routers if key[0] == task and _may_admit(key))
        return {_place(key): self._routers[key] for key in sorted(own)}


def _key(scope: Scope, lang: str, case: CaseKind) -> _Key:
    return *scope, f"{known_language(lang)} {case}" if case else known_language(lang)


def _may_admit(key: _Key) -> bool:
    lang, _, case = key[2].partition(" ")
    return lang != UNDETERMINED and case != "starter"


def _place(key: _Key) -> str:
    return " ".join(filter(None, key[1:]))


def _listed(places: list[str]) -> str:
    more = len(places) - _NAMED_PLACES
    return ", ".join(places[:_NAMED_PLACES]) + (f" and {more} more" if more > 0 else "")
