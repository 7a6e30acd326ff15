"""One patent's events, folded into its newest text and its confirmed sets.

Only events are stored, never the result, so a rebuild that leaves out some labels reaches the
decisions that it would have without them. No method's work grows with the number of events.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from daemon.engine.state.tasks import Tasks, by_theme
from daemon.schemes.official import BY_THEME
from daemon.store.journal import Event, Kind
from daemon.store.rankings import Scope, StoredRanking
from daemon.text.languages import known_language


class Confirmed(NamedTuple):
    symbols: Sequence[str]
    seq: int


class Taught(NamedTuple):
    labels: tuple[str, ...]
    symbols: Sequence[str]


_NOTHING = Taught((), ())
Sets = Mapping[tuple[str, str], Confirmed]
"""Confirmed sets by scheme and theme. Only F-terms have a theme."""


class History:
    """`settled` is what stood at the last rebuild; sets corrected by then are never taught."""

    def __init__(
        self,
        tasks: Tasks,
        events: Iterable[Event] = (),
        settled: Mapping[Scope, Taught] | None = None,
    ) -> None:
        self._tasks = tasks
        self._settled = settled
        self.patents: list[Event] = []
        self.labels: list[Event] = []
        self.languages: set[str] = set()
        """Those of all its versions."""
        self.erased = False
        self.last_seq = 0
        # Both mappings are replaced, never changed, so a caller can hold on to the old one.
        self.sets: Sets = {}
        self.taught: Mapping[Scope, Taught] = {}
        """The last set that each model was given; a retraction leaves it in place."""
        self._paused = False
        self._times: dict[tuple[str, str], float] = {}
        self._digests: set[str] = set()
        self._highest_version = -math.inf
        self._dated_labels: set[bytes] = set()
        self._from_file: dict[str, tuple[Sequence[str], str | None]] = {}
        """By scheme, the set and the source that a file gave last."""
        self._confirmed_since: set[str] = set()
        self._first_rankings: dict[Scope, tuple[Event, StoredRanking]] = {}
        self._versions_read = 0
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        """Take in one of the patent's own events, or a pause or resume."""
        match event.kind:
            case Kind.PATENT:
                self.patents.append(event)
                self._digests.add(event.head["digest"])
                self.languages.add(event.head["lang"])
                version = event.head.get("version", -math.inf)
                self._highest_version = max(self._highest_version, version)
            case Kind.LABEL if self._tasks.excludes(event):
                return
            case Kind.LABEL:
                self.labels.append(event)
                self.sets, self._times = self._after(event.head, event.seq)
                if "confirmed_at" in event.head:
                    self._dated_labels.add(_message(event.head))
                self._note_source(event.head)
            case Kind.ERASE:
                self.erased = True
            case Kind.PAUSE | Kind.RESUME:
                self._paused = event.kind == Kind.PAUSE
        if event.id:
            self.last_seq = event.seq
        if self.patents and self.sets and not self._paused:
            self._update_taught(event.seq)

    def is_news(self, digest: str, version: int | None) -> bool:
        """Whether a patent message is neither a repeat nor older than what is known."""
        if version is None:
            return not self.patents or self.patents[-1].head["digest"] != digest
        return digest not in self._digests and version >= self._highest_version

    def repeats(self, label: Mapping[str, Any]) -> bool:
        """An undated set may come back after another; a dated one is the same decision."""
        if "confirmed_at" in label:
            return _message(label) in self._dated_labels
        return bool(self.labels) and _message(self.labels[-1].head) == _message(label)

    def not_overruled(self, label: Mapping[str, Any]) -> dict[str, Sequence[str]]:
        """Return a file's sets, but for one that a file gave before and a message has replaced."""
        return {
            scheme: symbols
            for scheme, symbols in label["labels"].items()
            if scheme not in self._confirmed_since
            or self._from_file.get(scheme) != (symbols, label.get("source"))
        }

    def is_changed_by(self, label: Mapping[str, Any]) -> bool:
        if not self.labels:
            return any(label["labels"].values())
        return self._after(label, 0)[0] != self.sets

    def has_time_after(self, moment: float) -> bool:
        return any(time > moment for time in self._times.values())

    def first_rankings(
        self, rankings_of: Callable[[Event], Iterable[StoredRanking]]
    ) -> Iterable[tuple[Event, StoredRanking]]:
        """Return each model's first ranking of the patent, with the version that it ranked."""
        for patent in self.patents[self._versions_read :]:
            for ranking in rankings_of(patent):
                self._first_rankings.setdefault(ranking.summary.scope, (patent, ranking))
        self._versions_read = len(self.patents)
        return self._first_rankings.values()

    def due(self) -> dict[Scope, Taught]:
        """Return what the sets, as they stand, have to teach each model."""
        tasks = self._tasks
        due: dict[Scope, Taught] = {}
        lang = known_language(self.patents[-1].head["lang"]) if self.patents else ""
        for (scheme, _), confirmed in self.sets.items():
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

    def _note_source(self, label: Mapping[str, Any]) -> None:
        for scheme, symbols in label["labels"].items():
            if label.get("from_file"):
                self._from_file[scheme] = symbols, label.get("source")
                self._confirmed_since.discard(scheme)
            else:
                self._confirmed_since.add(scheme)

    def _after(
        self, label: Mapping[str, Any], seq: int
    ) -> tuple[Sets, dict[tuple[str, str], float]]:
        latest = label.get("voids_times_after", math.inf)
        sets, times = (
            dict(self.sets),
            {k: time for k, time in self._times.items() if time <= latest},
        )
        moment = label.get("confirmed_at")
        for scheme, symbols in label["labels"].items():
            if scheme not in BY_THEME:
                named = {"": symbols}
            elif symbols:
                named = by_theme(symbols)
            else:
                named = {"": [], **{theme: [] for kind, theme in sets if kind == scheme}}
            for theme, new in named.items():
                key = scheme, theme
                if moment is not None:
                    if moment < max(times.get(key, -math.inf), times.get((scheme, ""), -math.inf)):
                        continue
                    times[key] = moment
                old = sets.get(key)
                if not new:
                    sets.pop(key, None)
                elif old is None or old.symbols[0] != new[0] or set(old.symbols) != set(new):
                    sets[key] = Confirmed(new, seq)
        return sets, times

    def _update_taught(self, seq: int) -> None:
        settled = self._settled if seq <= self._tasks.rebuilt_at else None
        taught = dict(self.taught)
        for scope, due in self.due().items():
            if settled is not None and {*due.symbols} != {*settled.get(scope, _NOTHING).symbols}:
                continue
            if scope not in taught or {*taught[scope].labels} != {*due.labels}:
                taught[scope] = due
        self.taught = taught


def fold(tasks: Tasks, events: Sequence[Event], until: int) -> History:
    """Fold the events up to `until`. They must also reach the last rebuild, for its hindsight."""
    settled = None
    if tasks.rebuilt_at:
        before_rebuild = [each for each in events if each.seq <= tasks.rebuilt_at]
        if sum(each.kind == Kind.LABEL for each in before_rebuild) > 1:
            settled = History(tasks, before_rebuild).due()
    return History(tasks, [each for each in events if each.seq <= until], settled)


def _message(label: Mapping[str, Any]) -> bytes:
    fields = label["labels"], label.get("source"), label.get("confirmed_at")
    return orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)
