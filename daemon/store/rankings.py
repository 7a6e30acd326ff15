"""The stored form of a patent's rankings: a JSON line, then symbol numbers of 1 to 3 bytes."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

PROBABILITY_STEPS = 10_000
_TYPES = {1: "u1", 2: "<u2"}

Route = Literal["auto", "audit", "review"]
CaseKind = Literal["", "known", "relative", "family", "starter"]
"""Why a ranking is measured apart: symbols were known, a relative's labels were offered, a
relative had come before it and had no labels yet, or it is one of the starter's patents."""


class Scope(NamedTuple):
    """The reach of one model: a task, or one theme of an F-term task."""

    task: str
    theme: str = ""


class StoredLevel(NamedTuple):
    """The ranking of a hierarchical task at a level above its own."""

    level: str
    route: Route
    selected: int
    probabilities: Sequence[int]
    order: Sequence[int]


class StoredStep(NamedTuple):
    label: str
    probability: int
    sure: bool


class StoredUnit(NamedTuple):
    name: str | None
    """None if no likely label belongs to a unit."""
    probability: int
    score: int
    """The probability before its calibration."""
    table: str
    """The digest of the units table."""
    sure: bool = False


class Summary(NamedTuple):
    """All of a stored ranking but its labels."""

    task: str
    theme: str
    scheme: str
    level: str
    served: int
    route: Route
    known_symbols: int
    depth: int
    selected: Sequence[int]
    """Per slot, how many leading labels were selected; -1 for a learner that did not run.

    A slot is a place in the registry of learners. Those past the end did not run either.
    """
    probabilities: Sequence[int]
    """Of the published ranks, in `PROBABILITY_STEPS`."""
    levels: Sequence[StoredLevel] | None = None
    """From the top down; None for a flat task."""
    path: Sequence[StoredStep] = ()
    unit: StoredUnit | None = None
    similarity: int = -1
    """To the nearest labelled patent, in `PROBABILITY_STEPS`; -1 if unknown."""
    length: int = -1
    """The patent's count of distinct terms."""
    case: CaseKind = ""

    @property
    def scope(self) -> Scope:
        return Scope(self.task, self.theme)

    @property
    def measured_as(self) -> str:
        return f"{self.task}+{self.case}" if self.case else self.task


class StoredRanking(NamedTuple):
    summary: Summary
    order: NDArray[np.int32]
    """Symbol numbers, with a row per slot."""

    def upper_levels(self) -> list["StoredRanking"]:
        """Return each as the ranking of a flat task that has one slot."""
        return [
            StoredRanking(
                self.summary._replace(
                    level=level, served=0, route=route, depth=len(order), selected=[selected],
                    probabilities=probabilities, levels=None, path=(), unit=None,
                ),
                np.array([order], np.int32),
            )
            for level, route, selected, probabilities, order in self.summary.levels or ()
        ]  # fmt: skip


def in_steps(probability: float) -> int:
    return int(probability * PROBABILITY_STEPS + 0.5)


def pack(rankings: Sequence[StoredRanking]) -> bytes:
    chunks = [orjson.dumps([tuple(each.summary) for each in rankings], tuple), b"\n"]
    for summary, rows in rankings:
        # A hierarchical task has one ranking, which every slot repeats.
        order = rows if summary.levels is None else rows[0]
        if not summary.depth:
            continue
        width = _width(summary)
        if width == 3:
            chunks.append(order.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].tobytes())
        else:
            chunks.append(order.astype(_TYPES[width]).tobytes())
    return b"".join(chunks)


def unpack(packed: bytes) -> list[StoredRanking]:
    rankings, offset = [], packed.index(b"\n") + 1
    for summary in map(_summary, orjson.loads(packed[:offset])):
        width, slots = _width(summary), len(summary.selected)
        rows = slots if summary.levels is None else 1
        count = rows * summary.depth
        if width == 3:
            digits = np.frombuffer(packed, np.uint8, 3 * count, offset).reshape(-1, 3)
            numbers = digits @ np.array([1, 2**8, 2**16])
        else:
            numbers = np.frombuffer(packed, _TYPES[width], count, offset)
        order = numbers.astype(np.int32).reshape(rows, summary.depth)
        order = order if rows == slots else order.repeat(slots, axis=0)
        rankings.append(StoredRanking(summary, order))
        offset += width * count
    return rankings


def _summary(fields: list[Any]) -> Summary:
    summary = Summary(*fields)
    if summary.levels is not None:
        levels, path = map(StoredLevel._make, summary.levels), map(StoredStep._make, summary.path)
        summary = summary._replace(levels=[*levels], path=[*path])
    return summary._replace(unit=StoredUnit(*summary.unit)) if summary.unit else summary


def _width(summary: Summary) -> int:
    return 1 if summary.known_symbols <= 2**8 else 2 if summary.known_symbols <= 2**16 else 3
