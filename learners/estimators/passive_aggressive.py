"""Passive-aggressive learning for River."""

from typing import Literal

from learners.estimators.base import Estimator
from learners.linear.passive_aggressive import PassiveAggressiveSettings
from learners.settings import SelectionSettings

_DEFAULTS = PassiveAggressiveSettings()


class PassiveAggressive(Estimator):
    """Passive-aggressive learning (Crammer et al. 2006), each label against the rest.

    Scores start at 0, and a label at distance ℓ from its margin moves toward it by τx. With
    margins 2 and 0 this is River's `PAClassifier` with its intercept held at −1.

    Parameters
    ----------
    variant
        τ is ℓ / ‖x‖² (`pa`), min(C, ℓ / ‖x‖²) (`pa1`) or ℓ / (‖x‖² + 1 / 2C) (`pa2`).
    positive_margin
        True labels are raised toward this score.
    negative_margin
        False labels are lowered toward this score.
    positive_c
        The aggressiveness C on true labels.
    negative_c
        The aggressiveness C on false labels.
    negative_reduction
        The share of a label's negatives that is skipped, while those kept outnumber its positives.
    division
        How many models are trained, each on its part of the examples, and averaged.
    selection
        Which ranked labels `predict_one` selects: a threshold, `minranks` and `maxranks`.
        None takes the defaults of `SelectionSettings`.

    Examples
    --------
    >>> model = PassiveAggressive(variant="pa2")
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
        variant: Literal["pa", "pa1", "pa2"] = _DEFAULTS.variant,
        positive_margin: float = _DEFAULTS.positive_margin,
        negative_margin: float = _DEFAULTS.negative_margin,
        positive_c: float = _DEFAULTS.positive_c,
        negative_c: float = _DEFAULTS.negative_c,
        negative_reduction: float = _DEFAULTS.negative_reduction,
        division: int = _DEFAULTS.division,
        selection: SelectionSettings | None = None,
    ) -> None:
        self.variant = variant
        self.positive_margin = positive_margin
        self.negative_margin = negative_margin
        self.positive_c = positive_c
        self.negative_c = negative_c
        self.negative_reduction = negative_reduction
        self.division = division
        own = PassiveAggressiveSettings(
            variant=variant,
            positive_margin=positive_margin,
            negative_margin=negative_margin,
            positive_c=positive_c,
            negative_c=negative_c,
            negative_reduction=negative_reduction,
            division=division,
        )
        super().__init__("passive_aggressive", own, selection)
