"""Passive-aggressive learning, the online form of a one-against-the-rest SVM."""

from typing import Literal

import numpy as np
from pydantic import Field

from learners.arrays import Flags, Floats, Ints, Longs, with_room
from learners.example import Example
from learners.kernels.batch import Batch, Scores, list_at, terms_at
from learners.kernels.candidates import is_among
from learners.kernels.cells import WRITTEN, Arrays, Progress, add, store_at
from learners.kernels.compiling import kernel
from learners.kernels.numerics import scramble, squared_length
from learners.kernels.products import dot
from learners.kernels.violators import violators
from learners.kernels.weights import WeightStore
from learners.labels import Labels
from learners.learner import Positive
from learners.linear.base import LinearLearner
from learners.linear.margins import Margins
from learners.state import State

_PA, _PA_I, _PA_II = range(3)
_VARIANTS = {"pa": _PA, "pa1": _PA_I, "pa2": _PA_II}
_POSITIVES, _KEPT_NEGATIVES = range(2)


class PassiveAggressiveSettings(Margins):
    variant: Literal["pa", "pa1", "pa2"] = Field(
        default="pa1", description="PA takes the full step, PA-I caps it and PA-II softens it."
    )
    positive_c: Positive = Field(default=0.7, description="Aggressiveness on true labels.")
    negative_c: Positive = Field(default=0.35, description="Aggressiveness on false labels.")
    negative_reduction: float = Field(
        default=0.0,
        ge=0,
        lt=1,
        description="Share of a label's negatives dropped while they outnumber its positives.",
    )
    division: int = Field(
        default=1, ge=1, le=8, description="Train this many models on parts, and average them."
    )


class PassiveAggressiveLearner(LinearLearner):
    """PA, PA-I and PA-II (Crammer et al. 2006), with the two heuristics of Rikitoku (NTCIR-6).

    A label at distance ℓ from its margin moves toward it by τx, where τ is ℓ / ‖x‖² (PA),
    min(C, ℓ / ‖x‖²) (PA-I) or ℓ / (‖x‖² + 1 / 2C) (PA-II). Negative reduction skips a share of a
    label's negatives, but only while those kept outnumber its positives. Division sends each
    patent to one of k models and averages their scores. Both decide by a hash of the patent's key.
    """

    name = "passive_aggressive"
    settings_type = PassiveAggressiveSettings
    settings: PassiveAggressiveSettings
    _saved = ("_counts",)

    def __init__(self, settings: PassiveAggressiveSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        self._parts = [WeightStore(floor=0.025, longest=128) for _ in range(settings.division)]
        self._counts = np.zeros((2 * settings.division, 0), np.int64)

    def _run(self, batch: Batch, out: Scores) -> None:
        own, steps = self.settings, batch.steps
        if own.negative_reduction:
            label_count = steps["label_count"][steps["kind"] > 0].max(initial=0)
            self._counts = with_room(self._counts, int(label_count))
        found = Scores.empty(own.division, *out.labels.shape) if own.division > 1 else None
        for part, weights in enumerate(self._parts):
            weights.run(
                _passive_aggressive, batch, found.of_learner(part) if found else out,
                steps["key"] % own.division == part, self._counts[2 * part : 2 * part + 2],
                own.negative_reduction, own.margins,
                (_VARIANTS[own.variant], own.positive_c, own.negative_c),
            )  # fmt: skip
        if found:
            _average(found, out)

    def contributions(self, example: Example, label: int) -> Floats:
        weights = [part.weights(example.terms, label, self.labels.count) for part in self._parts]
        return np.asarray(np.mean(weights, axis=0) * example.terms.values, np.float32)

    @property
    def nbytes(self) -> int:
        return self._counts.nbytes + sum([part.nbytes for part in self._parts])

    def shrink(self, target_bytes: int) -> None:
        for part in self._parts:
            part.shrink((target_bytes - self._counts.nbytes) // len(self._parts))

    def _values(self) -> State:
        return super()._values() | {f"part{i}": part for i, part in enumerate(self._parts)}


@kernel
def _passive_aggressive(
    arrays: Arrays,
    batch: Batch,
    first: int,
    out: Scores,
    in_part: Flags,
    counts: Longs,
    reduction: float,
    margins: tuple[float, float],
    rule: tuple[int, float, float],
) -> Progress:
    for at in range(first, len(batch.steps)):
        step, y = batch.steps[at], list_at(batch.true, at)
        store, x = store_at(arrays, step), terms_at(batch.texts, at)
        labels, scores = dot(store, x, y, out, at)
        if not (step.kind and in_part[at]):
            continue
        if reduction:
            labels, scores = _reduced(labels, scores, y, step.key, counts, reduction)
        wrong, losses = violators(labels, scores, y, *margins)
        shortage = add(store, x, wrong, _tau(losses, x[1], *rule)) if len(wrong) else WRITTEN
        if shortage != WRITTEN:
            return at, shortage
        for label in labels[: len(labels) if reduction else 0]:
            counts[_POSITIVES if is_among(label, y) else _KEPT_NEGATIVES, label] += 1
    return len(batch.steps), WRITTEN


@kernel
def _tau(losses: Floats, x: Floats, variant: int, positive_c: float, negative_c: float) -> Floats:
    """Return each step τ, with the sign of its loss."""
    taus, x_squared = np.empty(len(losses), np.float32), max(squared_length(x), 1e-12)
    for label, loss in enumerate(losses):
        y, c = (1, positive_c) if loss > 0 else (-1, negative_c)
        if variant == _PA:
            tau = abs(loss) / x_squared
        elif variant == _PA_I:
            tau = min(c, abs(loss) / x_squared)
        else:
            tau = abs(loss) / (x_squared + 1 / (2 * c))
        taus[label] = y * tau
    return taus


@kernel
def _reduced(
    labels: Ints, scores: Floats, true: Ints, key: int, counts: Longs, share: float
) -> tuple[Ints, Floats]:
    """Return the candidates that negative reduction leaves in."""
    kept, kept_scores, count, seed = np.empty_like(labels), np.empty_like(scores), 0, scramble(key)
    for at, label in enumerate(labels):
        draw = (scramble(seed + np.uint64(label)) >> np.uint64(11)) / 2.0**53
        outnumber = counts[_KEPT_NEGATIVES, label] > counts[_POSITIVES, label]
        kept[count], kept_scores[count] = label, scores[at]
        count += is_among(label, true) or not (draw < share and outnumber)
    return kept[:count], kept_scores[:count]


def _average(parts: Scores, out: Scores) -> None:
    out.knows[:] = parts.knows.max(axis=0)
    for at, counts in enumerate(parts.counts.T):
        filled = np.arange(counts.max()) < counts[:, None]
        labels, scores = (each[:, at, : counts.max()][filled] for each in parts[:2])
        distinct, places = np.unique(labels, return_inverse=True)
        count = out.counts[at] = len(distinct)
        out.labels[at, :count] = distinct
        out.values[at, :count] = np.bincount(places, scores) / len(counts)
