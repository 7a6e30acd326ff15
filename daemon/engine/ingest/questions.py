"""Put a patent to the models that take it, with all that is known of it."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from daemon.engine.classifier import Classifier
from daemon.engine.ingest import inheritance
from daemon.engine.ingest.inheritance import Relative
from daemon.engine.state.evidence import BySchemes, Evidence
from daemon.engine.state.history import History
from daemon.engine.state.patent_vectors import patent_key
from daemon.store.rankings import CaseKind, Scope
from learners.example import Example
from learners.steps import Answer, Question

_MOST_CITATIONS = 1000


class Subject(NamedTuple):
    """A patent, stored or not."""

    id: str
    lang: str
    history: History
    example: Example | None
    """None if no task reads its language."""
    evidence: Evidence
    relatives: Sequence[History]
    themes: Sequence[str] = ()
    citations: Sequence[str] = ()
    accepted: BySchemes = {}  # noqa: RUF012
    """Symbols that an examiner has accepted but not confirmed. They override the known ones."""


class Put(NamedTuple):
    """A question to one model."""

    scope: Scope
    case: CaseKind
    relatives: Sequence[Relative]
    offered: Sequence[Sequence[str]]
    """The relatives' sets that go before the model's labels."""
    learned: int
    answer: list[Answer]
    """Filled when the models run. It stays empty if the model has no label, or cannot read it."""


def put(classifier: Classifier, subject: Subject, task: str | None = None) -> list[Put]:
    tasks, history, example = classifier.tasks, subject.history, subject.example
    scopes = [*tasks.scopes_to_rank(subject.lang, subject.themes)] if example else []
    scopes = [each for each in scopes if task in (None, each.task)]
    within = {scope: known_of(classifier, subject, scope) for scope in scopes}
    says = any(within.values()) or any(subject.evidence.known.values())
    asked = within if says else {e: () for e in scopes if not classifier.models.is_blank(e)}
    answers: dict[Scope, list[Answer]] = {}
    if example and asked:
        key = patent_key(subject.id)
        for scope, own in classifier.teacher.examples(
            example, key, asked, subject.evidence
        ).items():
            selection = classifier.settings.tasks[scope.task].selection
            cited = _cited_labels(classifier, subject, scope) if selection.citation_weight else ()
            question = Question(own, selection, cited, _withheld(classifier, history, scope))
            answers[scope] = classifier.models.ask(scope, question)
    puts = [_put(classifier, subject, e, within[e], answers.get(e, [])) for e in scopes]
    if subject.relatives:
        unread = (_put(classifier, subject, e, (), []) for e in _unread(classifier, subject))
        puts += [each for each in unread if each.offered and task in (None, each.scope.task)]
    return puts


def known_of(classifier: Classifier, subject: Subject, scope: Scope) -> tuple[str, ...]:
    """A label that came before its patent is not known to it, as it will judge the ranking."""
    tasks, history = classifier.tasks, subject.history
    if subject.accepted and (accepted := Evidence(subject.accepted, {}).within(tasks, scope)):
        return accepted
    if history.patents and (symbols := history.symbols(*scope)) and not history.is_finished(*scope):
        return tuple(symbols)
    return subject.evidence.within(tasks, scope)


def _put(
    classifier: Classifier,
    subject: Subject,
    scope: Scope,
    within: Sequence[str],
    answer: list[Answer],
) -> Put:
    tasks, history = classifier.tasks, subject.history
    case: CaseKind = "known" if within or any(subject.evidence.known.values()) else ""
    relatives, offered = list[Relative](), list[Sequence[str]]()
    if subject.relatives:
        relatives = inheritance.labelled(tasks, scope, subject.relatives)
        # A label confirmed on the patent itself always wins.
        if not (history.patents and history.is_finished(*scope)):
            offered = inheritance.offered(tasks, scope.task, relatives, within)
        if offered:
            case = "relative"
        elif any(each.patents and tasks[scope.task].takes(each.lang) for each in subject.relatives):
            case = "family"
    return Put(scope, case, relatives, offered, classifier.evaluator.learned[scope.task], answer)


def _unread(classifier: Classifier, subject: Subject) -> list[Scope]:
    """For each scheme that no task ranks in this language, the tasks that read a relative."""
    tasks, found = classifier.tasks, list[Scope]()
    for scheme in dict.fromkeys(task.scheme for task in tasks.values() if not task.by_theme):
        own = {name: task for name, task in tasks.items() if task.scheme == scheme}
        if not any(task.takes(subject.lang) for task in own.values()):
            languages = {each.lang for each in subject.relatives if (scheme, "") in each.sets}
            reading = [name for name, task in own.items() if languages & {*task.languages}]
            found += map(Scope, reading or [*own][:1])
    return found


def _withheld(classifier: Classifier, history: History, scope: Scope) -> Sequence[str]:
    """Until a repair, the weights hold a patent's undone labels, and would offer them back to it.

    Those that led its first ranking rest on other evidence, and learning has not moved them up.
    """
    tasks, scheme = classifier.tasks, classifier.tasks.scheme(scope.task)
    if not (withdrawn := history.withdrawn.get(scope)):
        return scheme.retired
    classifier.finish()
    fair = [*history.symbols(*scope)]
    for patent, ranking in history.first_rankings(classifier.evaluator.comparable_rankings):
        summary = ranking.summary
        if summary.scope == scope:
            names = classifier.labels.names(summary)
            best = ranking.order[summary.served, : summary.selected[summary.served]].tolist()
            selected = scheme.current([names[each] for each in best], patent.seq)
            undone = {*scheme.at_level(withdrawn, summary.level)}
            fair += [*takewhile(undone.__contains__, selected), *({*selected} - undone)]
    cuts = (
        {*scheme.at_level(withdrawn, level)} - {*scheme.at_level(fair, level)}
        for level in tasks.levels[scope.task]
    )
    return [*scheme.retired, *sorted(set().union(*cuts))]


def _cited_labels(classifier: Classifier, subject: Subject, scope: Scope) -> list[str]:
    journal, citations = classifier.journal, subject.citations[:_MOST_CITATIONS]
    ids = {each: None for cited in citations for each in journal.ids_cited_as(cited)}
    histories = map(classifier.history, ids)
    # A patent's own label may have come first, and must not leak into its ranking.
    return [
        label
        for cited in histories
        if cited.id != subject.history.id
        for label in classifier.tasks.to_learn(scope.task, cited.symbols(*scope))
    ]
