"""All learners of one task, or of one F-term theme."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import is_
from typing import Any, ClassVar

import numpy as np

from learners.arrays import Floats, numbered
from learners.calibration import LEARNED_RANKS, Calibration
from learners.ensemble.ensemble import EnsembleLearner, score_each
from learners.ensemble.labels import Labels
from learners.example import Candidates, Example, TermVector, Update, UpdateKind
from learners.kernels.candidates import look_up
from learners.per_language import PerLanguage
from learners.rankings import DEPTH, Rankings, ranked
from learners.rankings import OldRanked as Ranked
from learners.registry import REGISTRY
from learners.semantic import SemanticLearner
from learners.settings import LearnerName, ModelSettings, SelectionSettings
from learners.state import State, Stateful

_FEWEST_IN_A_LANGUAGE = 200


@dataclass(slots=True)
class _Scored:
    """An example's scores, which hold until the model changes."""

    example: Example
    own: list[Candidates]
    """Each learner's candidates."""
    titled: list[Candidates]
    """The same, with the bonus for titles."""
    ranked: Ranked


class Model(Stateful):
    """Rankings have a row for each learner, in the order of the settings."""

    _saved = ("_labels", "_ensemble")
    _saved_as: ClassVar = {"_ensemble": "stacker"}

    def __init__(self, settings: ModelSettings) -> None:
        self._labels = Labels()
        self._members = [
            REGISTRY[name](getattr(settings, name), self._labels)
            for name in settings.learners
            if name != EnsembleLearner.name
        ]
        self._learners, self._ensemble = list(self._members), None
        if EnsembleLearner.name in settings.learners:
            own = getattr(settings, EnsembleLearner.name)
            self._ensemble = EnsembleLearner(own, self._labels, self._members)
            self._learners.insert(settings.learners.index(EnsembleLearner.name), self._ensemble)
        self._calibrations = PerLanguage(
            "calibration", partial(Calibration, len(self._learners)), apart=settings.multilingual
        )
        self._no_rankings = Rankings.empty(len(self._learners))
        self._last: _Scored | None = None

    @property
    def labels(self) -> list[str]:
        """The name of each label id."""
        return self._labels.names

    @property
    def nbytes(self) -> int:
        learners = sum([learner.nbytes for learner in self._learners])
        calibrations = sum([each.nbytes for each in self._calibrations.parts.values()])
        return learners + self._labels.nbytes + calibrations

    def define(self, label: str, title: TermVector | None, parent: str | None = None) -> None:
        self._last = None
        self._labels.define(label, title, parent)

    def rank(
        self, example: Example, selection: SelectionSettings, cited: Sequence[str] = ()
    ) -> Rankings:
        """`cited` has each label once for every cited patent that has it."""
        if not self._labels.count:
            return self._no_rankings
        scored = self._last = self._score(example, DEPTH)
        best = scored.ranked
        if selection.tree_sharing or cited:
            best = self._ranked(self._adjusted(example, scored.titled, selection, cited), DEPTH)
        rankings = self._calibrations.of(example.lang).decide(best, selection)
        if self._ensemble:
            combined = scored.own[self._learners.index(self._ensemble)]
            rankings = rankings._replace(similarity=self._ensemble.similarity(combined))
        # A neighbour shares a word, which spares nearly every patent the slower test.
        if rankings.similarity or self._knows_a_word(scored):
            return rankings
        return rankings._replace(confident=[False] * len(self._learners), known_words=False)

    def learn(
        self,
        example: Example,
        labels: Sequence[str],
        *,
        key: int,
        kind: UpdateKind = UpdateKind.FIRST,
    ) -> None:
        known, scored, self._last = self._labels.count, self._last, None
        update = Update(self._labels.intern(labels), key, kind)
        # Learning from the scores that have just ranked the example saves scoring it twice.
        if not (scored and known == self._labels.count and all(map(is_, example, scored.example))):
            scored = self._score(example, LEARNED_RANKS)
        if kind is UpdateKind.FIRST and self._labels.count:
            self._calibrations.to_train(example.lang).learn(scored.ranked, update.labels)
        for learner, candidates in zip(self._learners, scored.own, strict=True):
            if learner.reads(example):
                learner.learn(example, update, candidates)
        if kind is not UpdateKind.REPEAT:
            self._labels.count_example(update.labels)

    def forget(self, key: int, *, unlearn: bool = True) -> None:
        """Remove the vector that is kept of one patent."""
        self._last = None
        if semantic := self._semantic():
            semantic.forget(key, unlearn=unlearn)

    def nearest(self, vector: Floats, count: int) -> list[tuple[int, float]]:
        """Return the keys of the learned patents that are nearest by vector, with their cosines."""
        semantic = self._semantic()
        return semantic.nearest(vector, count) if semantic else []

    def explain(self, example: Example, learner: LearnerName, label: str) -> dict[int, float]:
        """Return each term's share of a score. A learner that has none gets the others' mean."""
        if label not in self._labels.ids:
            return {}
        at, x = self._labels.ids[label], example.terms
        by_learner = {
            each.name: own
            for each in self._learners
            if each.reads(example) and (own := each.contributions(example, at)) is not None
        }
        chosen = [by_learner[learner]] if learner in by_learner else list(by_learner.values())
        shares = self._labels.title_contributions(x, at) + (np.mean(chosen, 0) if chosen else 0)
        return {t: s for t, s in zip(x.ids.tolist(), shares.tolist(), strict=True) if s}

    def shrink(self, target_bytes: int) -> None:
        self._last = None
        sizes = [learner.nbytes for learner in self._learners]
        share = (target_bytes - self.nbytes + sum(sizes)) / (sum(sizes) or 1)
        for learner, size in zip(self._learners, sizes, strict=True):
            learner.shrink(int(size * share))

    def restore(self, state: Mapping[str, Any]) -> None:
        self._last = None
        self._calibrations.make_room_for(state)
        super().restore(state)

    def _semantic(self) -> SemanticLearner | None:
        return next((each for each in self._members if isinstance(each, SemanticLearner)), None)

    def _knows_a_word(self, scored: _Scored) -> bool:
        """A learner that has a weight for one of the words has one in its best label too."""
        if scored.titled is not scored.own:
            return True
        example, can_tell = scored.example, False
        for row, learner in enumerate(self._learners):
            shares = learner.contributions(example, scored.ranked.order.item(row, 0))
            if shares is not None and np.count_nonzero(shares):
                return True
            can_tell |= shares is not None
        return len(example.terms.ids) > 0 and not can_tell

    def _score(self, example: Example, depth: int) -> _Scored:
        own = score_each(self._members, example)
        if self._ensemble:
            own.insert(self._learners.index(self._ensemble), self._ensemble.combine(example, own))
        titled = self._raised(example, own, self._labels.title_bonus(example.terms))
        shown = titled
        if self._ensemble and self._is_new_language(example) and (semantic := self._semantic()):
            shown = list(titled)
            shown[self._learners.index(self._ensemble)] = titled[self._learners.index(semantic)]
        return _Scored(example, own, titled, self._ranked(shown, depth))

    def _is_new_language(self, example: Example) -> bool:
        """The ensemble has learned to trust words, and a few stray ones would outvote a vector."""
        if example.vector is None:
            return False
        own = self._calibrations.of(example.lang).patents
        all_languages = sum([each.patents for each in self._calibrations.parts.values()])
        return own < _FEWEST_IN_A_LANGUAGE <= all_languages - own

    def _ranked(self, found: Sequence[Candidates], depth: int) -> Ranked:
        return ranked(found, min(depth, self._labels.count))

    def _raised(
        self, example: Example, found: list[Candidates], bonus: Candidates
    ) -> list[Candidates]:
        """Add a bonus to each learner's scores. Its labels become candidates."""
        if not len(bonus.labels):
            return found
        raised = []
        for learner, own in zip(self._learners, found, strict=True):
            if learner.reads(example):
                own = learner.including(example, own, bonus.labels)
                added = look_up(bonus.labels, bonus.scores, own.labels, self._labels.count)
                own = Candidates(own.labels, own.scores + added)
            raised.append(own)
        return raised

    def _adjusted(
        self,
        example: Example,
        found: list[Candidates],
        selection: SelectionSettings,
        cited: Sequence[str],
    ) -> list[Candidates]:
        labels, found = self._labels, list(found)
        for row, learner in enumerate(self._learners):
            if selection.tree_sharing and learner.reads(example):
                every = numbered(labels.count)
                own = learner.including(example, found[row], every)
                scores = look_up(own.labels, own.scores, every, labels.count)
                scores = labels.shared_along_tree(scores, selection.tree_sharing)
                found[row] = Candidates(every, scores)
        times = Counter(labels.ids[label] for label in cited if label in labels.ids)
        bonus = np.fromiter(times.values(), np.float32) * np.float32(selection.citation_weight)
        return self._raised(example, found, Candidates(np.fromiter(times, np.int32), bonus))

    def _values(self) -> State:
        members = {member.name: member for member in self._members}
        return super()._values() | members | self._calibrations.parts
