"""Naive Bayes for River."""

from learners.estimators.base import Estimator
from learners.linear.naive_bayes import NaiveBayesSettings
from learners.settings import SelectionSettings

_DEFAULTS = NaiveBayesSettings()


class NaiveBayes(Estimator):
    """Multinomial Naive Bayes, each label against the rest (Rikitoku, NTCIR-6).

    Feature values are counts. P(feature | label) = (n + μp) / (N + μ), where n is the feature's
    count under the label, N the label's total and p the feature's share of all counts.

    Parameters
    ----------
    smoothing
        μ, the Dirichlet mass that pulls each label toward the whole collection.
    selection
        Which ranked labels `predict_one` selects: a threshold, `minranks` and `maxranks`.
        None takes the defaults of `SelectionSettings`.

    Examples
    --------
    >>> model = NaiveBayes(smoothing=1.0)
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
        smoothing: float = _DEFAULTS.smoothing,
        selection: SelectionSettings | None = None,
    ) -> None:
        self.smoothing = smoothing
        own = NaiveBayesSettings(smoothing=smoothing)
        super().__init__("naive_bayes", own, selection)
