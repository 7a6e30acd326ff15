"""Rank a patent with today's models, and decide its routes."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import xxhash

from daemon.engine.classifier import Classifier
from daemon.engine.evaluation.claims import sure_at
from daemon.engine.evaluation.routers import Admits
from daemon.engine.ingest.copies import newest
from daemon.engine.ingest.inheritance import Relative, led_by
from daemon.engine.ingest.levels import Likely, path_of, unit_of
from daemon.engine.ingest.questions import Put, Subject, put
from daemon.engine.state.evidence import BySchemes, Evidence
from daemon.engine.state.history import History
from daemon.records.messages import Patent
from daemon.store.links import names_in
from daemon.store.rankings import (
    PROBABILITY_STEPS,
    CaseKind,
    Route,
    Scope,
    StoredStep,
    StoredUnit,
    in_steps,
)
from learners import steps
from learners.arrays import Floats
from learners.features.terms import Terms
from learners.rankings import Rankings
from learners.routing.drift import Signals
from learners.routing.router import FIRST


class Asked(NamedTuple):
    history: History
    known: BySchemes | None = None
    """Symbols that an examiner has accepted."""


class Answer(NamedTuple):
    """One model's rankings of a patent, and what is published from the served learner's."""

    scope: Scope
    rankings: Rankings
    served: int
    """The served learner's row in the rankings."""
    route: Route
    probabilities: list[int]
    length: int
    """The patent's count of distinct terms."""
    levels: "Mapping[str, Answer] | None" = None
    """Of a hierarchical task, those above its own."""
    path: Sequence[StoredStep] = ()
    unit: StoredUnit | None = None
    case: CaseKind = ""
    relatives: Sequence[Relative] = ()
    learned: int = 0

    @property
    def names(self) -> Sequence[str]:
        return self.rankings.names

    @property
    def similarity(self) -> int:
        return -1 if self.rankings.similarity is None else in_steps(self.rankings.similarity)


def rank(classifier: Classifier, patent: Patent, terms: Terms | None) -> list[Answer]:
    """Ask each model that takes this patent, and decide its route. Nothing changes."""
    vector = None if terms is None else classifier.vectors.of(patent)
    subject = subject_of(classifier, patent, terms, vector)
    puts = put(classifier, subject)
    classifier.models.run()
    return decide(classifier, subject, puts)


def today(
    classifier: Classifier, asked: Sequence[Asked], task: str | None = None
) -> list[list[Answer]]:
    """Like `rank`, for stored patents. One whose text is gone gets only its relatives' labels."""
    subjects = [stored_subject(classifier, each, task) for each in asked]
    puts = [put(classifier, each, task) for each in subjects]
    classifier.models.run()
    return [decide(classifier, *each) for each in zip(subjects, puts, strict=True)]


def subject_of(
    classifier: Classifier, patent: Patent, terms: Terms | None, vector: Floats | None
) -> Subject:
    history = classifier.history(patent.id)
    return Subject(
        history.id if history.patents else patent.id,
        patent.lang or "",
        history,
        None if terms is None else classifier.preview(patent, terms, vector),
        Evidence.of(history, patent.known, patent.carried),
        classifier.relatives_of(patent.id, names_in(patent)),
        patent.themes or (),
        patent.citations or (),
    )


def stored_subject(classifier: Classifier, asked: Asked, task: str | None = None) -> Subject:
    history, lang = asked.history, asked.history.lang
    subject = Subject(
        history.id,
        lang,
        history,
        classifier.stored_example(history),
        Evidence.stored(history),
        classifier.relatives(history),
        accepted=asked.known or {},
    )
    # Reading the text costs more than ranking does, and few tasks need it.
    tasks = (each for name, each in classifier.settings.tasks.items() if task in (None, name))
    needs_text = any((e.by_theme or e.selection.citation_weight) and e.takes(lang) for e in tasks)
    if needs_text and (text := newest(classifier.journal, history)):
        return subject._replace(themes=text.themes or (), citations=text.citations or ())
    return subject


def watch(classifier: Classifier, patent: Patent, answers: Sequence[Answer]) -> None:
    """Let the routers see a patent that is not journalled, in case such patents are unlike."""
    routers, lang = classifier.evaluator.routers, patent.lang or ""
    for answer in filter(lambda each: each.probabilities, answers):
        signals = Signals(answer.probabilities[0], answer.similarity, answer.length)
        routers.note_question(answer.scope, lang, answer.case, classifier.seq, signals)


def decide(
    classifier: Classifier, subject: Subject, puts: Sequence[Put], *, in_stream: bool = False
) -> list[Answer]:
    """Turn what the models gave into routes, sure steps and a unit."""
    return [_decided(classifier, subject, each, in_stream) for each in puts]


def _decided(classifier: Classifier, subject: Subject, asked: Put, in_stream: bool) -> Answer:
    tasks, output, scope = classifier.tasks, classifier.settings.output, asked.scope
    task, levels = scope.task, tasks.levels[scope.task]
    found = _found(classifier, asked)
    admits: Admits = classifier.evaluator.routers.gate(scope, subject.lang, asked.case, in_stream)
    served = tasks[task].ranked_by.index(classifier.served(task))
    length = len(subject.example.terms.ids) if subject.example else 0
    answers = {}
    for level, rankings in zip(levels, found.levels, strict=True):
        shown = [*map(in_steps, rankings.probability[served, : output.top].tolist())]
        kind = FIRST if level == levels[-1] else level
        confident = shown and rankings.known_words and admits(kind, shown[0] / PROBABILITY_STEPS)
        route = _route(subject.id, output.audit_share) if confident else "review"
        answers[level] = Answer(scope, rankings, served, route, shown, length)
    answer = answers[levels[-1]]._replace(
        case=asked.case, relatives=asked.relatives, learned=asked.learned
    )
    if task in classifier.schemes.units:
        likely = [_likely(level, each) for level, each in answers.items()]
        answer = answer._replace(unit=unit_of(classifier, task, likely, admits))
    if not tasks[task].hierarchical:
        return answer
    sure = 0
    for at, step in enumerate(found.path if answer.rankings.known_words else ()):
        if admits(sure_at(levels[at]), in_steps(step.probability) / PROBABILITY_STEPS):
            sure = at + 1
    path = path_of(tasks.scheme(task), found.path, sure, _likely(levels[-1], answer))
    return answer._replace(levels={level: answers[level] for level in levels[:-1]}, path=path)


def _found(classifier: Classifier, asked: Put) -> steps.Answer:
    """Return a model's answer, behind the relatives' labels."""
    tasks, task = classifier.tasks, asked.scope.task
    if asked.answer:
        (found,) = asked.answer
    else:
        found = _no_answer(len(tasks.levels[task]), len(tasks[task].ranked_by))
    if not asked.offered:
        return found
    return led_by(
        tasks, task, asked.offered, classifier.evaluator.precision_of_relatives(task), found
    )


@cache
def _no_answer(levels: int, learners: int) -> steps.Answer:
    return steps.Answer([Rankings.empty(learners)] * levels, [])


def _likely(level: str, answer: Answer) -> Likely:
    return Likely.of(level, answer.rankings, answer.served, answer.names)


def _route(patent_id: str, audit_share: float) -> Route:
    draw = xxhash.xxh3_64_intdigest(patent_id.encode(), seed=1) / 2**64
    return "audit" if draw < audit_share else "auto"
