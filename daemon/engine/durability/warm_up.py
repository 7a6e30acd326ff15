"""Compile or load the kernels before the first patent has to wait for them."""

import numpy as np

from daemon.engine.classifier import Classifier
from daemon.engine.state.trees import TaskTree
from daemon.store.rankings import Scope
from learners.evaluation.measures import Case, judge
from learners.evaluation.scoreboard import Scoreboard
from learners.example import Example, UpdateKind
from learners.features.idf import RunningIdf
from learners.features.terms import Terms
from learners.hierarchy.model import HierarchicalModel
from learners.model import Model
from learners.routing.drift import Drift, Signals
from learners.routing.threshold import Target, Threshold

# Enough words and updates that every table outgrows its first size, which takes kernels too.
_FILLER = " ".join(f"w{number}" for number in range(50))
_TITLE = f"rotary pump seal 回転ポンプの軸封装置 {_FILLER}"
_VECTOR = np.full(64, 1 / 8, np.float32)
_UPDATES = 6


def warm_up(classifier: Classifier) -> None:
    for lang, task in {task.languages[0]: task for task in classifier.tasks.values()}.items():
        terms = classifier.featurizers.of(lang).terms({"title": _TITLE})
        idf, model = RunningIdf(), Model(task)
        for key in range(_UPDATES):
            model.rank(Example(idf.preview(terms), _VECTOR), task.selection)
            idf.observe(terms)
            model.learn(Example(idf.weigh(terms), _VECTOR), ["A01B", f"B{key:02}D"], key=key)
        model.explain(Example(idf.preview(terms), _VECTOR), task.served, "A01B")
    _warm_up_hierarchy(classifier)
    Drift().note_patent(1, Signals(1, 1, 1))
    Threshold().lowest_bin(Target(0.95))
    (judgement,) = judge([Case(np.zeros((1, 1), np.int32), [1], {"A01B": 0}, ["A01B"])])
    board = Scoreboard(1)
    board.count(judgement, "A", live=True)
    board.measures(0)


def _warm_up_hierarchy(classifier: Classifier) -> None:
    terms = Terms(np.arange(2, 100, 2, dtype=np.uint32), np.full(49, 100, np.uint16))
    labels = [f"A01B{number}/02" for number in range(1, 500)]
    for name, task in classifier.tasks.items():
        if task.hierarchical:
            model = HierarchicalModel(task, TaskTree(classifier.tasks, name))
            example = Example(RunningIdf().preview(terms), _VECTOR)
            for kind in (UpdateKind.FIRST, *UpdateKind):
                model.learn(example, labels, key=0, kind=kind)
                model.define([()] * len(model.labels), lambda names: [terms] * len(names))
                model.rank(example, task.selection)
            # Reading a large scheme's titles takes seconds too.
            classifier.models.get(Scope(name))
