"""Online multi-label learners. The names exported here are River estimators, driven with dicts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from learners.estimators import AROW, MTC, Ensemble, NaiveBayes, PassiveAggressive, Winnow

__all__ = ["AROW", "MTC", "Ensemble", "NaiveBayes", "PassiveAggressive", "Winnow"]


def __getattr__(name: str) -> object:
    # River is slow to import, and the daemon uses only the array path underneath.
    if name in __all__:
        return getattr(import_module("learners.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
