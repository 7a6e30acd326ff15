"""Notice, with no label, that patents have stopped resembling those that labels have reached."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from operator import add
from typing import Any, NamedTuple

import numpy as np

from learners.state import State, Stateful

_REFERENCE, _FEWEST, _WAITING, _REFRESH_EVERY = 2000, 100, 2000, 100
_REACHED_PER_LABEL = 25
"""More than one, since few confident patents get labels; bounded, since one may come early."""
_QUANTILES = np.linspace(0, 1, 65)[1:-1]
_CALM, _DOUBT, _ALARM, _CEILING = 0.8, 1.2, 6.0, 10.0
# How far the mean rank may move from 1/2 before a sum grows.
_SLACK, _SLACK_ALONE, _LENGTH_SLACK = 0.14, 0.11, 0.35
_ALONE = 0.75
"""Gives one rank about the spread of the mean of two."""


class Signals(NamedTuple):
    """What is known of a patent on arrival, each on a scale of integers, or -1."""

    probability: int
    similarity: int
    """To the nearest labelled patent."""
    length: int


_WIDTH = 1 + len(Signals._fields)


class Drift(Stateful):
    """Page's cumulative sums of each signal's rank in a reference.

    They watch for a fall in similarity, with probability or alone, and for a change in length.
    The reference moves on only as labels come, so a slow change cannot creep into it unchecked.
    """

    _saved = ("_reached", "_fresh", "_quantiles", "_sums", "_highest", "onset", "alarmed")

    def __init__(self) -> None:
        self._rows = array("q")
        """Positions and signals, oldest first: the reference, then patents that await labels."""
        self._reached = 0
        self._fresh = 0
        self._quantiles: list[list[float]] = [[], [], []]
        self._sums = [0.0] * 4
        self._highest = 0.0
        self.onset = 0
        """The position from which the sums have been growing."""
        self.alarmed = False

    @property
    def in_doubt(self) -> bool:
        """Whether the last few patents might be the start of a change."""
        return self.alarmed or self._highest > _DOUBT

    def note_patent(self, position: int, signals: Signals) -> None:
        if len(self._rows) < _WIDTH * (self._reached + _WAITING):
            self._rows.extend((position, *signals))
        if not self.alarmed and self._highest < _CALM:
            self.onset = position
        sums = map(add, self._sums, self._steps(signals))
        self._sums = [0.0 if s < 0 else _CEILING if s > _CEILING else s for s in sums]
        self._highest = max(self._sums)
        self.alarmed = self._highest > (_CALM if self.alarmed else _ALARM)

    def note_label(self, position: int) -> None:
        """Let patents that came no later than this one into the reference."""
        rows, first = self._rows, self._reached
        last = min(first + _REACHED_PER_LABEL, len(rows) // _WIDTH)
        while self._reached < last and rows[self._reached * _WIDTH] <= position:
            self._reached += 1
        self._fresh += self._reached - first
        if self._fresh >= _REFRESH_EVERY:
            self._refresh(max(self._reached - _REFERENCE, 0))

    def accept_change(self) -> None:
        """Make the patents since the onset the reference."""
        earlier = bisect_left(self._rows[::_WIDTH], self.onset)
        self._refresh(earlier)
        self._sums, self._highest, self.alarmed = [0.0] * 4, 0.0, False

    def state(self) -> State:
        return super().state() | {"rows": np.array(self._rows, np.int64)}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self._rows = array("q", state["rows"].tolist())

    def _steps(self, signals: Signals) -> tuple[float, float, float, float]:
        probability, similarity, length = map(_shift, self._quantiles, signals)
        compared = signals.similarity >= 0 and self._quantiles[1]
        both = (probability + similarity) / 2 if compared else probability * _ALONE
        # Similarity moves with the idf too, so alone it counts only once that has settled.
        alone = similarity * _ALONE if self._reached >= _REFERENCE else 0.0
        return (
            -both - _SLACK,
            -alone - _SLACK_ALONE,
            -length - _LENGTH_SLACK,
            length - _LENGTH_SLACK,
        )

    def _refresh(self, dropped: int) -> None:
        del self._rows[: dropped * _WIDTH]
        self._reached, self._fresh = max(self._reached - dropped, 0), 0
        _, *columns = np.array(self._rows).reshape(-1, _WIDTH)[: self._reached].T
        known = (np.sort(column[column >= 0]) for column in columns)
        self._quantiles = [
            each[(_QUANTILES * len(each)).astype(int)].tolist() if len(each) >= _FEWEST else []
            for each in known
        ]


def _shift(quantiles: list[float], value: int) -> float:
    """Return a value's rank less 1/2. Ties share their ranks, and what is unknown gives 0."""
    if not quantiles or value < 0:
        return 0.0
    rank = (bisect_left(quantiles, value) + bisect_right(quantiles, value)) / 2
    return rank / len(quantiles) - 0.5
