"""The counts and measures of a classifier, as `status` prints them."""

from typing import Any

from daemon.engine.classifier import Classifier
from daemon.engine.engine import Engine
from daemon.engine.packing import LEARNERS, SLOTS
from learners.measures import CASES, summarise


def outcome(classifier: Classifier) -> dict[str, Any]:
    """Return all that a replay of the journal must reproduce."""
    return counts(classifier) | {
        "model_digest": classifier.digest(),
        "measures": measures(classifier),
    }


def status(engine: Engine) -> dict[str, Any]:
    classifier = engine.classifier
    tasks = {name: task_report(engine, name) for name in classifier.rules.tasks}
    return outcome(classifier) | {
        "paused": classifier.paused_at is not None,
        "excluded_labels": [each.model_dump() for each in classifier.epoch.exclusions],
        "revisions": len(classifier.epoch.revisions),
        "tasks": tasks,
    }


def counts(classifier: Classifier) -> dict[str, Any]:
    ledger = classifier.ledger
    return {
        "patents": ledger.counts["patents"],
        "labels": ledger.counts["labels"],
        "dead_letters": ledger.dead_letters.total(),
        "patents_awaiting_labels": ledger.counts["awaiting_labels"],
        "labels_awaiting_patents": ledger.counts["awaiting_patents"],
        "seq": classifier.seq,
    }


def measures(classifier: Classifier) -> dict[str, dict[str, dict[str, dict[str, float]]]]:
    """Return measures by task, learner and window, leaving out whatever has no data."""
    result = {}
    for task, board in classifier.ledger.boards.items():
        relaxed = bool(classifier.catalogue.parents[task])
        learners = {
            learner: windows
            for slot, learner in enumerate(LEARNERS)
            if (windows := board.measures(slot, relaxed=relaxed))
        }
        if learners:
            result[task] = learners
    return result


def task_report(engine: Engine, task: str) -> dict[str, Any]:
    by_theme = engine.classifier.rules.tasks[task].by_theme
    return {
        "served": engine.predictor.served(task),
        "labels_learned": engine.classifier.ledger.learned[task],
        "routing": routing(engine.classifier, task),
        "themes" if by_theme else "sections": groups(engine, task),
    }


def routing(classifier: Classifier, task: str) -> dict[str, float]:
    """Count the routes, with the precision of the first label where labels have come back."""
    ledger = classifier.ledger
    result: dict[str, float] = {
        route: ledger.routes[f"{task}/{route}"] for route in ("auto", "audit", "review")
    }
    if total := sum(result.values()):
        result["auto_share"] = result["auto"] / total
    for route in ("auto", "audit"):
        if labelled := ledger.routes_labelled[f"{task}/{route}"]:
            result[f"{route}_precision"] = ledger.routes_right[f"{task}/{route}"] / labelled
    return result


def groups(engine: Engine, task: str) -> dict[str, dict[str, float]]:
    """Return the served learner's measures per theme, or per section of the main symbol."""
    slot = SLOTS[engine.predictor.served(task)]
    found = sorted(engine.classifier.ledger.boards[task].groups.items())
    return {group: summarise(sums[slot]) for group, sums in found if sums[slot, CASES]}
