"""Learn from a pretrained encoder's vectors: their voters, and a centroid for each label.

    score = √(the label's share of the votes) + 1.5 · cosine to its centroid + prior

Voters know a narrow subject from one example, and centroids a broad one. Vectors are centred first,
since all patents share much of their direction. Sums are integers, the same on every processor.
"""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from learners.arrays import Floats, Ints, with_room
from learners.example import NO_VOTERS, Candidates, Example, Update, UpdateKind
from learners.kernels.candidates import is_among
from learners.kernels.compiling import kernel
from learners.kernels.numerics import exp, f32, log, squared_length
from learners.labels import Labels
from learners.learner import Learner, Settings

Codes = NDArray[np.int8]

_SHARPNESS = 10
_CENTROID_WEIGHT = 1.5
_PRIOR_WEIGHT = 0.03
_MEAN_PRIOR = 10
"""The mean starts as if from this many zero vectors, so that the first few keep their direction."""
_MOST_CENTROIDS = 2**15
_ALL_LABELS_UP_TO = 1024
_DEVIATIONS = 4
"""A unit vector's components deviate by 1 / √dimensions; this many deviations fill a byte."""


class SemanticSettings(Settings):
    neighbours: int = Field(default=40, ge=1, le=500, description="How many similar patents vote.")


class SemanticLearner(Learner):
    """Its candidates are all labels up to 1,024, and beyond that those of the voters."""

    name = "semantic"
    settings_type = SemanticSettings
    settings: SemanticSettings
    view = "vector"
    blend_weight = 6.0
    learns_from_scores = False
    _saved = ("_total", "_patents", "_slots", "_sums", "_counts", "_most_centroids")

    def __init__(self, settings: SemanticSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        self._total, self._patents = np.zeros(0, np.float64), 0
        self._slots = np.zeros(0, np.int32)
        """Each label's row in `_sums` and `_counts`. Row 0 stays empty, and means none."""
        self._sums, self._counts = np.zeros((1, 0), np.int32), np.zeros(1, np.int32)
        self._most_centroids = _MOST_CENTROIDS

    def score(self, example: Example) -> Candidates:
        labels = np.arange(min(self.labels.count, _ALL_LABELS_UP_TO), dtype=np.int32)
        if self.labels.count > _ALL_LABELS_UP_TO:
            voted = self._voted(example)[2]
            labels = np.unique(voted[(voted >= 0) & (voted < self.labels.count)])
        return Candidates(labels, self.score_candidates(example, labels))

    def score_candidates(self, example: Example, labels: Ints) -> Floats:
        if not self._patents or example.vector is None:
            return np.zeros(len(labels), np.float32)
        code, votes = self._code(example.vector), _votes(*self._voted(example), labels)
        centroids = self._sums, self._counts, self._slots
        return _scores(*centroids, labels, code, _code_length(len(code)), *votes)

    def learn(self, example: Example, update: Update, candidates: Candidates) -> None:
        if update.kind is UpdateKind.REPEAT or example.vector is None:
            return
        if not self._patents:
            self._total = np.zeros(len(example.vector))
            self._sums = np.zeros((1, len(example.vector)), np.int32)
        code = self._code(example.vector)
        self._slots = with_room(self._slots, self.labels.count)
        for label in update.labels.tolist():
            slot = self._slots[label] = self._slots[label] or self._new_slot()
            if slot:
                self._sums[slot] += code
                self._counts[slot] += 1
        self._total += example.vector
        self._patents += 1

    def shrink(self, target_bytes: int) -> None:
        """Drop the last labels' centroids."""
        if self._sums.nbytes > max(target_bytes, 0):
            room = target_bytes - self._slots.nbytes - self._total.nbytes
            self._most_centroids = kept = max(room // (self._sums[0].nbytes + 4), 1)
            self._sums, self._counts = self._sums[:kept].copy(), self._counts[:kept].copy()
            self._slots[self._slots >= kept] = 0

    def _code(self, vector: Floats) -> Codes:
        centred = vector - (self._total / (self._patents + _MEAN_PRIOR)).astype(np.float32)
        scale = _code_length(len(vector)) / (np.sqrt(squared_length(centred)) or 1)
        return np.asarray(np.clip(np.rint(centred * f32(scale)), -127, 127), np.int8)

    def _voted(self, example: Example) -> tuple[Floats, Ints, Ints]:
        cosines, starts, symbols, names = example.vector_voters or NO_VOTERS
        cosines = cosines[: self.settings.neighbours]
        return cosines, starts, self.labels.of_symbols(names, symbols[: starts[len(cosines)]])

    def _new_slot(self) -> int:
        slot = int(self._slots.max()) + 1
        if slot >= self._most_centroids:
            return 0
        if slot == len(self._sums):
            more = slot // 4 + 1
            self._sums = np.pad(self._sums, ((0, more), (0, 0)))
            self._counts = np.pad(self._counts, (0, more))
        return slot


def _code_length(dimensions: int) -> float:
    return 127 * float(np.sqrt(dimensions)) / _DEVIATIONS


@kernel
def _votes(cosines: Floats, starts: Ints, voted: Ints, labels: Ints) -> tuple[Floats, Floats]:
    """Return each label's share of a softmax over the voters, and its closest one's cosine."""
    shares, closest = np.zeros(len(labels), np.float32), np.zeros(len(labels), np.float32)
    total = f32(1e-30)
    for voter, cosine in enumerate(cosines):
        weight, own = exp(f32(_SHARPNESS) * cosine), voted[starts[voter] : starts[voter + 1]]
        total += weight
        for at, label in enumerate(labels):
            if is_among(label, own):
                shares[at], closest[at] = shares[at] + weight, max(closest[at], cosine)
    return shares / total, closest


@kernel
def _scores(
    sums: Ints,
    counts: Ints,
    slots: Ints,
    labels: Ints,
    code: Codes,
    length: float,
    shares: Floats,
    closest: Floats,
) -> Floats:
    """For a label without a centroid, its closest neighbour stands in."""
    scores = np.empty(len(labels), np.float32)
    for at, label in enumerate(labels):
        slot, cosine = slots[label] if label < len(slots) else 0, closest[at]
        if counts[slot]:
            product = squares = np.int64(0)
            for i in range(len(code)):
                product += np.int64(sums[slot, i]) * np.int64(code[i])
                squares += np.int64(sums[slot, i]) * np.int64(sums[slot, i])
            cosine = f32(product / (length * np.sqrt(squares + 1)))
        prior = f32(_PRIOR_WEIGHT) * log(f32(max(counts[slot], 1)))
        scores[at] = np.sqrt(shares[at]) + f32(_CENTROID_WEIGHT) * cosine + prior
    return scores
