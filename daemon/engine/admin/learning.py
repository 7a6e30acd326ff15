"""Hold learning back, and choose the learner that is served."""

from typing import Any

from daemon.engine.classifier import Classifier
from daemon.engine.durability.open_state import OpenState
from daemon.runtime.errors import SettingsError
from daemon.store.journal import Kind
from learners.evaluation.measures import AP, CASES, ONE
from learners.evaluation.paired import paired_difference
from learners.registry import SLOTS


def set_paused(state: OpenState, paused: bool) -> bool:
    """Return whether this changed anything."""
    if paused == state.classifier.paused:
        return False
    with state.writing():
        state.record(Kind.PAUSE if paused else Kind.RESUME, {})
    return True


def compare_with_served(classifier: Classifier, task: str, learner: str) -> dict[str, Any]:
    _require_learner(classifier, task, learner)
    served, board = classifier.served(task), classifier.evaluator.boards[task]
    sums = board.recent_sums()[:, [SLOTS[learner], SLOTS[served]]]
    precisions = sums[sums[:, :, CASES].all(axis=1), :, AP] / ONE
    gap = paired_difference(*precisions.T)._asdict() if len(precisions) > 1 else None
    measures = {name: board.measures(SLOTS[name]) for name in (served, learner)}
    return {"served": served, "measures": {task: measures}, "difference": gap}


def promote(state: OpenState, task: str, learner: str) -> None:
    _require_learner(state.classifier, task, learner)
    with state.writing():
        state.record(Kind.PROMOTE, {"task": task, "learner": learner})
        state.classifier.promoted[task] = learner
        state.store.metadata.promoted = state.classifier.promoted


def _require_learner(classifier: Classifier, task: str, learner: str) -> None:
    tasks = classifier.tasks
    if task not in tasks:
        raise SettingsError(f"no task {task!r} here; the tasks are {', '.join(tasks)}")
    if learner not in tasks[task].ranked_by:
        raise SettingsError(f"{task} runs {', '.join(tasks[task].ranked_by)}; not {learner!r}")
