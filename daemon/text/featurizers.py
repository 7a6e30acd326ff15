"""One featurizer per language, built on first use."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import orjson
import xxhash

from daemon.config import Settings
from daemon.config.model import Features
from daemon.records.messages import TEXT_FIELDS, Patent
from daemon.schemes.definitions import Definition
from daemon.text.languages import LANGUAGES, known_language
from learners.features.featurizer import Featurizer
from learners.features.stop_words import STOP_WORDS
from learners.features.terms import Terms


class TextRecipe(NamedTuple):
    """All that decides a patent's terms; a worker process builds its featurizers from it."""

    features: Features
    parser_model: str
    japanese_definitions: tuple[str, ...]

    @classmethod
    def of(
        cls, settings: Settings, definitions: Mapping[str, Sequence[Definition]]
    ) -> "TextRecipe":
        texts = {
            text
            for name, task in settings.tasks.items()
            if task.languages[0] == "ja"
            for definition in definitions.get(name, ())
            for text in (definition.title, definition.description)
        }
        return cls(settings.features, settings.parser_model, tuple(sorted(texts)))


class Featurizers:
    def __init__(self, recipe: TextRecipe) -> None:
        self.recipe = recipe
        self._built: dict[str, Featurizer] = {}
        parser = recipe.parser_model if recipe.features.en.triples else None
        other = recipe.features.other.model_dump()
        self.fingerprints = {lang: _fingerprint(lang, other) for lang in LANGUAGES}
        self.fingerprints |= {
            lang: _fingerprint(lang, other, sorted(words)) for lang, words in STOP_WORDS.items()
        }
        self.fingerprints |= {
            "en": _fingerprint("en", recipe.features.en.model_dump(), parser),
            "ja": _fingerprint("ja", recipe.features.ja.model_dump(), recipe.japanese_definitions),
        }
        """Stored or received terms are reused only under the fingerprint that made them."""

    def of(self, lang: str) -> Featurizer:
        if lang not in self._built:
            self._built[lang] = self._build(lang)
        return self._built[lang]

    def check(self, lang: str) -> None:
        """Fail now, not at the first patent, if the optional parser is missing."""
        if lang == "en" and self.recipe.features.en.triples:
            self.of(lang)

    def terms(self, patent: Patent) -> Terms:
        return self.of(known_language(patent.lang)).terms(sections(patent))

    def terms_of_many(self, patents: Sequence[Patent]) -> list[Terms]:
        return [
            terms
            for lang, alike in groupby(patents, lambda patent: known_language(patent.lang))
            for terms in self.of(lang).terms_of_many(map(sections, alike))
        ]

    def _build(self, lang: str) -> Featurizer:
        if lang == "ja":
            from daemon.text.japanese import build_tagger

            tagger = build_tagger(self.recipe.japanese_definitions)
            return Featurizer("ja", self.recipe.features.ja, tagger=tagger)
        if lang != "en":
            return Featurizer(lang, self.recipe.features.other)
        from daemon.text.parser import load_triples

        english = self.recipe.features.en
        parse = load_triples(self.recipe.parser_model) if english.triples else None
        return Featurizer("en", english, triples=parse)


def sections(patent: Patent) -> dict[str, str]:
    found = {field: text for field in TEXT_FIELDS if (text := getattr(patent, field))}
    if patent.applicants or patent.inventors:
        found["metadata"] = ";\n".join([*(patent.applicants or ()), *(patent.inventors or ())])
    return found


def _fingerprint(*parts: object) -> str:
    return xxhash.xxh3_64_hexdigest(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS))
