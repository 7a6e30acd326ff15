"""Compile or load the kernels before the first patent has to wait for them."""

from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from daemon.engine.classifier import Classifier
from daemon.engine.state.trees import TaskTree, places
from daemon.neighbours import Neighbours
from daemon.store.rankings import Scope
from learners.evaluation.measures import Case, judge
from learners.evaluation.scoreboard import Scoreboard
from learners.example import Example, UpdateKind
from learners.features.idf import RunningIdf
from learners.model import Model
from learners.routing.drift import Drift, Signals
from learners.routing.threshold import Target, Threshold
from learners.steps import Lesson, Question

# Enough words and labels that every table outgrows its first size, which takes kernels too.
_FILLER = " ".join(f"w{number}" for number in range(50))
_TITLE = f"rotary pump seal 回転ポンプの軸封装置 {_FILLER}"
_VECTOR = np.full(64, 1 / 8, np.float32)
_LABELS = [f"A01{letter}{group}/02" for letter in "BCD" for group in range(1, 150)]
_KINDS = (*[UpdateKind.FIRST] * 5, *UpdateKind)


def warm_up(classifier: Classifier) -> None:
    tasks = classifier.tasks
    shapes = {(task.languages[0], task.hierarchical, task.learners): n for n, task in tasks.items()}
    for name in shapes.values():
        with TemporaryDirectory() as folder:
            index = Neighbours(Path(folder), partial(places, classifier.schemes))
            with closing(index):
                _exercise(classifier, name, index)
    for name in filter(lambda each: tasks[each].hierarchical, tasks):
        # Reading a large scheme's titles takes seconds too.
        classifier.models.get(Scope(name))
    Drift().note_patent(1, Signals(1, 1, 1))
    Threshold().lowest_bin(Target(0.95))
    (judgement,) = judge([Case(np.zeros((1, 1), np.int32), [1], {"A01B": 0}, ["A01B"])])
    board = Scoreboard(1)
    board.count(judgement, "A", live=True)
    board.measures(0)


def _exercise(classifier: Classifier, name: str, index: Neighbours) -> None:
    task, idf = classifier.tasks[name], RunningIdf()
    terms = classifier.featurizers.of(task.languages[0]).terms({"title": _TITLE})
    tree = TaskTree(classifier.tasks, name, {})
    model, vector = Model(task, tree), _VECTOR if classifier.vectors.encoder else None
    for key, kind in enumerate(_KINDS):
        idf.observe(terms)
        example = Example(idf.weigh(terms), vector)
        (found, _) = index.voters(example, key, [("cpc", ()), ("cpc", ("A01B",))])
        example = example._replace(voters=found[0], vector_voters=found[1])
        model.run([Lesson(example, _LABELS, key, kind), Question(example, task.selection)])
        index.put(key, key, "", example.terms, vector, {"cpc": _LABELS[:2]})
        if not key:
            model.define([()] * tree.depth, lambda names: [terms] * len(names))
    index.nearest(example, -1, "cpc", (), 1)
    for level, labels in enumerate(model.labels):
        model.explain(example, level, labels[0] if labels else "")
