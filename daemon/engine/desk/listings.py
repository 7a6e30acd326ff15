"""Word the desk's lists: the latest predictions, the tasks, and a portfolio's inventions."""

from collections.abc import Iterator, Mapping
from typing import Any

from daemon.engine.admin import explain, status
from daemon.engine.classifier import Classifier
from daemon.engine.desk.index import Index
from daemon.engine.desk.precedents import confirmed_labels
from daemon.engine.portfolio.counts import Invention
from daemon.schemes import OwnScheme
from daemon.store.journal import Kind
from daemon.store.rankings import Scope

_TITLE_LENGTH = 300
_NEWEST, _LABELLED = 5, 15


def recent(classifier: Classifier, index: Index) -> list[dict[str, Any]]:
    ids = [*index.latest(Kind.PATENT)[:_NEWEST], *index.latest(Kind.LABEL)[:_LABELLED]]
    return [row for patent_id in dict.fromkeys(ids) for row in outcomes(classifier, patent_id)]


def outcomes(classifier: Classifier, patent_id: str) -> list[dict[str, Any]]:
    """Set a patent's first suggestions beside its confirmed labels, cut to the same level."""
    history, tasks = classifier.history(patent_id), classifier.tasks
    if not history.patents or history.erased:
        return []
    first, labels = history.patents[0], confirmed_labels(classifier, history)
    title, rows = title_of(classifier, patent_id), []
    for (task, theme), answer in rankings(explain.suggestion(classifier, first)["tasks"]):
        if task not in tasks:
            continue
        symbols = [each for each in labels.get(tasks[task].scheme, ()) if each.startswith(theme)]
        if symbols or answer["ranking"]:
            selected = tasks.current(task, answer["selected"], first.seq)
            rows.append(
                {
                    "id": history.id,
                    "title": title,
                    "task": task,
                    "theme": theme,
                    "scheme": tasks[task].scheme,
                    "route": answer["route"],
                    "selected": tasks.at_level(task, selected),
                    "confirmed": tasks.at_level(task, symbols),
                }
            )
    return rows


def summary(classifier: Classifier) -> dict[str, Any]:
    tasks = {}
    for name, task in classifier.tasks.items():
        units, scheme = classifier.schemes.units.get(name), classifier.tasks.scheme(name)
        tasks[name] = {
            "scheme": task.scheme,
            "own": scheme.is_own,
            "separator": scheme.separator if isinstance(scheme, OwnScheme) else None,
            "levels": classifier.tasks.levels[name],
            "served": classifier.served(name),
            "labels_learned": classifier.evaluator.learned[name],
            "suspended": status.routing(classifier, name).get("suspended"),
            "units": sorted({*units.listed.values()}) if units else [],
        }
    is_portfolio = all(each["own"] for each in tasks.values())
    found = {"paused": classifier.paused, "portfolio": is_portfolio, "tasks": tasks}
    return status.counts(classifier) | found


def invention(classifier: Classifier, found: Invention) -> dict[str, Any]:
    fields = {key: value for key, value in found._asdict().items() if key != "applicants"}
    return fields | {"title": title_of(classifier, found.id)}


def rankings(tasks: Mapping[str, Any]) -> Iterator[tuple[Scope, dict[str, Any]]]:
    """Yield each ranking of a prediction's `tasks`; an F-term task has one for each theme."""
    for task, answer in tasks.items():
        for theme, ranked in answer.get("themes", {"": answer}).items():
            yield Scope(task, theme), ranked


def title_of(classifier: Classifier, patent_id: str) -> str | None:
    text = explain.newest_text(classifier, patent_id)
    return text.title[:_TITLE_LENGTH] if text and text.title else None
