"""Working memory for a store's kernels, so that a step allocates nothing."""

from functools import cache
from typing import NamedTuple

import numpy as np

from learners.numerics import Floats, Ids, Ints
from learners.store.rows import WIDEST


class Scratch(NamedTuple):
    """Each array is long enough for any step, which uses only its beginning."""

    slots: Ids
    """Where the table has each term, or would put it."""
    starts: Ids
    lengths: Ids
    """Each term's row, as `find_rows` saw it."""
    sums: Floats
    labels: Ints
    """The labels that a lesson changes."""
    moves: Floats
    """A number for each of those labels."""
    cells: Floats
    """A copy of their cells, as [plane, label, term]."""
    places: Ids
    """Where the pool has those cells, as [1 + label, term]. Any other label's go to row 0."""
    offsets: Ids
    """For every label, the flat index of its row of places. All 0 outside `gather`."""
    per_term: Ids
    """Two rows that any kernel may overwrite."""
    newcomers: Ids


@cache
def _zeros(length: int) -> Ids:
    """All stores can share their offsets, since a kernel keeps the interpreter's lock."""
    return np.zeros(length, np.uint32)


def new_scratch(terms: int, changed: int, label_count: int, planes: int) -> Scratch:
    """Make room for a step with this many terms, which changes this many labels."""
    terms, changed = terms + 1, min(changed, label_count) + 1
    return Scratch(
        np.empty(terms, np.uint32),
        np.empty(terms, np.uint32),
        np.empty(terms, np.uint32),
        np.empty(WIDEST, np.float32),
        np.empty(changed, np.int32),
        np.empty(changed, np.float32),
        np.empty((planes, changed, terms), np.float32),
        np.empty((changed, terms), np.uint32),
        _zeros(1 << label_count.bit_length())[:label_count],
        np.empty((2, terms), np.uint32),
        np.empty(changed, np.uint32),
    )
