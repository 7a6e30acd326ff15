"""One patent's events, folded into its versions, its confirmed sets and what they have taught.

Only events are stored, never the result, so a rebuild that leaves out some labels reaches the
decisions that it would have without them. No method's work grows with the number of events.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from daemon.engine.state.sets import Confirmations, Confirmed, Key, Sets
from daemon.engine.state.tasks import Tasks, by_theme
from daemon.store.journal import Event, Kind
from daemon.store.rankings import Scope, StoredRanking
from daemon.text.languages import known_language

__all__ = ["Confirmed", "History", "Owed", "Sets", "Taught"]


class Taught(NamedTuple):
    labels: tuple[str, ...]
    symbols: Sequence[str]
    seq: int = 0
    """When the model was given them."""


class Owed(NamedTuple):
    """A patent that has taught something that no longer stands."""

    first_seq: int
    """A repair must start before this."""
    noticed_seq: int
    noticed_at: float
    erased: bool


class History:
    """With `hindsight`, its events up to the last repair, a set undone by then is never taught."""

    def __init__(
        self, tasks: Tasks, events: Iterable[Event] = (), hindsight: Sequence[Event] = ()
    ) -> None:
        self._tasks = tasks
        self._hindsight = hindsight
        self.patents: list[Event] = []
        self.confirmations = Confirmations()
        self.languages: set[str] = set()
        """Those of all its versions."""
        self.erased = False
        self.last_seq = 0
        # These mappings are replaced, never changed, so a caller can hold on to the old one.
        self.given: Sets = {}
        """The standing sets that learning has been given. A pause holds them as they were."""
        self.taught: Mapping[Scope, Taught] = {}
        """The last set that each model was given; a retraction leaves it in place."""
        self.given_since: Mapping[Key, int] = {}
        self.owed: Owed | None = None
        self.withdrawn: dict[Scope, set[str]] = {}
        """The labels of each lesson that no longer stands."""
        self._paused = False
        self._digests: set[str] = set()
        self._highest_version = -math.inf
        self._settled: dict[int, Sets] = {}
        self._first_rankings: dict[Scope, tuple[Event, StoredRanking]] = {}
        self._versions_read = 0
        for event in events:
            self.add(event)

    @property
    def id(self) -> str:
        """The spelling under which the patent first came. Empty if nothing has come."""
        return next((events[0].id for events in (self.patents, self.labels) if events), "")

    @property
    def labels(self) -> list[Event]:
        return self.confirmations.labels

    @property
    def sets(self) -> Sets:
        return self.confirmations.sets

    @property
    def lang(self) -> str:
        return known_language(self.patents[-1].head["lang"]) if self.patents else ""

    def add(self, event: Event) -> None:
        """Take in one of the patent's own events, or a pause or resume."""
        before = self.sets
        match event.kind:
            case Kind.PATENT:
                self.patents.append(event)
                self._digests.add(event.head.get("sent", event.head["digest"]))
                self.languages.add(event.head["lang"])
                version = event.head.get("version", -math.inf)
                self._highest_version = max(self._highest_version, version)
            case Kind.LABEL if self._tasks.excludes(event):
                return
            case Kind.LABEL:
                self.confirmations.add(event)
            case Kind.ERASE:
                self.erased, self.given = True, {}
                if self.patents and self._tasks.horizon(self.patents[0].seq) < event.seq:
                    self._owe(self.patents[0].seq, event)
            case Kind.PAUSE | Kind.RESUME:
                self._paused = event.kind == Kind.PAUSE
        if event.id:
            self.last_seq = event.seq
        if self.patents and (self.sets or self.taught or self.given) and not self.erased:
            self._teach(event, before)

    def is_news(self, digest: str, version: int | None) -> bool:
        """Whether a patent message is neither a repeat nor older than what is known."""
        if version is None:
            last = self.patents[-1].head if self.patents else {}
            return digest not in (last.get("digest"), last.get("sent"))
        return digest not in self._digests and version >= self._highest_version

    def is_replaced_by(self, version: int | None) -> bool:
        return version is not None and version > self._highest_version

    def repeats(self, label: Mapping[str, Any]) -> bool:
        return self.confirmations.repeats(label)

    def symbols(self, task: str, theme: str = "") -> Sequence[str]:
        """Return the set that stands in a task's scheme, as its revisions have left it."""
        confirmed = self.sets.get((self._tasks[task].scheme, theme))
        return self._tasks.current(task, *confirmed) if confirmed else ()

    def is_finished(self, task: str, theme: str = "") -> bool:
        """Whether a confirmed symbol reaches the task's own level."""
        return bool(self._tasks.at_level(task, self.symbols(task, theme)))

    def first_rankings(
        self, rankings_of: Callable[[Event], Iterable[StoredRanking]], versions: int | None = None
    ) -> Iterable[tuple[Event, StoredRanking]]:
        """Return each model's first ranking among the first versions, with the one it ranked."""
        for patent in self.patents[self._versions_read : versions]:
            for ranking in rankings_of(patent):
                self._first_rankings.setdefault(ranking.summary.scope, (patent, ranking))
            self._versions_read += 1
        return self._first_rankings.values()

    def due(self, sets: Sets | None = None) -> dict[Scope, Taught]:
        """Return what the sets, by default those that stand, have to teach each model."""
        tasks, lang = self._tasks, self.lang
        due: dict[Scope, Taught] = {}
        for (scheme, _), confirmed in (self.sets if sets is None else sets).items():
            for name in tasks.learning.get((lang, scheme), ()):
                symbols = tasks.current(name, *confirmed)
                # A revision may have moved an F-term to another theme.
                themes = by_theme(symbols) if tasks[name].by_theme else {"": symbols}
                for theme, own in themes.items():
                    scope = Scope(name, theme)
                    if scope in due:
                        own = [*due[scope].symbols, *own]
                    if (labels := tasks.to_learn(name, own)) and tasks.owns(theme):
                        due[scope] = Taught(labels, own)
        return due

    def _teach(self, event: Event, before: Sets) -> None:
        due = self.due()
        if self.taught and before is not self.sets:
            changed = {key[0] for key, old in before.items() if self.sets.get(key) != old}
            for scope, old in self.taught.items():
                stands = scope in due and {*due[scope].labels} == {*old.labels}
                if not stands and self._tasks[scope.task].scheme in changed:
                    self._owe(old.seq, event)
                    self.withdrawn.setdefault(scope, set()).update(old.labels)
        if self._paused:
            return
        seq, given = event.seq, self.sets
        if self._hindsight and (horizon := self._tasks.horizon(seq)):
            settled = self._sets_at(horizon)
            given = {k: e for k, e in given.items() if e in (settled.get(k), self.given.get(k))}
            due = self.due(given)
        self.given = given
        self.given_since = {key: self.given_since.get(key, seq) for key in given}
        self.taught = dict(self.taught) | {
            scope: Taught(new.labels, new.symbols, seq)
            for scope, new in due.items()
            if scope not in self.taught or {*self.taught[scope].labels} != {*new.labels}
        }

    def _owe(self, first_seq: int, event: Event) -> None:
        owed = self.owed or Owed(first_seq, event.seq, event.at, False)
        self.owed = owed._replace(first_seq=min(first_seq, owed.first_seq), erased=self.erased)

    def _sets_at(self, horizon: int) -> Sets:
        if horizon not in self._settled:
            then = History(self._tasks, (each for each in self._hindsight if each.seq <= horizon))
            self._settled[horizon] = {} if then.erased else then.sets
        return self._settled[horizon]


def fold(tasks: Tasks, events: Sequence[Event], until: int) -> History:
    """Fold the events up to `until`. They must also reach the last repair, for its hindsight."""
    earlier = [each for each in events if each.seq <= tasks.last_horizon]
    may_be_undone = sum(each.kind in (Kind.LABEL, Kind.ERASE) for each in earlier) > 1
    return History(tasks, [e for e in events if e.seq <= until], earlier if may_be_undone else ())
