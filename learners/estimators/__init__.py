"""Each learner as a `river.base.MultiLabelClassifier`."""

from learners.estimators.arow import AROW
from learners.estimators.ensemble import Ensemble
from learners.estimators.mtc import MTC
from learners.estimators.naive_bayes import NaiveBayes
from learners.estimators.passive_aggressive import PassiveAggressive
from learners.estimators.winnow import Winnow

__all__ = ["AROW", "MTC", "Ensemble", "NaiveBayes", "PassiveAggressive", "Winnow"]
