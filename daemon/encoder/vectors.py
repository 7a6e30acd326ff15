"""A vector's stored form: one signed byte for each dimension, which keeps only its direction."""

import numpy as np

from learners.arrays import Floats


def to_bytes(embedding: Floats) -> bytes:
    """
    >>> unit_vector(to_bytes(np.array([3, -4], np.float32))).round(2).tolist()  # doctest: +ELLIPSIS
    [0.60..., -0.80...]
    """
    largest = np.abs(embedding).max()
    return bytes(np.rint(embedding * (127 / largest if largest else 0)).astype(np.int8))


def unit_vector(stored: bytes) -> Floats:
    steps = np.frombuffer(stored, np.int8).astype(np.int64)
    return np.asarray(steps / (np.sqrt(steps @ steps) or 1), np.float32)
