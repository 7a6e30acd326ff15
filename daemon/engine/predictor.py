"""Rank a patent with today's models, and word the result as a prediction message."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import xxhash

from daemon.engine.classifier import Classifier
from daemon.engine.packing import LEARNERS, PROBABILITY_STEPS, SLOTS, Route, StoredRanking, Summary
from daemon.engine.rules import Scope
from daemon.messages import Patent
from daemon.store.journal import Journal
from learners.features.terms import Terms
from learners.rankings import Rankings
from learners.steps import Question

_MOST_CITATIONS = 1000


@dataclass(slots=True)
class Asked:
    """A patent on the agenda."""

    patent: Patent
    questions: dict[Scope, Question]
    labels_learned: dict[str, int]


@dataclass(slots=True)
class _Serving:
    """A task's settings, read once for many answers."""

    scheme: str
    level: str
    learners: Sequence[str]
    slot: int
    row: int


@dataclass(slots=True)
class Answer:
    """One model's rankings, and what is published from the served learner's."""

    scope: Scope
    rankings: Rankings
    labels: Sequence[str]
    serving: _Serving
    route: Route
    probabilities: list[int]
    stored: StoredRanking | None = None


class Predictor:
    def __init__(self, classifier: Classifier, journal: Journal, promoted: dict[str, str]) -> None:
        self._classifier = classifier
        self._journal = journal
        self._promoted = promoted

    def served(self, task: str) -> str:
        settings = self._classifier.settings.tasks[task]
        promoted = self._promoted.get(task)
        return promoted if promoted and promoted in settings.learners else settings.served

    def ask(self, patent: Patent, terms: Terms | None) -> Asked:
        classifier, lang = self._classifier, patent.lang or ""
        questions = {}
        if terms is not None:
            document, tasks = classifier.idf[lang].preview(terms), classifier.settings.tasks
            for scope in classifier.rules.scopes_to_rank(lang, patent.themes or ()):
                selection = tasks[scope.task].selection
                cited = self._cited_labels(patent, scope) if selection.citation_weight else ()
                question = questions[scope] = Question(document, selection, cited)
                classifier.agenda.ask(scope, question)
        return Asked(patent, questions, dict(classifier.ledger.learned))

    def answers(self, patents: Sequence[Asked]) -> list[list[Answer]]:
        """Read each patent's rankings, once the agenda has run."""
        output, serving_of = self._classifier.settings.output, cache(self._serving)
        top, audit_share, answered = output.top, output.audit_share, []
        latest: dict[Scope, Answer] = {}
        for asked in patents:
            answers = []
            for scope, question in asked.questions.items():
                answer, rankings = latest.get(scope), question.rankings
                # A model without labels gives every patent the same empty rankings.
                if answer is None or answer.rankings is not rankings:
                    serving = serving_of(scope.task)
                    route: Route = "review"
                    if rankings.confident[serving.row]:
                        route = "audit" if _fraction(asked.patent.id) < audit_share else "auto"
                    shown = rankings.probability[serving.row, :top].tolist()
                    steps = [int(probability * PROBABILITY_STEPS + 0.5) for probability in shown]
                    answer = Answer(scope, rankings, question.names, serving, route, steps)
                    latest[scope] = answer
                answers.append(answer)
            answered.append(answers)
        return answered

    def message(self, asked: Asked, answers: Sequence[Answer], seq: int) -> dict[str, Any]:
        classifier, patent = self._classifier, asked.patent
        shard = classifier.settings.shard.index
        tasks: dict[str, Any] = {}
        for name, task in classifier.rules.tasks.items():
            if task.lang != patent.lang:
                continue
            entries = {a.scope.theme: self._entry(a) for a in answers if a.scope.task == name}
            common = {
                "learner": self.served(name),
                "labels_learned": asked.labels_learned.get(name, 0),
            }
            if not task.by_theme:
                tasks[name] = common | entries[""]
            elif entries or not (patent.themes or shard):
                tasks[name] = common | {"themes": entries}
        return {"id": patent.id, "shard": shard, "seq": seq, "tasks": tasks}

    def to_store(self, answer: Answer) -> StoredRanking:
        if answer.stored:
            return answer.stored
        task, scope = answer.serving, answer.scope
        table = self._classifier.catalogue.symbols(scope)
        order = table.renumbered(answer.labels, answer.rankings.order)
        selected = answer.rankings.selected
        if task.learners != LEARNERS:
            rows = {SLOTS[name]: row for row, name in enumerate(task.learners)}
            slots = range(len(LEARNERS))
            order = np.take(order, [rows.get(slot, 0) for slot in slots], axis=0)
            selected = [selected[rows[slot]] if slot in rows else -1 for slot in slots]
        summary = Summary(
            scope.task,
            scope.theme,
            task.scheme,
            task.level,
            task.slot,
            answer.route,
            len(table.names),
            order.shape[1],
            selected,
            answer.probabilities[:10],
        )
        answer.stored = StoredRanking(summary, order)
        return answer.stored

    def _serving(self, name: str) -> _Serving:
        task, served = self._classifier.settings.tasks[name], self.served(name)
        row = task.learners.index(served)
        return _Serving(task.scheme, task.level, task.learners, SLOTS[served], row)

    def _entry(self, answer: Answer) -> dict[str, Any]:
        titles = self._classifier.catalogue.titles[answer.scope.task]
        rankings, row = answer.rankings, answer.serving.row
        selected = rankings.selected[row]
        order = rankings.order[row, : max(len(answer.probabilities), selected)]
        best = [answer.labels[label] for label in order.tolist()]
        return entry(best, selected, answer.probabilities, answer.route, titles)

    def _cited_labels(self, patent: Patent, scope: Scope) -> list[str]:
        citations = (patent.citations or ())[:_MOST_CITATIONS]
        ids = {each: None for cited in citations for each in self._journal.ids_cited_as(cited)}
        # A patent's own label may have come first, and must not leak into its ranking.
        ids.pop(patent.id, None)
        rules = self._classifier.rules
        key = rules.tasks[scope.task].scheme, scope.theme
        return [
            label
            for cited in ids
            if (confirmed := self._classifier.history(cited).sets.get(key))
            for label in rules.at_level(scope.task, rules.current(scope.task, *confirmed))
        ]


def entry(
    best: Sequence[str],
    selected: int,
    probabilities: Sequence[int],
    route: Route,
    titles: dict[str, str],
) -> dict[str, Any]:
    """Word one ranking as it is published. An audited patent looks like any other in review."""
    ranking: list[dict[str, Any]] = [
        {"label": label, "probability": steps / PROBABILITY_STEPS}
        for label, steps in zip(best, probabilities, strict=False)
    ]
    for ranked in ranking if titles else ():
        if ranked["label"] in titles:
            ranked["title"] = titles[ranked["label"]]
    published = "auto" if route == "auto" else "review"
    return {"selected": best[:selected], "route": published, "ranking": ranking}


def _fraction(patent_id: str) -> float:
    return xxhash.xxh3_64_intdigest(patent_id.encode(), seed=1) / 2**64
