"""AROW for labels that are only ever scored as candidates."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from learners.arrays import Flags, Floats, Ids, Ints
from learners.example import Example
from learners.kernels.batch import Batch, Scores, list_at, terms_at
from learners.kernels.candidates import is_among, largest
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import f32, i64, scramble, u64
from learners.kernels.violators import violators
from learners.labels import Labels
from learners.learner import BatchLearner
from learners.linear.arow import AROWSettings

Cells = NDArray[np.int16]

_KEY, _WEIGHT, _CONFIDENCE = range(3)
"""A cell has the upper half of its 32-bit hash, w, and 1 − σ. The lower half is in its place."""
_FEWEST_CELLS, _MOST_CELLS = 2**16, 2**23
_WEIGHT_STEPS, _LARGEST = 4096, 32767
_MOST_LOAD = 0.25
_MOST_TERMS = 96


class HashedAROW(BatchLearner):
    """The rule of `AROWLearner`, with a hashed cell for each pair of term and label.

    A score reads only its own label's cells, and a rare label keeps its weights for common terms,
    which a row of bounded length would give to others. Where two pairs meet in a cell, the larger
    weight stays.
    """

    name = "arow"
    settings_type = AROWSettings
    settings: AROWSettings
    _saved = ("_cells", "_used", "_most_cells")

    def __init__(self, settings: AROWSettings, labels: Labels) -> None:
        super().__init__(settings, labels)
        self._cells = np.zeros((_FEWEST_CELLS, 3), np.int16)
        self._used = 0
        self._most_cells = _MOST_CELLS

    def run(
        self, batch: Batch, examples: Sequence[Example], out: Scores, *, chosen: bool = False
    ) -> None:
        """It has no candidates but the chosen ones."""
        at, own = 0, self.settings
        while at < len(batch.steps):
            may_grow = len(self._cells) < self._most_cells
            room = int(_MOST_LOAD * len(self._cells)) - self._used if may_grow else 2**62
            at, taken = _arow(self._cells, room, batch, at, out, own.margins, own.regularization)
            self._used += taken
            if taken > max(room, 0):
                self._resize(2 * len(self._cells))

    def contributions(self, example: Example, label: int) -> Floats:
        x, labels = example.terms, np.array([label], np.int32)
        shares = np.zeros(len(x.ids), np.float32)
        for i in np.flatnonzero(np.isin(x.ids, _strongest(x.ids, x.values, x.established)[0])):
            _dot(self._cells, x.ids[i : i + 1], x.values[i : i + 1], labels, shares[i:])
        return shares

    def shrink(self, target_bytes: int) -> None:
        while self._cells.nbytes > target_bytes and len(self._cells) > _FEWEST_CELLS:
            self._most_cells = len(self._cells) // 2
            self._resize(self._most_cells)

    def _resize(self, size: int) -> None:
        # NumPy asks for huge pages, which make scattered reads much faster; Numba does not.
        cells = np.zeros((size, 3), np.int16)
        self._cells, self._used = cells, _rehash(self._cells, cells)


@kernel
def _arow(
    cells: Cells,
    room: int,
    batch: Batch,
    first: int,
    out: Scores,
    margins: tuple[float, float],
    r: float,
) -> tuple[int, int]:
    """Stop once it has taken more free cells than `room`. Return the next step, and how many."""
    taken = 0
    for at in range(first, len(batch.steps)):
        if not (batch.steps[at].kind or batch.steps[at].ranked):
            continue
        (terms, x), y = _strongest(*terms_at(batch.texts, at)), list_at(batch.true, at)
        count = i64(out.counts[at])
        _dot(cells, terms, x, out.labels[at, :count], out.values[at])
        if batch.steps[at].kind:
            labels, scores = (
                np.empty(count + len(y), np.int32),
                np.empty(count + len(y), np.float32),
            )
            for place in range(count):
                labels[place], scores[place] = out.labels[at, place], out.values[at, place]
            for label in y:
                if not is_among(label, labels[:count]):
                    labels[count] = label
                    _dot(cells, terms, x, labels[count : count + 1], scores[count:])
                    count += 1
            wrong, losses = violators(labels[:count], scores[:count], y, *margins)
            taken += _step(cells, terms, x, wrong, losses, r)
            if taken > max(room, 0):
                return at + 1, taken
    return len(batch.steps), taken


@kernel
def _strongest(ids: Ids, x: Floats, established: Flags) -> tuple[Ids, Floats]:
    """Return the strongest of the established terms."""
    merit, count = np.empty_like(x), 0
    for i in range(len(x)):
        merit[i], count = x[i] * f32(established[i]), count + established[i]
    order = largest(merit, min(count, _MOST_TERMS))
    terms, values = np.empty(len(order), np.uint32), np.empty(len(order), np.float32)
    for at, i in enumerate(order):
        terms[at], values[at] = ids[i], x[i]
    return terms, values


@inlined
def _address(cells: Cells, term: np.uint32, salt: int) -> tuple[int, np.int16]:
    """Return a pair's place and key. Term ids are hashes already."""
    hashed = i64(term) ^ salt
    return u64(hashed & (len(cells) - 1)), np.int16(hashed >> 16)


@inlined
def _salt(label: int) -> int:
    return i64(scramble(label + 1) >> np.uint64(32))


@kernel
def _dot(cells: Cells, terms: Ids, x: Floats, labels: Ints, scores: Floats) -> None:
    for at, label in enumerate(labels):
        salt, total = _salt(label), f32(0)
        for i in range(len(terms)):
            place, key = _address(cells, terms[i], salt)
            total += x[i] * f32(cells[place, _WEIGHT] * (cells[place, _KEY] == key))
        scores[at] = total / f32(_WEIGHT_STEPS)


@kernel
def _step(cells: Cells, terms: Ids, x: Floats, labels: Ints, losses: Floats, r: float) -> int:
    """Return how many free cells it took."""
    taken, sigma = 0, np.empty(len(terms), np.float32)
    for at, label in enumerate(labels):
        salt, inverse_beta = _salt(label), f32(r)
        for i in range(len(terms)):
            place, key = _address(cells, terms[i], salt)
            confidence = cells[place, _CONFIDENCE] * (cells[place, _KEY] == key)
            sigma[i] = f32(1) - f32(confidence) / f32(_LARGEST)
            inverse_beta += sigma[i] * x[i] * x[i]
        for i in range(len(terms)):
            place, key = _address(cells, terms[i], salt)
            beta_sigma_x, old = sigma[i] * x[i] / inverse_beta, cells[place, _WEIGHT]
            change = round(losses[at] * beta_sigma_x * _WEIGHT_STEPS)
            is_own = cells[place, _KEY] == key
            if is_own or abs(change) > abs(old):
                taken += old == 0
                confidence = min(1 - sigma[i] + sigma[i] * x[i] * beta_sigma_x, 1)
                cells[place, _KEY], cells[place, _CONFIDENCE] = key, round(confidence * _LARGEST)
                cells[place, _WEIGHT] = min(max(old * is_own + change, -_LARGEST), _LARGEST)
    return taken


@kernel
def _rehash(old: Cells, cells: Cells) -> int:
    """Return how many of the new cells are used."""
    size, used = len(cells), 0
    for at in range(len(old)):
        place = (i64(old[at, _KEY]) << 16 | at & 0xFFFF) & (size - 1)
        if abs(old[at, _WEIGHT]) > abs(cells[place, _WEIGHT]):
            used += cells[place, _WEIGHT] == 0
            for part in range(3):
                cells[place, part] = old[at, part]
    return used
