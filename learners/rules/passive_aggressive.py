"""Passive-aggressive learning, the online form of a one-against-the-rest SVM."""

import numpy as np

from learners.batch import Batch, example_at
from learners.features.document import Document
from learners.numerics import Doubles, Flags, Floats, Ids, Longs, kernel, leaf, scramble
from learners.rules.base import Rule, is_among, most_violators, squared_length, violators
from learners.settings import PassiveAggressiveSettings
from learners.state import State, with_room
from learners.steps import Lesson
from learners.store.cells import WRITTEN, Progress, add
from learners.store.scratch import Scratch
from learners.store.sweep import sweep
from learners.store.weights import WeightStore

_POSITIVES, _KEPT_NEGATIVES = range(2)
_MARGIN, _CAP, _SOFTENING = range(3)
"""The rows of the limits, which have a column for false labels and one for true."""
_NONE_DROPPED = np.zeros((0, 0), bool)


class PassiveAggressiveRule(Rule):
    """PA, PA-I and PA-II (Crammer et al. 2006), with the two heuristics of Rikitoku (NTCIR-6).

    A label at distance ℓ from its margin moves toward it by τx, where τ is ℓ / ‖x‖² (PA),
    min(C, ℓ / ‖x‖²) (PA-I) or ℓ / (‖x‖² + 1 / 2C) (PA-II). Negative reduction skips a share of a
    label's negatives, but only while those kept outnumber its positives. Division sends each
    patent to one of k models and averages their scores. Both decide by a hash of the patent's key.
    """

    _saved = ("_counts",)

    def __init__(self, settings: PassiveAggressiveSettings) -> None:
        self._reduction = settings.negative_reduction
        c = np.array([settings.negative_c, settings.positive_c])
        margins = settings.negative_margin, settings.positive_margin
        caps = c if settings.variant == "pa1" else np.full(2, np.inf)
        softening = 0.5 / c if settings.variant == "pa2" else np.zeros(2)
        self._limits = np.array([margins, caps, softening])
        self._parts = [WeightStore(floor=0.025, longest=128) for _ in range(settings.division)]
        self._counts = np.zeros((2, 0), np.int64)

    @property
    def nbytes(self) -> int:
        return self._counts.nbytes + sum([part.nbytes for part in self._parts])

    def run(self, batch: Batch, scores: Floats, row: int) -> None:
        parts, width, dropped = len(self._parts), scores.shape[2], _NONE_DROPPED
        if self._reduction and batch.steps["lesson"].any():
            self._counts = with_room(self._counts, width)
            dropped = _dropped(batch, width, self._counts, self._reduction)
        kept = np.empty(dropped.shape[1], np.float32)
        for number, part in enumerate(self._parts):
            before = scores[:, row].copy() if number else None
            settings = number, parts, dropped, kept, self._limits
            part.run(_run, batch, most_violators(batch), scores, row, *settings)
            if before is not None:
                scores[:, row] += before
        if parts > 1:
            scores[:, row] /= parts

    def contributions(self, document: Document, label: int, label_count: int) -> Floats:
        shares = [part.contributions(document, label, label_count) for part in self._parts]
        return np.asarray(np.mean(shares, axis=0), np.float32)

    def shrink(self, target_bytes: int) -> None:
        for part in self._parts:
            part.shrink((target_bytes - self._counts.nbytes) // len(self._parts))

    def _values(self) -> State:
        return super()._values() | {f"part{i}": part for i, part in enumerate(self._parts)}


@leaf
def _run(
    table: Ids,
    pool: Ids,
    scratch: Scratch,
    batch: Batch,
    first: int,
    scores: Floats,
    row: int,
    part: int,
    parts: int,
    dropped: Flags,
    kept: Floats,
    limits: Doubles,
) -> Progress:
    for at in range(first, len(scores)):
        step, example, own = batch.steps[at], example_at(batch, at, False), scores[at, row]
        sweep(table, pool, example, own, scratch)
        if step.lesson == Lesson.NONE or step.key % parts != part:
            continue
        if len(dropped):
            for label in range(len(own)):
                kept[label] = -np.inf if dropped[at, label] else own[label]
            own = kept
        changed = violators(own, example.true, limits[_MARGIN, 1], limits[_MARGIN, 0], scratch)
        _scale(scratch.moves[:changed], max(squared_length(example.values), 1e-12), limits)
        shortage = add(table, pool, example, changed, scratch)
        if shortage != WRITTEN:
            return at, shortage
    return len(scores), WRITTEN


@leaf
def _scale(losses: Floats, squares: float, limits: Doubles) -> None:
    """Turn each signed distance into its τ."""
    for j in range(len(losses)):
        side = int(losses[j] > 0)
        size = min(abs(losses[j]) / (squares + limits[_SOFTENING, side]), limits[_CAP, side])
        losses[j] = size if side else -size


@kernel
def _dropped(batch: Batch, label_count: int, counts: Longs, share: float) -> Flags:
    dropped = np.zeros((len(batch.steps), label_count), np.bool_)
    for at, step in enumerate(batch.steps):
        true, seed = batch.labels[step.first_label : step.last_label], scramble(step.key)
        for label in range(0 if step.lesson == Lesson.NONE else label_count):
            draw = (scramble(seed + np.uint64(label)) >> np.uint64(11)) / 2.0**53
            if is_among(label, true):
                counts[_POSITIVES, label] += 1
            elif draw < share and counts[_KEPT_NEGATIVES, label] > counts[_POSITIVES, label]:
                dropped[at, label] = True
            else:
                counts[_KEPT_NEGATIVES, label] += 1
    return dropped
