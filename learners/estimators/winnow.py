"""Balanced Winnow for River."""

from typing import Literal

from learners.estimators.base import Estimator
from learners.linear.winnow import WinnowSettings
from learners.settings import SelectionSettings

_DEFAULTS = WinnowSettings()


class Winnow(Estimator):
    """Balanced Winnow (Littlestone 1988), with the thick threshold of the LCS classifier.

    Each label has two weights per feature and scores their difference. A true label under θ⁺ has
    w⁺ multiplied by α and w⁻ by β on every feature present; a false label over θ⁻ gets the
    reverse. Feature values should be positive, and are scaled to sum to 1.

    Parameters
    ----------
    preset
        Supplies the rates that are left as None. `published` is α = 1.02 and β = 0.98 (Verberne and
        D'hondt, CLEF-IP 2011).
    promotion
        The factor α, above 1, that raises a weight.
    demotion
        The factor β, below 1, that lowers a weight.
    positive_margin
        θ⁺: a true label under this score is promoted.
    negative_margin
        θ⁻: a false label over this score is demoted.
    selection
        Which ranked labels `predict_one` selects: a threshold, `minranks` and `maxranks`.
        None takes the defaults of `SelectionSettings`.

    Examples
    --------
    >>> model = Winnow(preset="published")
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
        preset: Literal["tuned", "published"] = _DEFAULTS.preset,
        promotion: float | None = _DEFAULTS.promotion,
        demotion: float | None = _DEFAULTS.demotion,
        positive_margin: float = _DEFAULTS.positive_margin,
        negative_margin: float = _DEFAULTS.negative_margin,
        selection: SelectionSettings | None = None,
    ) -> None:
        self.preset = preset
        self.promotion = promotion
        self.demotion = demotion
        self.positive_margin = positive_margin
        self.negative_margin = negative_margin
        own = WinnowSettings(
            preset=preset,
            promotion=promotion,
            demotion=demotion,
            positive_margin=positive_margin,
            negative_margin=negative_margin,
        )
        super().__init__("winnow", own, selection)
