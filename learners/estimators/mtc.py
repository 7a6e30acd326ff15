"""The multi-topic classifier for River."""

from typing import Literal

from learners.estimators.base import Estimator
from learners.linear.mtc import MTCSettings
from learners.settings import SelectionSettings

_DEFAULTS = MTCSettings()


class MTC(Estimator):
    """The multi-topic classifier (Rikitoku, NTCIR-6): one update for the whole label set.

    With y the true labels and y′ as many of the best ranked, each label's weights move by
    c (y − y′) x, just far enough to put y ahead of y′.

    Parameters
    ----------
    variant
        `published` wants a lead of 1 − average precision, and keeps Hildreth's z across passes
        over the same `x` and `y`. `handicapped` wants a fixed margin and caps the step.
    margin
        How far the handicapped variant wants true labels ahead of false ones.
    max_step
        The largest c of the handicapped variant.
    selection
        Which ranked labels `predict_one` selects: a threshold, `minranks` and `maxranks`.
        None takes the defaults of `SelectionSettings`.

    Examples
    --------
    >>> model = MTC()
    >>> for _ in range(5):
    ...     model.learn_one({"rotor": 0.8, "blade": 0.6}, {"F03D": True})
    ...     model.learn_one({"anode": 0.8, "cell": 0.6}, {"H01M": True})
    >>> model.predict_one({"anode": 0.8, "cell": 0.6})
    {'F03D': False, 'H01M': True}
    >>> model.rank_one({"rotor": 1.0})
    ['F03D', 'H01M']
    """

    def __init__(
        self,
        *,
        variant: Literal["handicapped", "published"] = _DEFAULTS.variant,
        margin: float = _DEFAULTS.margin,
        max_step: float = _DEFAULTS.max_step,
        selection: SelectionSettings | None = None,
    ) -> None:
        self.variant = variant
        self.margin = margin
        self.max_step = max_step
        own = MTCSettings(variant=variant, margin=margin, max_step=max_step)
        super().__init__("mtc", own, selection)
