"""Answers in their published form: the prediction message."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from daemon.engine.classifier import Classifier
from daemon.engine.ingest.levels import additions, agreeing
from daemon.engine.ingest.predictor import Answer
from daemon.records.messages import Patent
from daemon.schemes.own import exclusive
from daemon.store.rankings import (
    PROBABILITY_STEPS,
    Route,
)


def prediction(
    classifier: Classifier, patent: Patent, answers: Sequence[Answer], seq: int
) -> dict[str, Any]:
    shard = classifier.settings.shard.index
    tasks: dict[str, Any] = {}
    for name, task in classifier.tasks.items():
        own = [each for each in answers if each.scope.task == name]
        if not (own or (task.by_theme and task.takes(patent.lang))):
            continue
        titles = partial(classifier.labels.title, name)
        entries = {each.scope.theme: _entry(each, titles) for each in own}
        learned = own[0].learned if own else classifier.evaluator.learned[name]
        common = {"learner": classifier.served(name), "labels_learned": learned}
        if not task.by_theme:
            tasks[name] = common | entries[""]
        elif entries or not (patent.themes or shard):
            tasks[name] = common | {"themes": entries}
    message = {"id": patent.id, "lang": patent.lang, "shard": shard, "seq": seq, "tasks": tasks}
    if not answers and (reason := classifier.tasks.why_skipped(patent)):
        message["skipped"] = reason
    return message


def entry(
    best: Sequence[str],
    selected: int,
    probabilities: Sequence[int],
    route: Route,
    titles: Callable[[str], str | None],
    below: Sequence[str] | None = None,
) -> dict[str, Any]:
    """Word one ranking as it is published. An audited patent looks like any other in review.

    `below` is given for an upper level: what its task's own level selects.
    """
    ranking: list[dict[str, Any]] = [
        {"label": label, "probability": steps / PROBABILITY_STEPS}
        for label, steps in zip(best, probabilities, strict=False)
    ]
    for ranked in ranking:
        if title := titles(ranked["label"]):
            ranked["title"] = title
    published = "auto" if route == "auto" else "review"
    chosen = exclusive(best[:selected]) if below is None else agreeing(best[:selected], below)
    return {"selected": chosen, "route": published, "ranking": ranking}


def _entry(
    answer: Answer, titles: Callable[[str], str | None], below: Sequence[str] | None = None
) -> dict[str, Any]:
    selected = answer.rankings.selected[answer.served]
    order = answer.rankings.order[answer.served, : max(len(answer.probabilities), selected)]
    best = [answer.names[label] for label in order.tolist()]
    own = entry(best, selected, answer.probabilities, answer.route, titles, below)
    if not answer.rankings.known_words:
        own["no_known_word"] = True
    if answer.relatives:
        own["relatives"] = [each._asdict() for each in answer.relatives]
    above = (answer.levels or {}).items()
    upper = {name: _entry(each, titles, own["selected"]) for name, each in above}
    levels = None if answer.levels is None else upper
    return own | additions(levels, answer.path, answer.unit, titles)
