"""The one list of learners.

A learner's place in it is its slot in stored rankings and measures, so add only at the end.
"""

from learners.ensemble.ensemble import EnsembleLearner
from learners.learner import Learner
from learners.linear.arow import AROWLearner
from learners.linear.mtc import MTCLearner
from learners.linear.naive_bayes import NaiveBayesLearner
from learners.linear.passive_aggressive import PassiveAggressiveLearner
from learners.linear.winnow import WinnowLearner
from learners.semantic import SemanticLearner

_LEARNERS: list[type[Learner]] = [
    WinnowLearner,
    MTCLearner,
    NaiveBayesLearner,
    PassiveAggressiveLearner,
    AROWLearner,
    EnsembleLearner,
    SemanticLearner,
]

ENSEMBLE = "ensemble"
REGISTRY = {learner.name: learner for learner in _LEARNERS}
LEARNERS = tuple(REGISTRY)
SLOTS = {name: slot for slot, name in enumerate(LEARNERS)}
