"""AROW for River."""

from learners.estimators.base import Estimator
from learners.linear.arow import AROWSettings
from learners.settings import SelectionSettings

_DEFAULTS = AROWSettings()


class AROW(Estimator):
    """Diagonal AROW (Crammer, Kulesza and Dredze 2009), each label against the rest.

    Each weight has a variance σ, at first 1. For a label at signed distance ℓ from its margin,
    with β = 1 / (Σ σx² + r): w += ℓβσx and σ −= β(σx)².

    Parameters
    ----------
    positive_margin
        True labels are raised toward this score.
    negative_margin
        False labels are lowered toward this score.
    regularization
        r; a larger one takes smaller steps.
    selection
        Which ranked labels `predict_one` selects: a threshold, `minranks` and `maxranks`.
        None takes the defaults of `SelectionSettings`.

    Examples
    --------
    >>> model = AROW()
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
        positive_margin: float = _DEFAULTS.positive_margin,
        negative_margin: float = _DEFAULTS.negative_margin,
        regularization: float = _DEFAULTS.regularization,
        selection: SelectionSettings | None = None,
    ) -> None:
        self.positive_margin = positive_margin
        self.negative_margin = negative_margin
        self.regularization = regularization
        own = AROWSettings(
            positive_margin=positive_margin,
            negative_margin=negative_margin,
            regularization=regularization,
        )
        super().__init__("arow", own, selection)
