"""The words of a patent that speak for a label, under today's model."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from daemon.engine.classifier import Classifier
from daemon.records.messages import Patent
from daemon.store.rankings import Scope
from daemon.text.featurizers import sections
from learners.features.terms import COMPOUND, Terms

_WORDS = 8


class Reasons:
    def __init__(self, classifier: Classifier, patent: Patent, terms: Terms) -> None:
        self._classifier = classifier
        self._example = classifier.preview(patent, terms, None)
        lang = self._example.lang
        spellings = classifier.featurizers.of(lang).spellings(sections(patent))
        self._words = whole_words(spellings) if lang == "ja" else spellings

    def words(self, scope: Scope, label: str, level: int | None = None) -> list[dict[str, Any]]:
        """`level` counts a hierarchical task's levels from the top; None is the task's own."""
        classifier = self._classifier
        level = len(classifier.tasks.levels[scope.task]) - 1 if level is None else level
        model = classifier.models.get(scope)
        weights = model.explain(self._example, level, label, classifier.served(scope.task))
        totals: defaultdict[str, float] = defaultdict(float)
        for term in weights.keys() & self._words.keys():
            totals[self._words[term]] += weights[term]
        strongest = sorted(totals.items(), key=lambda pair: (-pair[1], pair[0]))[:_WORDS]
        return [{"word": word, "weight": round(total, 4)} for word, total in strongest if total > 0]


def whole_words(spellings: Mapping[int, str]) -> dict[int, str]:
    """Credit a pair of characters, or a single one, to the shortest noun or phrase that holds it.

    A pair that is in none, such as a noun's end with its particle, is left out.
    """
    is_part = {t: len(text) < (3 if t & COMPOUND else 2) for t, text in spellings.items()}
    holders: dict[str, str] = {}
    for word in sorted((s for t, s in spellings.items() if not is_part[t]), key=len):
        for at in range(len(word)):
            holders.setdefault(word[at], word)
            holders.setdefault(word[at : at + 2], word)
    return {
        term: holders.get(text, text) if is_part[term] else text
        for term, text in spellings.items()
        if not is_part[term] or text in holders or len(text) == 1
    }
