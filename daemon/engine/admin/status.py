"""The counts and measures of a classifier, as `status` prints them."""

from typing import Any

from daemon.engine.classifier import Classifier
from learners.evaluation.measures import CASES, summarise
from learners.registry import LEARNERS, SLOTS

Measures = dict[str, dict[str, dict[str, dict[str, float]]]]
"""By task, learner, window and name."""


def outcome(classifier: Classifier) -> dict[str, Any]:
    """Return all that a replay of the journal must reproduce."""
    return counts(classifier) | {
        "model_digest": classifier.digest(),
        "measures": measures(classifier),
        **level_measures(classifier),
        "cases": cases(classifier),
    }


def status(classifier: Classifier) -> dict[str, Any]:
    return outcome(classifier) | {
        "paused": classifier.paused,
        "excluded_labels": [each.model_dump() for each in classifier.epoch.exclusions],
        "revisions": len(classifier.epoch.revisions),
        "tasks": task_reports(classifier),
    }


def counts(classifier: Classifier) -> dict[str, Any]:
    evaluator = classifier.evaluator
    return {
        "patents": evaluator.counts["patents"],
        "labels": evaluator.counts["labels"],
        "labels_too_late": evaluator.counts["labels_too_late"],
        "ignored_schemes": evaluator.counts["ignored_schemes"],
        "skipped": evaluator.skipped.total(),
        "skipped_by_language": dict(sorted(evaluator.skipped.items())),
        "unknown_symbols": {
            name: evaluator.counts[f"unknown/{name}"]
            for name, scheme in classifier.schemes.items()
            if scheme.edition.has_own_titles
        },
        "dead_letters": evaluator.dead_letters.total(),
        "patents_awaiting_labels": evaluator.counts["awaiting_labels"],
        "labels_awaiting_patents": evaluator.counts["awaiting_patents"],
        "seq": classifier.seq,
    }


def measures(classifier: Classifier) -> Measures:
    """Leave out whatever has no data."""
    return {task: found for task in classifier.tasks if (found := _by_learner(classifier, task))}


def cases(classifier: Classifier) -> dict[str, dict[str, dict[str, Any]]]:
    """Return what is measured apart, by task and kind of case."""
    evaluator, found = classifier.evaluator, dict[str, dict[str, dict[str, Any]]]()
    for name, routes in sorted(evaluator.route_windows.items()):
        task, _, case = name.partition("+")
        if case and (learners := _by_learner(classifier, name)):
            levels = {e: evaluator.levels.of_level(name, e) for e in classifier.tasks.levels[task]}
            found.setdefault(task, {})[case] = {
                "measures": learners.get(classifier.served(task), {}),
                "levels": {level: each for level, each in levels.items() if each},
                "sure": evaluator.levels.of_sure_steps(name),
                "routing": routes.figures(),
            }
    return found


def _by_learner(classifier: Classifier, name: str) -> dict[str, dict[str, dict[str, float]]]:
    board = classifier.evaluator.boards.get(name)
    relaxed = bool(classifier.labels.parents[name.partition("+")[0]])
    return {
        learner: windows
        for slot, learner in enumerate(LEARNERS)
        if board and (windows := board.measures(slot, relaxed=relaxed))
    }


def level_measures(classifier: Classifier) -> dict[str, dict[str, Any]]:
    """Return the measures of levels, sure steps and units by task, for the tasks that have any."""
    found: dict[str, dict[str, Any]] = {"levels": {}, "sure": {}, "units": {}}
    evaluator, tasks = classifier.evaluator, classifier.tasks
    for name, task in tasks.items():
        if task.hierarchical:
            levels = {each: evaluator.levels.of_level(name, each) for each in tasks.levels[name]}
            levels[task.level] = evaluator.boards[name].measures(SLOTS[task.served])
            found["levels"][name] = {level: each for level, each in levels.items() if each}
        found["sure"][name] = evaluator.levels.of_sure_steps(name)
        found["units"][name] = evaluator.levels.of_units(name)
    return {key: {n: each for n, each in own.items() if each} for key, own in found.items()}


def task_reports(classifier: Classifier) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "served": classifier.served(name),
            "labels_learned": classifier.evaluator.learned[name],
            "pruned": classifier.models.prunings[name],
            "routing": routing(classifier, name),
            "themes" if task.by_theme else "sections": groups(classifier, name),
        }
        for name, task in classifier.tasks.items()
    }


def routing(classifier: Classifier, task: str) -> dict[str, Any]:
    """Count the routes, with the precision of the first label where labels have come back."""
    evaluator = classifier.evaluator
    result: dict[str, Any] = {
        route: evaluator.routes[f"{task}/{route}"] for route in ("auto", "audit", "review")
    }
    if total := sum(result.values()):
        result["auto_share"] = result["auto"] / total
    for route in ("auto", "audit"):
        if labelled := evaluator.routes_labelled[f"{task}/{route}"]:
            result[f"{route}_precision"] = evaluator.routes_right[f"{task}/{route}"] / labelled
    return result | {
        **evaluator.route_windows[task].figures(),
        "suspended": evaluator.routers.suspension(task),
        "thresholds": evaluator.routers.thresholds(task),
    }


def groups(classifier: Classifier, task: str) -> dict[str, dict[str, float]]:
    """Return the served learner's measures per theme, or per section of the main symbol."""
    slot = SLOTS[classifier.served(task)]
    found = sorted(classifier.evaluator.boards[task].groups.items())
    return {group: summarise(sums[slot]) for group, sums in found if sums[slot, CASES]}
