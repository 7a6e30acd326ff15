"""All that the desk shows of one patent."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from daemon.engine.admin import explain
from daemon.engine.admin.reasons import Reasons
from daemon.engine.classifier import Classifier
from daemon.engine.desk import precedents
from daemon.engine.desk.browsing import described
from daemon.engine.desk.listings import outcomes, rankings, title_of
from daemon.engine.desk.overview import named_task
from daemon.engine.desk.precedents import confirmed_labels
from daemon.engine.desk.preconditions import revision
from daemon.engine.desk.rows import known_symbols
from daemon.engine.ingest import predictor, published
from daemon.engine.portfolio.standing import settling_relative
from daemon.engine.state.history import History
from daemon.records.messages import Patent
from daemon.runtime.errors import Rejected
from daemon.schemes import SymbolError
from daemon.store.journal import Event, Kind
from daemon.store.rankings import Scope

_LATEST_EVENTS = 50
_MOST_EXPLAINED = 40
_MOST_RELATIVES = 50

Sets = Mapping[str, Sequence[str]]


def view(
    classifier: Classifier, patent_id: str, task: str | None, accepted: Sequence[str]
) -> dict[str, Any] | None:
    """`accepted` holds "scheme:symbol"s, under which the patent is ranked as if they were known."""
    history, tasks = classifier.history(patent_id), classifier.tasks
    if not history.last_seq:
        return None
    patent = explain.newest_text(classifier, patent_id)
    confirmed, judged = confirmed_labels(classifier, history), outcomes(classifier, patent_id)
    relatives, given = classifier.relatives(history), _accepted(classifier, accepted)
    known = {**_known(classifier, history), **given}
    today: dict[str, Any] = {"tasks": {}}
    if patent:
        (answers,) = predictor.today(classifier, [predictor.Asked(history, given)])
        today = published.prediction(classifier, patent, answers, classifier.seq)
    near = similar(classifier, patent, _scheme_at_hand(classifier, task, given), known)

    named: defaultdict[Scope, list[str]] = defaultdict(list)
    others: list[Sets] = [confirmed, known, *(each["labels"] for each in near["similar"])]
    for each in judged:
        named[Scope(each["task"], each["theme"])] += [*each["selected"], *each["confirmed"]]
    for scope, answer in rankings(today["tasks"]):
        named[scope] += [*answer["selected"], *(each["label"] for each in answer["ranking"])]
        above = (each for level in answer.get("levels", {}).values() for each in level["ranking"])
        labels = [each["label"] for each in (*above, *answer.get("path", ()))]
        others.append({tasks[scope.task].scheme: labels})
    family = _family(classifier, relatives)
    events = sorted([*history.patents, *history.labels], key=attrgetter("seq"))
    unlabelled = [name for name in tasks if tasks[name].scheme not in confirmed]
    return near | {
        "id": history.id,
        "erased": history.erased,
        "arrived": bool(history.patents),
        "revision": revision(history),
        "last_seq": history.last_seq,
        "patent": patent.model_dump(exclude_none=True) if patent else None,
        "today": today,
        "outcomes": judged,
        "confirmed": confirmed,
        "known": known,
        "unfinished": [n for n in tasks if history.symbols(n) and not history.is_finished(n)],
        "relatives": family,
        "settled_by": {
            name: relative.id
            for name in unlabelled
            if (relative := settling_relative(tasks, relatives, name))
        },
        "reasons": _reasons(classifier, patent, named) if patent else {},
        "places": _places(classifier, named, [*others, *(each["labels"] for each in family)]),
        "history": [_event(classifier, event) for event in events[-_LATEST_EVENTS:]],
        "events": len(events),
    }


def similar(
    classifier: Classifier,
    patent: Patent | None,
    scheme: str | None = None,
    known: Sets | None = None,
) -> dict[str, Any]:
    """Precedents have a label in the scheme at hand, under its known symbols if any does."""
    scheme = scheme or _scheme_at_hand(classifier, None, {})
    if known is None:
        known = {name: each or () for name, each in ((patent and patent.known) or {}).items()}
    scheme = scheme or next((each for each in known if each in _schemes(classifier)), None)
    within = known.get(scheme or "", ())
    found, reach = precedents.of(classifier, patent, scheme, within)
    if within and not found:
        found, reach = precedents.of(classifier, patent, scheme)
    return {"similar": found, "similar_reach": reach._asdict() | {"indexed": 1.0}}


def similar_to_stored(
    classifier: Classifier, patent_id: str, task: str | None
) -> dict[str, Any] | None:
    if not (history := classifier.history(patent_id)).last_seq:
        return None
    patent, scheme = (
        explain.newest_text(classifier, patent_id),
        _scheme_at_hand(classifier, task, {}),
    )
    return similar(classifier, patent, scheme, _known(classifier, history))


def label_events(history: History) -> dict[str, Any]:
    labels = [
        {"seq": each.seq, "source": each.head.get("source"), "labels": each.head["labels"]}
        for each in history.labels[-_LATEST_EVENTS:]
    ]
    return {"last_seq": history.last_seq, "labels": labels}


def _schemes(classifier: Classifier) -> set[str]:
    return {task.scheme for task in classifier.tasks.values()}


def _scheme_at_hand(classifier: Classifier, task: str | None, accepted: Sets) -> str | None:
    if task:
        return classifier.tasks[named_task(classifier, task)].scheme
    schemes = accepted.keys() or _schemes(classifier)
    return next(iter(schemes)) if len(schemes) == 1 else None


def _known(classifier: Classifier, history: History) -> dict[str, Sequence[str]]:
    return {
        task.scheme: symbols
        for name, task in classifier.tasks.items()
        if history.patents and (symbols := known_symbols(classifier, history, name))
    }


def _accepted(classifier: Classifier, texts: Sequence[str]) -> Sets:
    found: dict[str, Sequence[str]] = {}
    for name, _, text in (each.partition(":") for each in texts):
        if name not in classifier.schemes:
            raise Rejected("invalid_query", "known: give a scheme and a symbol, as in cpc:H01M")
        try:
            found[name] = [*found.get(name, ()), classifier.schemes[name].normalise(text)]
        except SymbolError as error:
            raise Rejected("invalid_query", f"known: {error}") from None
    return classifier.spellings.sets(found)


def _family(classifier: Classifier, relatives: Sequence[History]) -> list[dict[str, Any]]:
    return [
        {
            "id": each.id,
            "title": title_of(classifier, each.id),
            "labels": confirmed_labels(classifier, each),
        }
        for each in sorted(relatives, key=lambda each: not each.sets)[:_MOST_RELATIVES]
    ]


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
    classifier: Classifier, named: dict[Scope, list[str]], others: Sequence[Sets]
) -> dict[str, dict[str, Any]]:
    by_scheme: defaultdict[str, set[str]] = defaultdict(set)
    for scope, own in named.items():
        by_scheme[classifier.tasks[scope.task].scheme].update(own)
    for scheme, labels in (pair for sets in others for pair in sets.items()):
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
