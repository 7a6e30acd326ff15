"""Rank a patent with today's models, and decide its routes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import xxhash

from daemon.engine.classifier import Classifier
from daemon.engine.evaluation.claims import sure_at
from daemon.engine.evaluation.routers import Admits
from daemon.engine.ingest.levels import Likely, path_of, unit_of
from daemon.records.messages import Patent
from daemon.store.rankings import (
    PROBABILITY_STEPS,
    Route,
    Scope,
    StoredStep,
    StoredUnit,
    in_steps,
)
from learners.arrays import Floats
from learners.features.terms import Terms
from learners.hierarchy.model import HierarchicalModel, Hierarchy
from learners.rankings import Rankings
from learners.routing.drift import Signals
from learners.routing.router import FIRST

_MOST_CITATIONS = 1000


class Answer(NamedTuple):
    """One model's rankings of a patent, and what is published from the served learner's."""

    scope: Scope
    rankings: Rankings
    names: Sequence[str]
    """The labels that the rankings' ids stand for."""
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

    @property
    def similarity(self) -> int:
        return -1 if self.rankings.similarity is None else in_steps(self.rankings.similarity)


class _Question(NamedTuple):
    """A patent as it is put to one model."""

    patent: Patent
    length: int
    scope: Scope
    admits: Admits


def rank(
    classifier: Classifier,
    patent: Patent,
    terms: Terms | None,
    vector: Floats | None = None,
    *,
    in_stream: bool = False,
) -> list[Answer]:
    """Ask each model that takes this patent, and decide its route. Nothing changes."""
    if terms is None:
        return []
    vector = classifier.vectors.of(patent) if vector is None else vector
    example, answers = classifier.preview(patent, terms, vector), []
    for scope in classifier.tasks.scopes_to_rank(example.lang, patent.themes or ()):
        task, model = classifier.settings.tasks[scope.task], classifier.models.get(scope)
        cited = _cited_labels(classifier, patent, scope) if task.selection.citation_weight else ()
        admits = classifier.evaluator.routers.gate(scope, example.lang, in_stream)
        question = _Question(patent, len(terms), scope, admits)
        if isinstance(model, HierarchicalModel):
            hierarchy = model.rank(example, task.selection, cited)
            answer = _hierarchical(classifier, question, hierarchy, model.labels)
        else:
            rankings = model.rank(example, task.selection, cited)
            answer = _answer(classifier, question, FIRST, rankings, model.labels)
        if scope.task in classifier.schemes.units:
            levels = {**(answer.levels or {}), task.level: answer}
            likely = [_likely(level, each) for level, each in levels.items()]
            answer = answer._replace(unit=unit_of(classifier, scope.task, likely, admits))
        answers.append(answer)
    return answers


def watch(classifier: Classifier, patent: Patent, answers: Sequence[Answer]) -> None:
    """Let the routers see a patent that is not journalled, in case such patents are unlike."""
    for answer in filter(lambda each: each.probabilities, answers):
        signals = Signals(answer.probabilities[0], answer.similarity, answer.length)
        routers = classifier.evaluator.routers
        routers.note_question(answer.scope, patent.lang or "", classifier.seq, signals)


def _answer(
    classifier: Classifier, question: _Question, kind: str, rankings: Rankings, names: Sequence[str]
) -> Answer:
    """Decide the route of one level. The model as it is now and the router must both agree."""
    output, (patent, length, scope, admits) = classifier.settings.output, question
    served = classifier.tasks[scope.task].ranked_by.index(classifier.served(scope.task))
    shown = [*map(in_steps, rankings.probability[served, : output.top].tolist())]
    confident = rankings.confident[served] and admits(kind, shown[0] / PROBABILITY_STEPS)
    route = _route(patent.id, confident, output.audit_share)
    return Answer(scope, rankings, names, served, route, shown, length)


def _hierarchical(
    classifier: Classifier,
    question: _Question,
    hierarchy: Hierarchy,
    names: Sequence[Sequence[str]],
) -> Answer:
    """Decide each level's route, and how many steps of the path are sure."""
    tasks, task = classifier.tasks, question.scope.task
    *upper, level = tasks.levels[task]
    found = zip((*upper, FIRST), hierarchy.levels, names, strict=True)
    *answers, own = (_answer(classifier, question, *each) for each in found)
    sure = 0
    for at, step in enumerate(hierarchy.path[: hierarchy.sure]):
        probability = in_steps(step.probability) / PROBABILITY_STEPS
        if question.admits(sure_at(tasks.levels[task][at]), probability):
            sure = at + 1
    path = path_of(tasks.scheme(task), hierarchy.path, sure, _likely(level, own))
    return own._replace(levels=dict(zip(upper, answers, strict=True)), path=path)


def _likely(level: str, answer: Answer) -> Likely:
    return Likely.of(level, answer.rankings, answer.served, answer.names)


def _route(patent_id: str, confident: bool, audit_share: float) -> Route:
    if not confident:
        return "review"
    draw = xxhash.xxh3_64_intdigest(patent_id.encode(), seed=1) / 2**64
    return "audit" if draw < audit_share else "auto"


def _cited_labels(classifier: Classifier, patent: Patent, scope: Scope) -> list[str]:
    citations, tasks = (patent.citations or ())[:_MOST_CITATIONS], classifier.tasks
    ids = {each: None for cited in citations for each in classifier.journal.ids_cited_as(cited)}
    # A patent's own label may have come first, and must not leak into its ranking.
    ids.pop(patent.id, None)
    key = tasks[scope.task].scheme, scope.theme
    return [
        label
        for cited in ids
        if (confirmed := classifier.history(cited).sets.get(key))
        for label in tasks.to_learn(scope.task, tasks.current(scope.task, *confirmed))
    ]
