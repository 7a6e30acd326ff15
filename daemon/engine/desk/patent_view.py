"""All that the desk shows of one patent, but for its precedents."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from daemon.engine.admin import explain
from daemon.engine.admin.reasons import Reasons
from daemon.engine.classifier import Classifier
from daemon.engine.desk.browsing import described
from daemon.engine.desk.listings import outcomes, rankings
from daemon.engine.desk.precedents import confirmed_labels
from daemon.engine.desk.preconditions import revision
from daemon.engine.ingest import predictor, published
from daemon.engine.state.history import History
from daemon.records.messages import Patent
from daemon.store.journal import Event, Kind
from daemon.store.rankings import Scope

_LATEST_EVENTS = 50
_MOST_EXPLAINED = 40


def view(classifier: Classifier, patent_id: str) -> dict[str, Any] | None:
    history = classifier.history(patent_id)
    if not history.last_seq:
        return None
    patent = explain.newest_text(classifier, patent_id)
    confirmed, judged = confirmed_labels(classifier, history), outcomes(classifier, patent_id)
    terms = classifier.terms_of(patent) if patent else None
    today: dict[str, Any] = {"tasks": {}}
    if patent:
        answers = predictor.rank(classifier, patent, terms)
        today = published.prediction(classifier, patent, answers, classifier.seq)

    named: defaultdict[Scope, list[str]] = defaultdict(list)
    for each in judged:
        named[Scope(each["task"], each["theme"])] += [*each["selected"], *each["confirmed"]]
    for scope, answer in rankings(today["tasks"]):
        named[scope] += [*answer["selected"], *(each["label"] for each in answer["ranking"])]
    events = sorted([*history.patents, *history.labels], key=attrgetter("seq"))
    return {
        "id": patent_id,
        "erased": history.erased,
        "arrived": bool(history.patents),
        "revision": revision(history),
        "last_seq": history.last_seq,
        "patent": patent.model_dump(exclude_none=True) if patent else None,
        "today": today,
        "outcomes": judged,
        "confirmed": confirmed,
        "reasons": _reasons(classifier, patent, named) if patent else {},
        "places": _places(classifier, named, confirmed),
        "history": [_event(classifier, event) for event in events[-_LATEST_EVENTS:]],
        "events": len(events),
    }


def label_events(history: History) -> dict[str, Any]:
    labels = [
        {"seq": each.seq, "source": each.head.get("source"), "labels": each.head["labels"]}
        for each in history.labels[-_LATEST_EVENTS:]
    ]
    return {"last_seq": history.last_seq, "labels": labels}


def _reasons(
    classifier: Classifier, patent: Patent, named: dict[Scope, list[str]]
) -> dict[str, dict[str, list[str]]]:
    """Return the words that speak for each label under today's model, by task."""
    found: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
    if (terms := classifier.terms_of(patent)) is not None:
        reasons = Reasons(classifier, patent, terms)
        asked = set(classifier.tasks.scopes_to_rank(patent.lang or "", patent.themes or ()))
        for scope in asked & named.keys():
            for label in [*dict.fromkeys(named[scope])][:_MOST_EXPLAINED]:
                found[scope.task][label] = [each["word"] for each in reasons.words(scope, label)]
    return found


def _places(
    classifier: Classifier, named: dict[Scope, list[str]], confirmed: dict[str, list[str]]
) -> dict[str, dict[str, Any]]:
    by_scheme: defaultdict[str, set[str]] = defaultdict(set)
    pairs: Iterable[tuple[str, list[str]]] = (
        (classifier.tasks[scope.task].scheme, labels) for scope, labels in named.items()
    )
    for scheme, labels in (*pairs, *confirmed.items()):
        by_scheme[scheme].update(labels)
    return {scheme: described(classifier, scheme, labels) for scheme, labels in by_scheme.items()}


def _event(classifier: Classifier, event: Event) -> dict[str, Any]:
    common = {"seq": event.seq, "kind": event.kind, "at": explain.iso(event.at)}
    if event.kind == Kind.LABEL:
        return common | {"labels": event.head["labels"], "source": event.head.get("source")}
    answers = rankings(explain.suggestion(classifier, event)["tasks"])
    suggested = [
        {**scope._asdict(), "selected": answer["selected"], "route": answer["route"]}
        for scope, answer in answers
        if answer["ranking"]
    ]
    return common | {"version": event.head.get("version"), "suggested": suggested}
