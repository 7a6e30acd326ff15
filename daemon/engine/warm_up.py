"""Compile or load the kernels before the first patent has to wait for them."""

import numpy as np

from daemon.engine.classifier import Classifier
from learners.features.idf import RunningIdf
from learners.measures import Case, judge
from learners.model import Model
from learners.scoreboard import Scoreboard

_TITLES = {"en": "rotary pump seal", "ja": "回転ポンプの軸封装置"}


def warm_up(classifier: Classifier) -> None:
    for task in {task.lang: task for task in classifier.rules.tasks.values()}.values():
        terms = classifier.featurizers.of(task.lang).terms({"title": _TITLES[task.lang]})
        idf, model = RunningIdf(), Model(task)
        for key, label in enumerate(("A01B", "B01D", "A01B")):
            idf.observe(terms)
            model.learn(idf.weigh(terms), [label], key=key)
            model.rank(idf.weigh(terms), task.selection)
    (judgement,) = judge([Case(np.zeros((1, 1), np.int32), [1], {"A01B": 0}, ["A01B"])])
    Scoreboard(1).count([(judgement, "A", True, 1)])
