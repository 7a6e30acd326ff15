"""From the sections of a patent to its terms."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from learners.features.english import English
from learners.features.japanese import Japanese
from learners.features.occurrences import compound_id, occurrences, tally
from learners.features.terms import COUNT_UNIT, Terms
from learners.settings import FeatureSettings

_SECTIONS = ("title", "abstract", "claims", "description", "metadata")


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
        self._language: English | Japanese
        if lang == "en":
            self._language = English(settings.bigrams)
            if settings.triples and triples is None:
                raise ValueError("dependency triples need a parser")
        elif lang == "ja" and tagger is not None:
            self._language = Japanese(tagger, settings.bigrams, settings.japanese_character_bigrams)
        else:
            raise ValueError("the language must be en, or ja with a tagger")
        self._settings = settings
        self._triples = triples if settings.triples else None
        self._names = [name for name in _SECTIONS if getattr(settings, name)]
        weights = [max(round(getattr(settings, name) * COUNT_UNIT), 1) for name in self._names]
        self._weights = np.array(weights, np.int64)

    def terms(self, sections: Mapping[str, str]) -> Terms:
        texts = self._texts(sections)
        found = self._language.occurrences(texts, self._weights)
        if self._triples:
            parsed = [
                occurrences(map(compound_id, self._triples(text)), round(weight))
                for text, weight in zip(texts, self._weights * self._settings.triples, strict=True)
                if text
            ]
            found = np.concatenate([found, *parsed])
        return tally(found)

    def spellings(self, sections: Mapping[str, str]) -> dict[int, str]:
        """Return how each term is first written in the text."""
        spelled: dict[int, str] = {}
        for text in filter(None, self._texts(sections)):
            for term, spelling in self._language.spellings(text):
                spelled.setdefault(term, spelling)
            if self._triples:
                spelled |= {compound_id(triple): triple for triple in self._triples(text)}
        return {term: spelled[term] for term in self.terms(sections).ids.tolist()}

    def _texts(self, sections: Mapping[str, str]) -> list[str]:
        limit = self._settings.description_words
        if limit != "all" and (description := sections.get("description")):
            sections = {**sections, "description": self._language.first_words(description, limit)}
        return [sections.get(name, "") for name in self._names]
