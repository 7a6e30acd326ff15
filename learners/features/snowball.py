"""The Snowball stemmer of each European language, without its stop words."""

import re
import unicodedata

import Stemmer

from learners.features.stop_words import STOP_WORDS

ALGORITHMS = {
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "et": "estonian",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "lt": "lithuanian",
    "nl": "dutch",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
    "tr": "turkish",
}

_ACCENTS = re.compile("[\u0300-\u036f]")


class Snowball:
    """Stems words in lower case. A language that has no stemmer keeps every word as it is.

    >>> [Snowball("fr").stem(word) for word in ("procédés", "procede", "été", "ete")]
    ['proced', 'proced', None, None]
    """

    def __init__(self, lang: str) -> None:
        self._stemmer = Stemmer.Stemmer(ALGORITHMS[lang], 0) if lang in ALGORITHMS else None
        self._english = lang == "en"
        words = STOP_WORDS.get(lang, frozenset())
        self._stop_words = {*words, *map(_unaccented, words)}

    def stem(self, word: str) -> str | None:
        """Return None for a stop word."""
        if word in self._stop_words:
            return None
        stem: str = self._stemmer.stemWord(word) if self._stemmer else word
        # Offices print many titles in capitals without accents.
        return stem if self._english else _unaccented(stem)


def _unaccented(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word))
