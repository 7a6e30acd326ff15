"""The Snowball stemmer and the stop words of each European language."""

import re
import unicodedata

import Stemmer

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

_ENGLISH_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after all also an and another any are as at be because been before being both
        but by can could did do does each either for from further had has have having herein how
        however if in into is it its may more most much must no nor of on onto or other said same
        shall should so some such than that the their them then there thereby therefor therefore
        therein thereof thereon thereto these they this those thus to upon very was we were what
        when where whereby wherein whether which while who whose will with would""",
    )
)
_ACCENTS = re.compile("[\u0300-\u036f]")


class Snowball:
    """Stems words in lower case. A language that has no stemmer keeps every word as it is.

    >>> [Snowball("fr").stem(word) for word in ("procédés", "procede", "été", "ete")]
    ['proced', 'proced', None, None]
    """

    def __init__(self, lang: str) -> None:
        self._stemmer = Stemmer.Stemmer(ALGORITHMS[lang], 0) if lang in ALGORITHMS else None
        self._english = lang == "en"
        self._stop_words = _ENGLISH_STOP_WORDS if self._english else _stop_words(lang)

    def stem(self, word: str) -> str | None:
        """Return None for a stop word."""
        if word in self._stop_words:
            return None
        stem: str = self._stemmer.stemWord(word) if self._stemmer else word
        # Offices print many titles in capitals without accents.
        return stem if self._english else _unaccented(stem)


def _stop_words(lang: str) -> frozenset[str]:
    from stopwordsiso import stopwords

    words = stopwords(lang)
    return frozenset({*words, *map(_unaccented, words)})


def _unaccented(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word))
