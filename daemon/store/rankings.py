"""The stored form of a patent's rankings: a JSON line, then symbol numbers of 1 to 3 bytes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

PROBABILITY_STEPS = 10_000
_TYPES = {1: "u1", 2: "<u2"}

Route = Literal["auto", "audit", "review"]


class Scope(NamedTuple):
    """The reach of one model: a task, or one theme of an F-term task."""

    task: str
    theme: str = ""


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

    @property
    def scope(self) -> Scope:
        return Scope(self.task, self.theme)


class StoredRanking(NamedTuple):
    summary: Summary
    order: NDArray[np.int32]
    """Symbol numbers, with a row per slot."""


def pack(rankings: Sequence[StoredRanking]) -> bytes:
    chunks = [orjson.dumps([tuple(each.summary) for each in rankings]), b"\n"]
    for summary, order in rankings:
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
    for summary in map(Summary._make, orjson.loads(packed[:offset])):
        width, slots = _width(summary), len(summary.selected)
        count = slots * summary.depth
        if width == 3:
            digits = np.frombuffer(packed, np.uint8, 3 * count, offset).reshape(-1, 3)
            numbers = digits @ np.array([1, 2**8, 2**16])
        else:
            numbers = np.frombuffer(packed, _TYPES[width], count, offset)
        order = numbers.astype(np.int32).reshape(slots, summary.depth)
        rankings.append(StoredRanking(summary, order))
        offset += width * count
    return rankings


def _width(summary: Summary) -> int:
    return 1 if summary.known_symbols <= 2**8 else 2 if summary.known_symbols <= 2**16 else 3
