"""From River's dict of features to the arrays that the learners take."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from learners.example import TermVector
from learners.features.occurrences import word_id

# Its square, summed over many features, must still fit the kernels' 32-bit floats.
LARGEST_VALUE = 1e12


def vector_of(x: Mapping[Any, float]) -> TermVector:
    """Hash the names, so that predicting stores nothing and the dict's order has no effect.

    >>> vector_of({"heat": 2.0, "pump": 0.0}).values
    array([2.], dtype=float32)
    """
    merged: dict[int, float] = {}
    for name, value in x.items():
        if not abs(value) <= LARGEST_VALUE:
            raise ValueError(f"feature {name!r} must be a number within ±{LARGEST_VALUE:g}")
        if value:
            term = _term(name)
            merged[term] = merged.get(term, 0.0) + value
    ids = sorted(merged)
    values = np.array([merged[term] for term in ids], np.float32)
    return TermVector.of(np.array(ids, np.uint32), values)


def _term(name: Hashable) -> int:
    # The mark keeps 1 apart from "1".
    return word_id(name if isinstance(name, str) else f"\0{name}")
