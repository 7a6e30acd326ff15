"""All that one hierarchical task learns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from operator import is_
from typing import Any, NamedTuple

import numpy as np

from learners.arrays import Floats
from learners.example import NO_CANDIDATES, Candidates, Example, Update, UpdateKind
from learners.features.terms import Terms
from learners.hierarchy.decisions import Decisions, best_path
from learners.hierarchy.level import NO_MATCHES, ROOT, Level, Scored
from learners.hierarchy.linear import HashedAROW
from learners.hierarchy.neighbours import Neighbours, Voters
from learners.hierarchy.titles import Titles
from learners.hierarchy.tree import LevelLabels, Tree
from learners.learner import Learner
from learners.model import Model
from learners.per_language import PerLanguage
from learners.rankings import Rankings
from learners.semantic import SemanticLearner
from learners.settings import LearnerName, ModelSettings, SelectionSettings
from learners.state import State, Stateful

_REDUNDANT = ("winnow", "mtc", "passive_aggressive")
"""Beside AROW these add nothing to the top level's ensemble, and nobody sees their own rankings."""
_ALL_EXAMINED, _EXAMINED_EVERY = 20_000, 4
_ANY_SELECTION = SelectionSettings()


class Step(NamedTuple):
    label: str
    probability: float


class Hierarchy(NamedTuple):
    """One consistent answer."""

    levels: list[Rankings]
    """From the top down, each with one row."""
    path: list[Step]
    """A step for each level that has a candidate."""
    sure: int
    """How many leading steps meet the target precision."""


class HierarchicalModel(Stateful):
    """A flat model ranks the top level. Each level then ranks children of the candidates above."""

    _saved = ("_flat", "_neighbours")

    def __init__(self, settings: ModelSettings, tree: Tree) -> None:
        if {"arow", "ensemble"} <= set(settings.learners):
            kept = tuple(name for name in settings.learners if name not in _REDUNDANT)
            settings = settings.model_copy(update={"learners": kept})
        self._tree = tree
        self._flat = Model(settings)
        self._served: LearnerName = (
            "ensemble" if "ensemble" in settings.learners else settings.learners[0]
        )
        self._row = settings.learners.index(self._served)
        self._neighbours = Neighbours(tree.depth)
        self._decisions = PerLanguage(
            "decisions", partial(Decisions, tree.depth), apart=settings.multilingual
        )
        self._levels: list[Level] = []
        self._semantic: list[SemanticLearner] = []
        """With an encoder, one for each level below the top."""
        own = dict(settings)
        for _ in range(tree.depth):
            labels = LevelLabels(tree, self._levels[-1].labels if self._levels else None)
            members: list[Learner] = [HashedAROW(own["arow"], labels)] if self._levels else []
            if self._levels and SemanticLearner.name in settings.learners:
                self._semantic.append(SemanticLearner(own["semantic"], labels))
                members.append(self._semantic[-1])
            self._levels.append(Level(labels, members, own["ensemble"].learning_rate))
        self._of_flat = np.zeros(0, np.int32)
        """The top level's id for each of the flat model's."""
        self._last: tuple[Example, list[Scored]] | None = None

    @property
    def labels(self) -> list[list[str]]:
        """For each level, the name of each label id."""
        return [level.labels.names for level in self._levels]

    @property
    def nbytes(self) -> int:
        levels = sum([level.nbytes for level in self._levels])
        return levels + self._flat.nbytes + self._neighbours.nbytes

    def define(
        self, listed: Sequence[Iterable[str]], titles: Callable[[Sequence[str]], Iterable[Terms]]
    ) -> None:
        """Take the tree as it is now, the labels that it lists at each level, and their titles."""
        self._last = None
        for level, names in reversed([*zip(self._levels, listed, strict=True)]):
            level.labels.link(0)
            level.labels.intern([*names])
            level.titles = Titles(titles(level.labels.names))

    def rank(
        self, example: Example, selection: SelectionSettings, cited: Sequence[str] = ()
    ) -> Hierarchy:
        """Citations raise the top level."""
        voters = self._neighbours.nearest(example.terms)
        similarity = voters.cosines.item(0) if len(voters.cosines) else 0.0
        top = self._flat.rank(example, selection, self._at_level(cited, 0))
        scored, known = self._score(example, voters, top), top.known_words
        self._last = None if cited else (example, scored)
        decisions, target, levels = self._decisions.of(example.lang), selection.target_precision, []
        for at, selected in enumerate(decisions.selected(scored, selection)):
            own = scored[at]
            order, probability = own.labels.take(own.order), own.probability.take(own.order)
            confident = len(order) > 0 and decisions.is_confident(at, probability.item(0), target)
            levels.append(
                Rankings(
                    order[None],
                    probability[None],
                    [selected],
                    [known and confident],
                    similarity,
                    known,
                )
            )
        path = [
            Step(level.labels.names[own.labels.item(place)], own.probability.item(place))
            for level, own, place in zip(self._levels, scored, best_path(scored), strict=False)
        ]
        sure = decisions.sure_steps([step.probability for step in path], target) if known else 0
        return Hierarchy(levels, path, sure)

    def learn(
        self,
        example: Example,
        labels: Sequence[str],
        *,
        key: int,
        kind: UpdateKind = UpdateKind.FIRST,
    ) -> None:
        """A label teaches the levels that it reaches."""
        # 1. Score the example as it would be ranked, if the networks are to learn from it.
        last, self._last, scored = self._last, None, None
        if kind is UpdateKind.FIRST and _is_examined(self._neighbours.patents):
            shared = last and all(map(is_, example, last[0]))
            if last and shared:
                scored = last[1]
            else:
                voters = self._neighbours.nearest(example.terms)
                scored = self._score(example, voters, self._flat.rank(example, _ANY_SELECTION))
        # 2. Teach each level.
        names = [self._at_level(labels, at) for at in range(len(self._levels))]
        true = [level.labels.intern(own) for level, own in zip(self._levels, names, strict=True)]
        self._flat.learn(example, names[0], key=key, kind=kind)
        reached = [(at, Update(own, key, kind)) for at, own in enumerate(true) if len(own)]
        if scored:
            for at, update in reached:
                self._levels[at].learn(example, update, scored[at])
            self._decisions.to_train(example.lang).learn(scored, true)
        else:
            voters = self._neighbours.nearest(example.terms)
            for at, update in reached:
                self._levels[at].learn_beside(example, update, voters)
        # 3. Let it vote from now on.
        if kind is UpdateKind.FIRST:
            self._neighbours.add(example.terms, key, true)
        elif kind is UpdateKind.CORRECTION:
            self._neighbours.correct(key, true)

    def forget(self, key: int, *, unlearn: bool = True) -> None:
        self._last = None
        self._flat.forget(key, unlearn=unlearn)
        for each in self._semantic:
            each.forget(key, unlearn=unlearn)

    def nearest(self, vector: Floats, count: int) -> list[tuple[int, float]]:
        return self._flat.nearest(vector, count)

    def explain(self, example: Example, level: int, label: str) -> dict[int, float]:
        """Return each term's share of a label's linear score and of its title's cosine."""
        own = self._levels[level]
        if label not in own.labels.ids:
            return {}
        shares = own.contributions(example, own.labels.ids[label]).tolist()
        found = {} if level else self._flat.explain(example, self._served, label)
        for term, share in zip(example.terms.ids.tolist(), shares, strict=True):
            if share:
                found[term] = found.get(term, 0) + share
        return found

    def shrink(self, target_bytes: int) -> None:
        self._last = None
        members = (member for level in self._levels for member in level.members)
        parts: list[Model | Learner | Neighbours] = [self._flat, self._neighbours, *members]
        sizes = [part.nbytes for part in parts]
        share = max(target_bytes - self.nbytes + sum(sizes), target_bytes / 4) / sum(sizes)
        for part, size in zip(parts, sizes, strict=True):
            part.shrink(int(size * share))

    def restore(self, state: Mapping[str, Any]) -> None:
        self._last, self._of_flat = None, self._of_flat[:0]
        self._decisions.make_room_for(state)
        super().restore(state)

    def _at_level(self, labels: Sequence[str], level: int) -> list[str]:
        return [cut for label in labels if (cut := self._tree.cut(label, level))]

    def _score(self, example: Example, voters: Voters, top: Rankings) -> list[Scored]:
        # 1. Find similar titles, from the bottom up.
        matches = [NO_MATCHES]
        for level in reversed(self._levels):
            matches.append(level.match(example.terms, matches[-1]))
        # 2. Rank from the top down, starting from the flat model's best labels.
        scored = [ROOT]
        offers = [self._flat_candidates(top), *(each.votes(example) for each in self._semantic)]
        for at, level in enumerate(self._levels):
            offered = offers[at] if at < len(offers) else NO_CANDIDATES
            scored.append(level.score(example, voters, matches.pop(), offered, scored[-1]))
        return scored[1:]

    def _flat_candidates(self, rankings: Rankings) -> Candidates:
        names = self._flat.labels
        if len(self._of_flat) < len(names):
            self._of_flat = np.array([*map(self._levels[0].labels.ids.get, names)], np.int32)
        labels = self._of_flat.take(rankings.order[self._row])
        return Candidates(labels, rankings.probability[self._row])

    def _values(self) -> State:
        levels = {f"level{at}": level for at, level in enumerate(self._levels)}
        return super()._values() | levels | self._decisions.parts


def _is_examined(patents: int) -> bool:
    """The networks are small and settle early, and scoring is most of an update's cost."""
    return patents < _ALL_EXAMINED or patents % _EXAMINED_EVERY == 0
