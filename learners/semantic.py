"""Learn from a pretrained encoder's vectors: nearest neighbours, and a centroid for each label.

    score = √(the label's share of the neighbours' votes) + 1.5 · cosine to its centroid + prior

Neighbours know a narrow subject from one example. Centroids still remember the patents that have
left the index. Vectors are centred first, since all patents share much of their direction.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from learners.arrays import Floats, Ints, numbered, with_room
from learners.example import NO_CANDIDATES, Candidates, Example, Update, UpdateKind
from learners.kernels.candidates import look_up
from learners.kernels.compiling import kernel
from learners.kernels.numerics import exp, f32, log, squared_length
from learners.labels import Labels
from learners.learner import Learner, Settings
from learners.vector_index import MOST_LABELS, Codes, VectorIndex, code_length, quantized

_SHARPNESS = 10
_CENTROID_WEIGHT = 1.5
_PRIOR_WEIGHT = 0.03
_MEAN_PRIOR = 10
"""The mean starts as if from this many zero vectors, so that the first few keep their direction."""
_MOST_CENTROIDS = 2**15
_ALL_LABELS_UP_TO = 1024


class SemanticSettings(Settings):
    neighbours: int = Field(default=40, ge=1, le=500, description="How many similar patents vote.")
    patents: int = Field(
        default=250_000, ge=1, le=10**8, description="How many of the newest patents are searched."
    )


class _Search(NamedTuple):
    vector: Floats
    code: Codes
    labels: Ints
    """Those of the neighbours."""
    shares: Floats
    closest: Floats


class SemanticLearner(Learner):
    """Its candidates are all labels up to 1,024, and beyond that those of the neighbours."""

    name = "semantic"
    settings_type = SemanticSettings
    settings: SemanticSettings
    view = "vector"
    blend_weight = 6.0
    _saved = ("_index", "_total", "_patents", "_slots", "_sums", "_counts", "_most_centroids")

    def __init__(self, settings: SemanticSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        self._index = VectorIndex(settings.patents)
        self._total, self._patents = np.zeros(0, np.float64), 0
        self._slots = np.zeros(0, np.int32)
        """Each label's row in `_sums` and `_counts`. Row 0 stays empty, and means none."""
        self._sums, self._counts = np.zeros((1, 0), np.int32), np.zeros(1, np.int32)
        self._most_centroids = _MOST_CENTROIDS
        self._last: _Search | None = None

    def score(self, example: Example) -> Candidates:
        few = self.labels.count <= _ALL_LABELS_UP_TO
        labels = numbered(self.labels.count) if few else self.votes(example).labels
        return Candidates(labels, self.score_candidates(example, labels))

    def score_candidates(self, example: Example, labels: Ints) -> Floats:
        if not self._patents:
            return np.zeros(len(labels), np.float32)
        (_, code, voted, *found), count = self._search(example), self.labels.count
        shares, closest = (look_up(voted, each, labels, count) for each in found)
        return _scores(
            self._sums, self._counts, self._slots, labels, code, code_length(len(code)),
            shares, closest,
        )  # fmt: skip

    def votes(self, example: Example) -> Candidates:
        """Return the neighbours' labels, each with its share of their votes."""
        if example.vector is None or not self._patents:
            return NO_CANDIDATES
        found = self._search(example)
        return Candidates(found.labels, found.shares)

    def learn(self, example: Example, update: Update, candidates: Candidates) -> None:
        if update.kind is UpdateKind.REPEAT or example.vector is None:
            return
        if not self._patents:
            self._total = np.zeros(len(example.vector))
            self._sums = np.zeros((1, len(example.vector)), np.int32)
        if update.kind is UpdateKind.CORRECTION:
            self.forget(update.key)
        code, self._last = self._code(example.vector), None
        self._index.add(update.key, code, update.labels)
        self._add_to_centroids(code, update.labels[:MOST_LABELS], 1)
        self._total += example.vector
        self._patents += 1

    def forget(self, key: int, *, unlearn: bool = True) -> None:
        """Remove a patent's vector. Without `unlearn`, its share of the centroids stays."""
        self._last = None
        if (removed := self._index.remove(key)) and unlearn:
            self._add_to_centroids(*removed, -1)

    def nearest(self, vector: Floats, count: int) -> list[tuple[int, float]]:
        """Return the keys of the nearest learned patents, with their cosines after centring."""
        if not self._patents:
            return []
        rows, cosines = self._index.nearest(self._code(vector), count)
        return [*zip(self._index.keys[rows].tolist(), cosines.clip(-1, 1).tolist(), strict=True)]

    def shrink(self, target_bytes: int) -> None:
        """Drop the oldest patents, and the last labels' centroids if those take over half."""
        self._last = None
        if self._sums.nbytes > max(target_bytes / 2, 0):
            self._most_centroids = kept = max(target_bytes // 2 // self._sums[0].nbytes, 1)
            self._sums, self._counts = self._sums[:kept].copy(), self._counts[:kept].copy()
            self._slots[self._slots >= kept] = 0
        self._index.shrink(target_bytes - self.nbytes + self._index.nbytes)

    def _code(self, vector: Floats) -> Codes:
        centred = vector - (self._total / (self._patents + _MEAN_PRIOR)).astype(np.float32)
        return quantized(centred / np.float32(np.sqrt(squared_length(centred)) or 1))

    def _search(self, example: Example) -> _Search:
        """The ensemble asks about one example several times."""
        assert example.vector is not None
        if self._last is None or self._last.vector is not example.vector:
            code = self._code(example.vector)
            rows, cosines = self._index.nearest(code, self.settings.neighbours)
            voted = self._index.labels[rows]
            labels = np.unique(voted[voted >= 0])
            self._last = _Search(example.vector, code, labels, *_votes(voted, cosines, labels))
        return self._last

    def _add_to_centroids(self, code: Codes, labels: Ints, sign: int) -> None:
        self._slots = with_room(self._slots, self.labels.count)
        for label in labels.tolist():
            if not self._slots[label] and sign > 0:
                self._slots[label] = self._new_slot()
            if slot := self._slots[label]:
                self._sums[slot] += sign * code.astype(np.int32)
                self._counts[slot] += sign

    def _new_slot(self) -> int:
        slot = int(self._slots.max()) + 1
        if slot >= self._most_centroids:
            return 0
        if slot == len(self._sums):
            more = slot // 4 + 1
            self._sums = np.pad(self._sums, ((0, more), (0, 0)))
            self._counts = np.pad(self._counts, (0, more))
        return slot


@kernel
def _votes(voted: Ints, cosines: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Return each label's share of a softmax over the neighbours, and its closest one's cosine."""
    shares, closest = np.zeros(len(labels), np.float32), np.zeros(len(labels), np.float32)
    total = f32(1e-30)
    for neighbour, cosine in enumerate(cosines):
        weight = exp(f32(_SHARPNESS) * cosine)
        total += weight
        for label in voted[neighbour]:
            if label >= 0:
                at = np.searchsorted(labels, label)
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
