"""Chinese and Korean terms: pairs of adjacent characters, and the English words among them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from learners.arrays import Longs
from learners.features.occurrences import Occurrences, occurrences, word_id
from learners.features.stemmed import Stemmed

_RUN = re.compile("[\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f]+")
_CHARACTERS_PER_WORD = 3


class CharacterPairs:
    """On Korean abstracts, pairs are as accurate as a segmenter's nouns, at a far lower cost."""

    def __init__(self, bigram_weight: float) -> None:
        self._english = Stemmed("en", bigram_weight)

    @staticmethod
    def first_words(text: str, count: int) -> str:
        return text[: count * _CHARACTERS_PER_WORD]

    def occurrences(self, patents: Sequence[Sequence[str]], weights: Longs) -> list[Occurrences]:
        patents = [[unicodedata.normalize("NFKC", text) for text in texts] for texts in patents]
        rest = [[_RUN.sub(".", text) for text in texts] for texts in patents]
        found = []
        for texts, words in zip(patents, self._english.occurrences(rest, weights), strict=True):
            pairs = (
                occurrences(map(word_id, _pairs(text)), weight)
                for text, weight in zip(texts, weights.tolist(), strict=True)
            )
            found.append(np.concatenate([words, *pairs]))
        return found

    def spellings(self, text: str) -> Iterator[tuple[int, str]]:
        text = unicodedata.normalize("NFKC", text)
        yield from ((word_id(pair), pair) for pair in _pairs(text))
        yield from self._english.spellings(_RUN.sub(".", text))


def _pairs(text: str) -> Iterator[str]:
    """A character that stands alone is a term too."""
    for run in _RUN.findall(text):
        yield from (run[at : at + 2] for at in range(max(len(run) - 1, 1)))
