"""A patent's strongest terms in 128 bytes, so that a search can compare it with every other."""

import numpy as np

from learners.arrays import Floats, Ids, Longs
from learners.example import TermVector
from learners.kernels.compiling import kernel

SIGNATURE_TERMS = 32
_TABLE_MASK = 2**18 - 1
_WEIGHT_BITS = 8
_WEIGHT_STEPS = 2**_WEIGHT_BITS - 1


def signature(x: TermVector) -> Ids:
    """Each number holds a term's low bits above its weight; unused places are 0.

    A phrase that no other patent has had is the strongest of terms and matches nothing.
    """
    values = x.values * x.established
    strongest = np.argsort(-values)[:SIGNATURE_TERMS]
    weights = (values[strongest] * _WEIGHT_STEPS + 0.5).astype(np.uint32)
    packed = np.zeros(SIGNATURE_TERMS, np.uint32)
    packed[: len(strongest)] = (x.ids[strongest] & _TABLE_MASK) << _WEIGHT_BITS | weights
    return packed


def closest(x: TermVector, signatures: Ids, count: int) -> Longs:
    """Return up to `count` rows that share terms with `x`, the nearest first.

    >>> def vector(*ids):
    ...     return TermVector.of(np.array(ids, np.uint32), np.full(len(ids), 0.5, np.float32))
    >>> rows = np.array([signature(vector(*ids)) for ids in ((2, 8), (8, 10), (2, 4))])
    >>> closest(vector(2, 4, 6), rows, 5).tolist()
    [2, 0]
    """
    table = np.zeros(_TABLE_MASK + 1, np.float32)
    table[x.ids & _TABLE_MASK] = x.values
    products = _products(table, signatures)
    rows = np.flatnonzero(products)
    if len(rows) > count:
        rows = rows[np.argpartition(-products[rows], count)[:count]]
    return rows[np.argsort(-products[rows], kind="stable")]


def cosine(x: TermVector, y: TermVector) -> float:
    """Of two vectors of unit length."""
    _, in_x, in_y = np.intersect1d(x.ids, y.ids, assume_unique=True, return_indices=True)
    return min(1.0, float(x.values[in_x] @ y.values[in_y]))


@kernel
def _products(table: Floats, signatures: Ids) -> Floats:
    products = np.zeros(len(signatures), np.float32)
    for row in range(len(signatures)):
        total = np.float32(0)
        for at in range(SIGNATURE_TERMS):
            packed = signatures[row, at]
            total += table[packed >> _WEIGHT_BITS] * np.float32(packed & _WEIGHT_STEPS)
        products[row] = total
    return products
