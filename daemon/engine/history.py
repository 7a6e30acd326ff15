"""One patent's events, folded into its newest text and its confirmed sets.

Only events are stored, never the result, so a rebuild that leaves out some labels reaches the
decisions that it would have without them.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from daemon.engine.rules import Rules, Scope, by_theme
from daemon.store.journal import Event, Kind

_SAME_MESSAGE = ("labels", "source", "confirmed_at")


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
        rules: Rules,
        events: Iterable[Event] = (),
        settled: Mapping[Scope, Taught] | None = None,
    ) -> None:
        self._rules = rules
        self._settled = settled
        self.patents: list[Event] = []
        self.labels: list[Event] = []
        self.erased = False
        self.last_seq = 0
        # Both mappings are replaced, never changed, so a caller can hold on to the old one.
        self.sets: Sets = {}
        self.taught: Mapping[Scope, Taught] = {}
        """The last set that each model was due to learn; a retraction leaves it in place."""
        self._times: dict[tuple[str, str], float] = {}
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        if event.kind == Kind.PATENT:
            self.patents.append(event)
        elif event.kind == Kind.ERASE:
            self.erased = True
        elif self._rules.excludes(event):
            return
        else:
            self.labels.append(event)
            self.sets, self._times = self._after(event.head, event.seq)
        self.last_seq = event.seq
        if self.patents and self.sets:
            self._update_taught()

    def is_news(self, digest: str, version: int | None) -> bool:
        """Whether a patent message is neither a repeat nor older than what is known."""
        if version is None:
            return not self.patents or self.patents[-1].head["digest"] != digest
        return not any(
            patent.head["digest"] == digest or patent.head.get("version", version) > version
            for patent in self.patents
        )

    def repeats(self, label: Mapping[str, Any]) -> bool:
        """An undated set may come back after another; a dated one is the same decision."""
        candidates = self.labels if "confirmed_at" in label else self.labels[-1:]
        return bool(candidates) and any(
            all(old.head.get(key) == label.get(key) for key in _SAME_MESSAGE) for old in candidates
        )

    def is_changed_by(self, label: Mapping[str, Any]) -> bool:
        if not self.labels:
            return any(label["labels"].values())
        return self._after(label, 0)[0] != self.sets

    def due(self) -> dict[Scope, Taught]:
        """Return what the sets, as they stand, have to teach each model."""
        rules = self._rules
        due: dict[Scope, Taught] = {}
        lang = self.patents[-1].head["lang"] if self.patents else None
        for (scheme, _), confirmed in self.sets.items():
            for name in rules.learning.get((lang, scheme), ()):
                symbols = rules.current(name, *confirmed)
                # A revision may have moved an F-term to another theme.
                for theme, own in (
                    by_theme(symbols) if scheme == "fterm" else {"": symbols}
                ).items():
                    scope = Scope(name, theme)
                    if scope in due:
                        own = [*due[scope].symbols, *own]
                    if (labels := rules.at_level(name, own)) and rules.owns(theme):
                        due[scope] = Taught(labels, own)
        return due

    def _after(
        self, label: Mapping[str, Any], seq: int
    ) -> tuple[Sets, dict[tuple[str, str], float]]:
        sets, times = dict(self.sets), dict(self._times)
        moment = label.get("confirmed_at")
        for scheme, symbols in label["labels"].items():
            if scheme != "fterm":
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

    def _update_taught(self) -> None:
        settled = self._settled if self.last_seq <= self._rules.rebuilt_at else None
        taught = dict(self.taught)
        for scope, due in self.due().items():
            if settled is not None and {*due.symbols} != {*settled.get(scope, _NOTHING).symbols}:
                continue
            if scope not in taught or {*taught[scope].labels} != {*due.labels}:
                taught[scope] = due
        self.taught = taught


def fold(rules: Rules, events: Sequence[Event], until: int) -> History:
    """Fold the events up to `until`. They must also reach the last rebuild, for its hindsight."""
    settled = None
    if rules.rebuilt_at:
        before_rebuild = [each for each in events if each.seq <= rules.rebuilt_at]
        if sum(each.kind == Kind.LABEL for each in before_rebuild) > 1:
            settled = History(rules, before_rebuild).due()
    return History(rules, [each for each in events if each.seq <= until], settled)
