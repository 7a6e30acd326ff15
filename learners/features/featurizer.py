"""From the sections of a patent to its terms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from learners.features.character_pairs import CharacterPairs
from learners.features.japanese import Japanese
from learners.features.occurrences import Occurrences, compound_id, occurrences, tally
from learners.features.stemmed import Stemmed
from learners.features.terms import COUNT_UNIT, Terms
from learners.settings import FeatureSettings

_SECTIONS = ("title", "abstract", "claims", "description", "metadata")
_CHARACTERS_AT_ONCE = 2**16


class Featurizer:
    """The same sections and settings give the same terms, in any process.

    >>> featurizer = Featurizer("en", FeatureSettings())
    >>> sorted(featurizer.spellings({"title": "The heat pumps"}).values())
    ['heat', 'heat pumps', 'pumps']
    """

    def __init__(
        self,
        lang: str,
        settings: FeatureSettings,
        tagger: Any = None,
        triples: Callable[[str], Iterable[str]] | None = None,
    ) -> None:
        self._language: Stemmed | Japanese | CharacterPairs
        if lang == "ja":
            if tagger is None:
                raise ValueError("Japanese needs a tagger")
            self._language = Japanese(tagger, settings.bigrams, settings.japanese_character_bigrams)
        elif lang in ("zh", "ko"):
            self._language = CharacterPairs(settings.bigrams)
        else:
            self._language = Stemmed(lang, settings.bigrams)
        if lang == "en" and settings.triples and triples is None:
            raise ValueError("dependency triples need a parser")
        self._settings = settings
        self._triples = triples if settings.triples else None
        self._names = [name for name in _SECTIONS if getattr(settings, name)]
        weights = [max(round(getattr(settings, name) * COUNT_UNIT), 1) for name in self._names]
        self._weights = np.array(weights, np.int64)

    def terms(self, sections: Mapping[str, str]) -> Terms:
        return self.terms_of_many([sections])[0]

    def terms_of_many(self, patents: Iterable[Mapping[str, str]]) -> list[Terms]:
        """Short patents share their kernel calls."""
        terms: list[Terms] = []
        group, characters = [], 0
        for texts in map(self._texts, patents):
            group.append(texts)
            characters += sum(map(len, texts))
            if characters >= _CHARACTERS_AT_ONCE:
                terms += self._terms(group)
                group, characters = [], 0
        return terms + self._terms(group) if group else terms

    def spellings(self, sections: Mapping[str, str]) -> dict[int, str]:
        """Return how each term is first written in the text."""
        spelled: dict[int, str] = {}
        for text in filter(None, self._texts(sections)):
            for term, spelling in self._language.spellings(text):
                spelled.setdefault(term, spelling)
            if self._triples:
                spelled |= {compound_id(triple): triple for triple in self._triples(text)}
        return {term: spelled[term] for term in self.terms(sections).ids.tolist()}

    def _terms(self, patents: Sequence[Sequence[str]]) -> list[Terms]:
        found = self._language.occurrences(patents, self._weights)
        if triples := self._triples:
            found = [
                np.concatenate([own, *self._parsed(texts, triples)])
                for own, texts in zip(found, patents, strict=True)
            ]
        return tally(found)

    def _parsed(
        self, texts: Sequence[str], triples: Callable[[str], Iterable[str]]
    ) -> list[Occurrences]:
        return [
            occurrences(map(compound_id, triples(text)), round(weight))
            for text, weight in zip(texts, self._weights * self._settings.triples, strict=True)
            if text
        ]

    def _texts(self, sections: Mapping[str, str]) -> list[str]:
        limit = self._settings.description_words
        if limit != "all" and (description := sections.get("description")):
            sections = {**sections, "description": self._language.first_words(description, limit)}
        return [sections.get(name, "") for name in self._names]
