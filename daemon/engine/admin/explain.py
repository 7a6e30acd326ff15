"""Say why: the words behind today's ranking, and the record of what was suggested at the time."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from daemon.engine.admin.reasons import Reasons
from daemon.engine.classifier import Classifier
from daemon.engine.ingest import predictor, published
from daemon.engine.ingest.copies import newest
from daemon.engine.ingest.levels import additions
from daemon.engine.state.history import History
from daemon.engine.state.labels import Labels
from daemon.records.ids import identity
from daemon.records.messages import Patent, parse_patent
from daemon.runtime.errors import PatentdError, SettingsError
from daemon.store.journal import Event
from daemon.store.rankings import Scope, StoredRanking
from learners.registry import LEARNERS

_EXPLAINED_LABELS = 5
# The first and last second that a `datetime` can hold.
_EARLIEST, _LATEST = -62_135_596_800, 253_402_300_799


def then_and_today(classifier: Classifier, patent_id: str) -> dict[str, Any]:
    record = record_of(classifier, patent_id)
    if record is None:
        hint = spelling_hint(classifier, patent_id)
        raise PatentdError(f"the state knows no patent {patent_id!r}{hint}")
    text = newest_text(classifier, patent_id)
    return {"then": record, "today": explained(classifier, text) if text else None}


def of_text(classifier: Classifier, text: str) -> dict[str, Any]:
    parsed = parse_patent({"id": "unnamed", "abstract": text})
    if parsed.patent is None:
        raise SettingsError("the text is empty")
    return {"then": None, "today": explained(classifier, parsed.patent)}


def explained(classifier: Classifier, patent: Patent) -> dict[str, Any]:
    """Return today's prediction, with the words that raised each leading label most."""
    terms = classifier.terms_of(patent)
    answers = predictor.rank(classifier, patent, terms)
    message = published.prediction(classifier, patent, answers, classifier.seq)
    if terms is None:
        return message
    reasons = Reasons(classifier, patent, terms)
    for task, answer in message["tasks"].items():
        for theme, ranked in answer.get("themes", {"": answer}).items():
            for level, own in enumerate([*ranked.get("levels", {}).values(), ranked]):
                for item in own["ranking"][: max(_EXPLAINED_LABELS, len(own["selected"]))]:
                    item["words"] = reasons.words(Scope(task, theme), item["label"], level)
    return message


def spelling_hint(classifier: Classifier, patent_id: str) -> str:
    """Name the stored ids that look like this one."""
    others = [
        e for e in classifier.journal.ids_cited_as(patent_id) if identity(e) != identity(patent_id)
    ]
    return f"; did you mean {' or '.join(map(repr, others))}?" if others else ""


def record_of(classifier: Classifier, patent_id: str) -> dict[str, Any] | None:
    """Return what was suggested for a patent and when, and what was confirmed."""
    history = classifier.history(patent_id)
    if not history.last_seq:
        return None
    text = newest_text(classifier, patent_id)
    events = {label.seq: label for label in history.labels}
    return {
        "id": history.id or patent_id,
        "title": text.title if text else None,
        "erased": history.erased,
        "suggested": [suggestion(classifier, patent) for patent in history.patents],
        "confirmed": [
            {
                "scheme": scheme,
                "symbols": symbols,
                "titles": classifier.labels.titles(scheme, symbols),
                "source": events[seq].head.get("source"),
                "confirmed_at": iso(
                    events[seq].head.get("confirmed_at", events[seq].head.get("received_at"))
                ),
                "received_at": iso(events[seq].at),
            }
            for scheme, symbols, seq in _confirmed(classifier, history)
        ],
    }


def _confirmed(
    classifier: Classifier, history: History
) -> Iterator[tuple[str, Sequence[str], int]]:
    """An office's symbols stand as they were confirmed, and own labels under today's names."""
    for (name, _), (symbols, seq) in history.sets.items():
        scheme = classifier.schemes.get(name)
        yield name, scheme.current(symbols, seq) if scheme and scheme.is_own else symbols, seq


def newest_text(classifier: Classifier, patent_id: str) -> Patent | None:
    return newest(classifier.journal, classifier.history(patent_id))


def suggestion(classifier: Classifier, patent: Event) -> dict[str, Any]:
    tasks = as_published(classifier.labels, classifier.payloads.get(patent.seq).rankings)
    version = patent.head.get("version")
    return {"seq": patent.seq, "at": iso(patent.at), "version": version, "tasks": tasks}


def as_published(labels: Labels, rankings: Iterable[StoredRanking]) -> dict[str, Any]:
    """Word stored rankings as the `tasks` of their prediction."""
    tasks: dict[str, Any] = {}
    for ranking in rankings:
        summary = ranking.summary
        task = tasks.setdefault(summary.task, {"learner": LEARNERS[summary.served]})
        if summary.theme:
            task.setdefault("themes", {})[summary.theme] = _entry(labels, ranking)
        else:
            task.update(_entry(labels, ranking))
    return tasks


def _entry(
    labels: Labels, ranking: StoredRanking, below: list[str] | None = None
) -> dict[str, Any]:
    summary = ranking.summary
    names = labels.names(summary)
    best = [names[number] for number in ranking.order[summary.served]]
    selected, titles = summary.selected[summary.served], partial(labels.title, summary.task)
    own = published.entry(best, selected, summary.probabilities, summary.route, titles, below)
    upper = {
        each.summary.level: _entry(labels, each, own["selected"]) for each in ranking.upper_levels()
    }
    levels = None if summary.levels is None else upper
    return own | additions(levels, summary.path, summary.unit, titles)


def iso(moment: float | None, timespec: str = "seconds") -> str | None:
    if moment is None:
        return None
    time = datetime(1970, 1, 1) + timedelta(seconds=min(max(moment, _EARLIEST), _LATEST))
    return time.isoformat(timespec=timespec) + "Z"
