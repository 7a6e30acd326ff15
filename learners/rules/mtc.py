"""The multi-topic classifier."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from learners.batch import Batch, example_at
from learners.features.document import Document
from learners.numerics import Floats, Ids, Ints, kernel, leaf
from learners.rankings import best_labels, room_to_rank, write_best
from learners.rules.base import Rule, is_among, squared_length
from learners.settings import MTCSettings
from learners.state import State
from learners.steps import Lesson
from learners.store.cells import WRITTEN, Progress, add
from learners.store.scratch import Scratch
from learners.store.sweep import sweep
from learners.store.weights import WeightStore

_BYTES_PER_Z = 110


class MTCRule(Rule):
    """MTC (Rikitoku, NTCIR-6): one update for the whole label set, by Hildreth's method.

    With y′ the top |y| labels, w += c (y − y′) x, where
    c = (wanted − Σ (y − y′)⟨w, x⟩) / ‖y − y′‖²‖x‖². Nothing changes when y′ = y.
    As published, `wanted` is 1 − average precision, and c is at least the patent's z, which starts
    at 0 and falls by every c. The handicapped variant finds y′ with the true labels lowered by a
    margin, wants that margin for each swapped pair, and caps c.
    """

    def __init__(self, settings: MTCSettings) -> None:
        self._published = settings.variant == "published"
        self._margin = settings.margin
        self._max_step = settings.max_step
        self._weights = WeightStore(floor=1e-4 if self._published else 0.025, longest=128)
        self._z: dict[int, float] = {}

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes + _BYTES_PER_Z * len(self._z)

    def run(self, batch: Batch, scores: Floats, row: int) -> None:
        if not self._published:
            width, most = scores.shape[2], batch.most_labels
            room = np.empty(most, np.float32), np.empty(most, np.int32), room_to_rank(width)
            settings = self._margin, self._max_step
            self._weights.run(_run_handicapped, batch, 2 * most, scores, row, room, *settings)
            return
        for at, (key, lesson) in enumerate(batch.steps[["key", "lesson"]].tolist()):
            document = batch.document(at)
            self._weights.score(document, scores[at, row])
            if lesson != Lesson.NONE:
                self._learn_as_published(document, batch.true_labels(at), key, scores[at, row])

    def shrink(self, target_bytes: int) -> None:
        dropped = len(self._z) - len(self._z) * max(target_bytes, 0) // self.nbytes
        self._z = dict(islice(self._z.items(), max(dropped, 0), None))
        self._weights.shrink(target_bytes - _BYTES_PER_Z * len(self._z))

    def state(self) -> State:
        keys, z = np.fromiter(self._z, np.int64), np.fromiter(self._z.values(), np.float64)
        return super().state() | {"keys": keys, "z": z}

    def restore(self, state: Mapping[str, Any]) -> None:
        super().restore(state)
        self._z = dict(zip(state["keys"].tolist(), state["z"].tolist(), strict=True))

    def _learn_as_published(self, document: Document, true: Ints, key: int, scores: Floats) -> None:
        labels, signs = np.empty(2 * len(true), np.int32), np.empty(2 * len(true), np.float32)
        count, lead = _disagreement(scores, true, best_labels(scores, len(true)), labels, signs)
        if not count:
            return
        scale = count * max(squared_length(document.values), 1e-12)
        z = self._z.pop(key, 0.0)
        step = max(z, (1 - _average_precision(scores, true) - lead) / scale)
        if z != step:
            self._z[key] = z - step
        signs[:count] *= step
        self._weights.add(document, labels[:count], signs[:count], len(scores))


@leaf
def _run_handicapped(
    table: Ids,
    pool: Ids,
    scratch: Scratch,
    batch: Batch,
    first: int,
    scores: Floats,
    row: int,
    room: tuple[Floats, Ints, Ints],
    margin: float,
    max_step: float,
) -> Progress:
    unlowered, best, ranking_room = room
    for at in range(first, len(scores)):
        example, own = example_at(batch, at, False), scores[at, row]
        sweep(table, pool, example, own, scratch)
        if batch.steps[at].lesson == Lesson.NONE:
            continue
        true, moves = example.true, scratch.moves
        for j, label in enumerate(true):
            unlowered[j] = own[label]
            own[label] -= margin
        write_best(own, best[: len(true)], ranking_room)
        for j, label in enumerate(true):
            own[label] = unlowered[j]
        changed, lead = _disagreement(own, true, best[: len(true)], scratch.labels, moves)
        scale = max(changed * squared_length(example.values), 1e-12)
        size = min(max((margin * changed / 2 - lead) / scale, 0.0), max_step)
        for j in range(changed):
            moves[j] *= size
        shortage = add(table, pool, example, changed, scratch)
        if shortage != WRITTEN:
            return at, shortage
    return len(scores), WRITTEN


@leaf
def _disagreement(
    scores: Floats, true: Ints, estimate: Ints, labels: Ints, signs: Floats
) -> tuple[int, float]:
    """Write the non-zeros of y − y′; return their number and its dot product with the scores."""
    count, lead = 0, 0.0
    for sign, these, others in ((1.0, true, estimate), (-1.0, estimate, true)):
        for label in these:
            if not is_among(label, others):
                labels[count], signs[count] = label, sign
                lead += sign * scores[label]
                count += 1
    return count, lead


@kernel
def _average_precision(scores: Floats, true: Ints) -> float:
    """Ties go to the earlier label, as in a ranking."""
    total = 0.0
    for label in true:
        rank = hits = 0
        for other in range(len(scores)):
            rank += (
                scores[other] >= scores[label] if other <= label else scores[other] > scores[label]
            )
        for other in true:
            hits += (
                scores[other] >= scores[label] if other <= label else scores[other] > scores[label]
            )
        total += hits / rank
    return total / len(true)
