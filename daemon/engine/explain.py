"""Say why: the words behind today's ranking, and the record of what was suggested at the time."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from daemon.engine.engine import Engine
from daemon.engine.packing import LEARNERS, StoredRanking
from daemon.engine.predictor import entry
from daemon.engine.rules import Scope
from daemon.messages import Patent
from daemon.store.journal import Event
from daemon.text.featurizers import sections

_EXPLAINED_LABELS = 5
_WORDS = 8


def explained(engine: Engine, patent: Patent) -> dict[str, Any]:
    """Return today's prediction, with the words that raised each leading label most."""
    message = engine.classify(patent)
    classifier, terms = engine.classifier, engine.terms_of(patent)
    if terms is None:
        return message
    lang = patent.lang or ""
    document = classifier.idf[lang].preview(terms)
    spellings = classifier.featurizers.of(lang).spellings(sections(patent))
    for task, answer in message["tasks"].items():
        for theme, ranked in answer.get("themes", {"": answer}).items():
            model = classifier.shelf.get(Scope(task, theme))
            for item in ranked["ranking"][:_EXPLAINED_LABELS]:
                weights = model.explain(document, answer["learner"], item["label"])
                item["words"] = _strongest_words(weights, spellings)
    return message


def _strongest_words(weights: dict[int, float], spellings: dict[int, str]) -> list[dict[str, Any]]:
    # A Japanese noun and a pair of characters can be spelled alike.
    totals: defaultdict[str, float] = defaultdict(float)
    for term in weights.keys() & spellings.keys():
        totals[spellings[term]] += weights[term]
    strongest = sorted(totals.items(), key=lambda pair: (-pair[1], pair[0]))[:_WORDS]
    return [{"word": word, "weight": round(weight, 4)} for word, weight in strongest if weight > 0]


def spelling_hint(engine: Engine, patent_id: str) -> str:
    """Name the stored ids that spell the same publication in another way."""
    others = [each for each in engine.store.journal.ids_cited_as(patent_id) if each != patent_id]
    return f"; did you mean {' or '.join(map(repr, others))}?" if others else ""


def record_of(engine: Engine, patent_id: str) -> dict[str, Any] | None:
    """Return what was suggested for a patent and when, and what was confirmed."""
    history = engine.classifier.history(patent_id)
    if not history.last_seq:
        return None
    text = newest_text(engine, patent_id)
    events = {label.seq: label for label in history.labels}
    return {
        "id": patent_id,
        "title": text.title if text else None,
        "erased": history.erased,
        "suggested": [_suggestion(engine, patent) for patent in history.patents],
        "confirmed": [
            {
                "scheme": scheme,
                "symbols": symbols,
                "source": events[seq].head.get("source"),
                "confirmed_at": _iso(events[seq].head.get("confirmed_at")),
                "received_at": _iso(events[seq].at),
            }
            for (scheme, _), (symbols, seq) in history.sets.items()
        ],
    }


def newest_text(engine: Engine, patent_id: str) -> Patent | None:
    patents = engine.classifier.history(patent_id).patents
    return engine.classifier.stored_patent(patents[-1]) if patents else None


def _suggestion(engine: Engine, patent: Event) -> dict[str, Any]:
    tasks: dict[str, Any] = {}
    for ranking in engine.classifier.payloads.get(patent.seq).rankings:
        summary = ranking.summary
        task = tasks.setdefault(summary.task, {"learner": LEARNERS[summary.served]})
        if summary.theme:
            task.setdefault("themes", {})[summary.theme] = _as_published(engine, ranking)
        else:
            task.update(_as_published(engine, ranking))
    version = patent.head.get("version")
    return {"seq": patent.seq, "at": _iso(patent.at), "version": version, "tasks": tasks}


def _as_published(engine: Engine, ranking: StoredRanking) -> dict[str, Any]:
    summary, catalogue = ranking.summary, engine.classifier.catalogue
    table = catalogue.symbols(summary.scope)
    table.refresh()
    best = [table.names[number] for number in ranking.order[summary.served]]
    selected, titles = summary.selected[summary.served], catalogue.titles.get(summary.task, {})
    return entry(best, selected, summary.probabilities, summary.route, titles)


def _iso(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
