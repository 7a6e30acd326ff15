"""Bring the models and the neighbour index in step with a patent's confirmed sets."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from daemon.engine.state.corpus import Corpus
from daemon.engine.state.evidence import Evidence
from daemon.engine.state.history import History, Taught
from daemon.engine.state.model_cache import ModelCache
from daemon.engine.state.patent_vectors import patent_key
from daemon.engine.state.sets import Key
from daemon.neighbours import Neighbours
from daemon.store.rankings import Scope
from learners.example import Example, UpdateKind
from learners.steps import Lesson, worth_ranking

Updates = Mapping[Scope, UpdateKind]


class Teacher:
    def __init__(
        self, corpus: Corpus, models: ModelCache, neighbours: Neighbours, learned: Counter[str]
    ) -> None:
        self._corpus = corpus
        self._tasks = corpus.tasks
        self._models = models
        self._neighbours = neighbours
        self._learned = learned
        semantic = (dict(task)["semantic"].neighbours for task in self._tasks.values())
        self._by_vector = max(semantic, default=1)
        deep = (task for task in self._tasks.values() if task.level != "subclass")
        self._deep = {lang for task in deep for lang in task.languages}
        """Subclasses are told as well from fewer voters, so only these get the full search."""

    def examples(
        self,
        example: Example,
        key: int,
        within: Mapping[Scope, tuple[str, ...]],
        evidence: Evidence,
        unranked: Sequence[Scope] = (),
    ) -> dict[Scope, Example]:
        """Give each model's example its voters and what is known. One search serves them all."""
        tasks, models = self._tasks, self._models
        asked = {
            scope: (tasks[scope.task].scheme, known or ((scope.theme,) if scope.theme else ()))
            for scope, known in within.items()
            if models.get(scope).wants_voters(scope not in unranked)
        }
        terms, vector, lang, *_ = example
        quick = lang not in self._deep and not any(within.values())
        search = partial(self._neighbours.voters, by_vector=self._by_vector, quick=quick)
        voters = (
            dict(zip(asked, search(example, key, [*asked.values()]), strict=True)) if asked else {}
        )
        examples = {}
        for scope, known in within.items():
            by_terms, by_vector = voters.get(scope, (None, None))
            hints = evidence.hints(tasks, scope.task)
            examples[scope] = Example(terms, vector, lang, by_terms, by_vector, known, hints)
        return examples

    def follow(
        self, history: History, updates: Updates, *, new: bool, ranked: bool | None = None
    ) -> None:
        """Teach what has changed, and index what stands. `new` says that nothing stood before."""
        corpus, key = self._corpus, patent_key(history.id)
        relatives, example = corpus.relatives(history), corpus.stored_example(history)
        for scope in [e for e in history.withdrawn if e not in history.due(history.given)]:
            self._models.forget(scope, key)
        if example:
            self.teach(history, example, relatives, updates, ranked=ranked)
        if history.lang in corpus.idf:
            terms, vector = (example.terms, example.vector) if example else (None, None)
            labels, seq = self.indexed_labels(history, relatives), history.patents[-1].seq
            self._neighbours.put(key, seq, history.lang, terms, vector, labels, new=new)

    def teach(
        self,
        history: History,
        example: Example,
        relatives: Sequence[History],
        updates: Updates,
        *,
        ranked: bool | None = None,
    ) -> None:
        tasks, key, evidence = self._tasks, patent_key(history.id), Evidence.stored(history)
        within = {
            scope: evidence.within(tasks, scope)
            for scope in updates
            if (task := tasks[scope.task])
            and _is_first(history, relatives, (task.scheme, scope.theme), task.takes)
        }
        # Known symbols may be rare, and their cases are calibrated apart.
        ranked = True if ranked is None and evidence.known else ranked
        unranked = [each for each in within if not self._is_ranked(each, updates[each], ranked)]
        for scope, own in self.examples(example, key, within, evidence, unranked).items():
            labels, kind = history.taught[scope].labels, updates[scope]
            self._models.teach(scope, Lesson(own, labels, key, kind, scope not in unranked))
            self._learned[scope.task] += kind is UpdateKind.FIRST

    def indexed_labels(
        self, history: History, relatives: Sequence[History]
    ) -> dict[str, list[str]]:
        labels: dict[str, list[str]] = {}
        for key, confirmed in history.given.items():
            scheme = self._corpus.schemes.get(key[0])
            if scheme and _is_first(history, relatives, key, history.lang.__eq__):
                labels.setdefault(scheme.name, []).extend(scheme.current(*confirmed))
        return labels

    def forget(self, history: History) -> None:
        """Drop what the models keep of one patent, beside their weights."""
        for scope in history.taught:
            self._models.forget(scope, patent_key(history.id))

    def _is_ranked(self, scope: Scope, kind: UpdateKind, chosen: bool | None) -> bool:
        if chosen is None:
            chosen = bool(scope.theme) or worth_ranking(self._learned[scope.task])
        return chosen and kind is UpdateKind.FIRST


def updates_between(before: Mapping[Scope, Taught], now: Mapping[Scope, Taught]) -> Updates:
    return {
        scope: UpdateKind.CORRECTION if scope in before else UpdateKind.FIRST
        for scope, taught in now.items()
        if taught != before.get(scope)
    }


def _is_first(
    history: History, relatives: Sequence[History], key: Key, reads: Callable[[str], bool]
) -> bool:
    """An invention counts once: by its first member with a set, in a language that is read."""

    def turn(member: History) -> tuple[int, int]:
        return member.given_since.get(key, member.last_seq), member.patents[0].seq

    return all(turn(history) < turn(e) for e in relatives if key in e.given and reads(e.lang))
