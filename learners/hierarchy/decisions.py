"""From each level's probabilities to what is selected, confident and sure."""

from collections.abc import Sequence

import numpy as np

from learners.arrays import Floats, Ints
from learners.hierarchy.level import Scored
from learners.kernels.candidates import is_among
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32
from learners.settings import SelectionSettings
from learners.state import Stateful

_BINS = 100
_SEEN, _RIGHT = range(2)
_MEMORY_PATENTS = 5000
_FADE_EVERY = 100
_KEPT = 1 - _FADE_EVERY / _MEMORY_PATENTS
_FEWEST_FOR_F1 = 30
_DEFAULT_THRESHOLD = 0.3


def best_path(levels: Sequence[Scored]) -> list[int]:
    """Return each level's place in the chain that is expected to have the most right steps."""
    sums = np.zeros(1, np.float32)
    reached = [level for level in levels if len(level.labels)]
    for level in reached:
        sums = sums.take(level.parents) + level.probability
    place, places = int(sums.argmax()), []
    for level in reversed(reached):
        places.append(place)
        place = level.parents.item(place)
    return places[::-1]


class Decisions(Stateful):
    """Fading histograms of probabilities against the truth, as in a flat model's calibration."""

    _saved = ("_ranks", "_firsts", "_steps", "_true_labels", "_patents")

    def __init__(self, depth: int) -> None:
        self._ranks = np.zeros((depth, 2, _BINS), np.float32)
        self._firsts = np.zeros((depth, 2, _BINS), np.float32)
        self._steps = np.zeros((depth, 2, _BINS, _BINS), np.float32)
        """The steps of paths, by the next step's probability and by their own."""
        self._true_labels = np.zeros(depth, np.float32)
        self._patents = 0

    def selected(self, levels: Sequence[Scored], selection: SelectionSettings) -> list[int]:
        """Return how many ranks each level selects. They reach every selected label's parent."""
        counts, parents = [], np.zeros(0, np.int32)
        for at, level in reversed([*enumerate(levels)]):
            tuned = _best_threshold(self._ranks[at], self._true_labels.item(at))
            threshold = tuned if selection.threshold == "auto" else selection.threshold
            count, parents = _selected(
                level.probability, level.order, level.parents, parents,
                float(threshold), selection.minranks, selection.maxranks,
            )  # fmt: skip
            counts.append(count)
        return counts[::-1]

    def is_confident(self, level: int, probability: float, target: float) -> bool:
        """Whether first labels as probable as this one meet the target."""
        return _bin(probability) >= _lowest_precise_bin(self._firsts[level], target)

    def sure_steps(self, path: Sequence[float], target: float) -> int:
        """Return how many leading steps are sure, given their probabilities.

        The deepest sure step is the one that an examiner takes on trust. So each level's cut is set
        on the paths that would end there: those whose next step was under the next level's cut.
        """
        cut = _BINS
        for level in reversed(range(len(self._steps))):
            cut = _lowest_precise_bin(_sum_under(self._steps[level], cut), target)
            if level < len(path) and _bin(path[level]) >= cut:
                return level + 1
        return 0

    def learn(self, levels: Sequence[Scored], true: Sequence[Ints]) -> None:
        """A level that no true label reaches is left out."""
        path = best_path(levels)
        bins = [_bin(levels[at].probability.item(place)) for at, place in enumerate(path)]
        for at, (place, own, deeper) in enumerate(zip(path, bins, [*bins[1:], 0], strict=False)):
            level = levels[at]
            if len(true[at]):
                _tally(
                    self._ranks[at], self._firsts[at], self._steps[at, :, deeper, own],
                    level.labels, level.probability, level.order, place, true[at],
                )  # fmt: skip
                self._true_labels[at] += len(true[at])
        self._patents += 1
        if self._patents % _FADE_EVERY == 0:
            for tallies in (self._ranks, self._firsts, self._steps, self._true_labels):
                tallies *= f32(_KEPT)


def _bin(probability: float) -> int:
    return min(int(probability * _BINS), _BINS - 1)


_compiled_bin = inlined(_bin)


@kernel
def _tally(
    ranks: Floats,
    firsts: Floats,
    step: Floats,
    labels: Ints,
    probability: Floats,
    order: Ints,
    on_path: int,
    true: Ints,
) -> None:
    for place in order:
        own, right = _compiled_bin(probability[place]), is_among(labels[place], true)
        ranks[_SEEN, own] += 1
        ranks[_RIGHT, own] += right
        if place == order[0]:
            firsts[_SEEN, own] += 1
            firsts[_RIGHT, own] += right
        if place == on_path:
            step[_SEEN] += 1
            step[_RIGHT] += right


@kernel
def _sum_under(steps: Floats, cut: int) -> Floats:
    tallies = np.zeros((2, _BINS), np.float32)
    for kind in range(2):
        for deeper in range(cut):
            for own in range(_BINS):
                tallies[kind, own] += steps[kind, deeper, own]
    return tallies


@kernel
def _lowest_precise_bin(tallies: Floats, target: float) -> int:
    """Return the lowest cut over which the target is beaten by a standard error."""
    seen = right = 0.0
    cut = _BINS
    for at in range(_BINS - 1, -1, -1):
        seen += tallies[_SEEN, at]
        right += tallies[_RIGHT, at]
        surplus = right - target * (seen + 1)
        if tallies[_SEEN, at] > 0 and surplus > np.sqrt(seen * target * (1 - target)):
            cut = at
    return cut


@kernel
def _best_threshold(tallies: Floats, true_labels: float) -> float:
    """Return the cut with the best micro-F1."""
    seen = right = best = 0.0
    found = 0
    for at in range(_BINS - 1, 0, -1):
        seen += tallies[_SEEN, at]
        right += tallies[_RIGHT, at]
        if right > best * (seen + true_labels):
            best, found = right / (seen + true_labels), at
    return found / _BINS if found and true_labels >= _FEWEST_FOR_F1 else _DEFAULT_THRESHOLD


@kernel
def _selected(
    probability: Floats,
    order: Ints,
    parents: Ints,
    needed: Ints,
    threshold: float,
    minranks: int,
    maxranks: int,
) -> tuple[int, Ints]:
    """Return how many ranks are selected, the `needed` places among them, and their parents."""
    count = 0
    for rank, place in enumerate(order):
        likely = rank < maxranks and probability[place] >= f32(threshold)
        if rank < minranks or likely or is_among(place, needed):
            count = rank + 1
    above = np.empty(count, np.int32)
    for rank in range(count):
        above[rank] = parents[order[rank]]
    return count, above
