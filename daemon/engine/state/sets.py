"""A patent's label messages, folded into the set that stands in each scheme."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from daemon.engine.state.tasks import by_theme
from daemon.records.publications import Publication
from daemon.schemes.official import BY_THEME
from daemon.store.journal import Event


class Confirmed(NamedTuple):
    symbols: Sequence[str]
    seq: int


Key = tuple[str, str]
"""A scheme and a theme. Only F-terms have a theme."""
Sets = Mapping[Key, Confirmed]


class Confirmations:
    """No method's work grows with the number of messages."""

    def __init__(self, labels: Iterable[Event] = ()) -> None:
        self.labels: list[Event] = []
        self.sets: Sets = {}
        """Replaced, never changed, so a caller can hold on to the old one."""
        self.publications: dict[str, Publication] = {}
        """By scheme, the last publication that gave it a set."""
        self.spellings: set[str] = set()
        self.hunted: set[int] = set()
        """The labels of patents that were sought out as likely, which are no fair sample."""
        self.decided: dict[tuple[str, tuple[str, ...]], int] = {}
        """Each scheme's sets that came with a time or over HTTP, and when each last did."""
        self._times: dict[Key, float] = {}
        self._dated: set[bytes] = set()
        for label in labels:
            self.add(label)

    def add(self, label: Event) -> None:
        head = label.head
        self.labels.append(label)
        self.spellings.add(label.id)
        self.sets, self._times = self._after(head, label.seq)
        if len(self.spellings) > 1 and "respelled" not in head:
            self.sets = _of_all_spellings(self.labels)
        if "confirmed_at" in head:
            self._dated.add(_message(head))
        if "confirmed_at" in head or "received_at" in head:
            self.decided |= {(name, (*own,)): label.seq for name, own in head["labels"].items()}
        if "hunted" in head:
            self.hunted.add(label.seq)
        if "publication" in head:
            self.publications |= dict.fromkeys(
                head["labels"], Publication.parse(head["publication"])
            )

    def repeats(self, label: Mapping[str, Any]) -> bool:
        """An undated set may come back after another; a dated one is the same decision."""
        if "confirmed_at" in label:
            return _message(label) in self._dated
        return bool(self.labels) and _message(self.labels[-1].head) == _message(label)

    def is_changed_by(self, label: Mapping[str, Any]) -> bool:
        if not self.labels:
            return any(label["labels"].values())
        return self._after(label, 0)[0] != self.sets

    def has_time_after(self, moment: float) -> bool:
        return any(time > moment for time in self._times.values())

    def _after(self, label: Mapping[str, Any], seq: int) -> tuple[Sets, dict[Key, float]]:
        latest = label.get("voids_times_after", math.inf)
        sets, times = dict(self.sets), {k: at for k, at in self._times.items() if at <= latest}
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
                elif came := label.get("received_at"):
                    times[key] = max(came, times.get(key, came))
                old = None if scheme in label.get("renews", ()) else sets.get(key)
                if not new:
                    sets.pop(key, None)
                elif old is None or old.symbols[0] != new[0] or set(old.symbols) != set(new):
                    sets[key] = Confirmed(new, seq)
        return sets, times


def _of_all_spellings(labels: Sequence[Event]) -> Sets:
    """Formats 1 and 2 took two spellings for two patents, so neither's set replaced the other's."""
    sets: dict[Key, Confirmed] = {}
    for spelling in dict.fromkeys(label.id for label in labels):
        for key, own in Confirmations(e for e in labels if e.id == spelling).sets.items():
            other = sets.get(key, own)
            symbols = [*dict.fromkeys([*other.symbols, *own.symbols])]
            sets[key] = Confirmed(symbols, max(other.seq, own.seq))
    return sets


def _message(label: Mapping[str, Any]) -> bytes:
    fields = label["labels"], label.get("source"), label.get("confirmed_at")
    return orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)
