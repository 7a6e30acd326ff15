"""The one list of learners.

A learner's place in it is its slot in stored rankings and measures, so add only at the end.
"""

from learners.learner import Learner
from learners.linear.arow import AROWLearner
from learners.linear.mtc import MTCLearner
from learners.linear.naive_bayes import NaiveBayesLearner
from learners.linear.passive_aggressive import PassiveAggressiveLearner
from learners.linear.winnow import WinnowLearner
from learners.semantic import SemanticLearner

ENSEMBLE = "ensemble"
"""The ranker, which combines the learners. It is served and measured as one of them."""

_SLOTS: list[type[Learner] | None] = [
    WinnowLearner,
    MTCLearner,
    NaiveBayesLearner,
    PassiveAggressiveLearner,
    AROWLearner,
    None,  # the ensemble
    SemanticLearner,
]

REGISTRY = {learner.name: learner for learner in _SLOTS if learner}
LEARNERS = tuple(learner.name if learner else ENSEMBLE for learner in _SLOTS)
SLOTS = {name: slot for slot, name in enumerate(LEARNERS)}
