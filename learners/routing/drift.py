"""Notice, with no label, that patents have stopped resembling those that labels have reached."""

from array import array
from bisect import bisect_left
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.arrays import Ints
from learners.kernels.compiling import inlined, kernel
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
        self._quantiles = np.full((len(Signals._fields), len(_QUANTILES)), -1, np.int32)
        """Of the reference; -1 for a signal that too few of its patents have."""
        self._sums = np.zeros(4)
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
        settled = self._reached >= _REFERENCE
        self._highest = _add_to_sums(self._sums, self._quantiles, *signals, settled)
        self.alarmed = self._highest > (_CALM if self.alarmed else _ALARM)

    def note_label(self, position: int) -> None:
        """Let patents that came no later than this one into the reference."""
        rows, at = self._rows, self._reached * _WIDTH
        for _ in range(_REACHED_PER_LABEL):
            if at == len(rows) or rows[at] > position:
                break
            at += _WIDTH
            self._reached += 1
            self._fresh += 1
        if self._fresh >= _REFRESH_EVERY:
            self._refresh(max(self._reached - _REFERENCE, 0))

    def accept_change(self) -> None:
        """Make the patents since the onset the reference."""
        earlier = bisect_left(self._rows[::_WIDTH], self.onset)
        self._refresh(earlier)
        self._sums, self._highest, self.alarmed = np.zeros(4), 0.0, False

    def state(self) -> State:
        return super().state() | {"rows": np.array(self._rows, np.int64)}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self._rows = array("q", state["rows"].tolist())

    def _refresh(self, dropped: int) -> None:
        del self._rows[: dropped * _WIDTH]
        self._reached, self._fresh = max(self._reached - dropped, 0), 0
        _, *columns = np.array(self._rows).reshape(-1, _WIDTH)[: self._reached].T
        for quantiles, column in zip(self._quantiles, columns, strict=True):
            known = np.sort(column[column >= 0])
            places = (_QUANTILES * len(known)).astype(int)
            quantiles[:] = known[places] if len(known) >= _FEWEST else -1


@inlined
def _shift(quantiles: Ints, value: int) -> float:
    """Return a value's rank less 1/2. Ties share their ranks, and what is unknown gives 0."""
    if quantiles[0] < 0 or value < 0:
        return 0.0
    twice = 0
    for quantile in quantiles:
        twice += int(value > quantile) + int(value >= quantile)
    return twice / 2 / len(quantiles) - 0.5


@kernel
def _add_to_sums(
    sums: NDArray[np.float64],
    quantiles: Ints,
    probability: int,
    similarity: int,
    length: int,
    settled: bool,
) -> float:
    """Return the highest sum. Similarity moves with a young idf, so alone it counts only later."""
    surer, closer = _shift(quantiles[0], probability), _shift(quantiles[1], similarity)
    longer, highest = _shift(quantiles[2], length), 0.0
    both = (surer + closer) / 2 if min(similarity, quantiles[1, 0]) >= 0 else surer * _ALONE
    steps = (
        -both - _SLACK,
        -closer * _ALONE * settled - _SLACK_ALONE,
        -longer - _LENGTH_SLACK,
        longer - _LENGTH_SLACK,
    )
    for at in range(len(sums)):
        sums[at] = min(max(sums[at] + steps[at], 0.0), _CEILING)
        highest = max(highest, sums[at])
    return highest
