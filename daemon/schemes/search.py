"""Find a scheme's labels by the words of their titles."""

import re
from functools import lru_cache

import numpy as np
import Stemmer
from numpy.typing import NDArray

from daemon.schemes.edition import Edition, Texts
from daemon.schemes.scheme import Scheme

MAX_WORDS = 20
_LOWER_CASE = 0x20
_IN_A_WORD = np.array([bytes([byte]).isalnum() for byte in range(256)])


def search(scheme: Scheme, query: str, limit: int) -> list[str]:
    """Return the labels that have each word in their title or an ancestor's, and one in their own.

    A subgroup's title, such as "with teeth", continues its ancestors'. Those with more of the
    words in their own title come first, and then those with shorter titles.
    """
    edition = scheme.edition
    if not len(edition):
        return []
    columns = [edition.titles, edition.labels] if scheme.is_own else [edition.titles]
    own, complete = np.zeros(len(edition), np.int64), np.ones(len(edition), bool)
    for word in list(dict.fromkeys(re.findall(r"\w+", query)))[:MAX_WORDS]:
        found = np.logical_or.reduce([_holding(each, word) for each in columns])
        own += found
        complete &= _at_or_below(edition, found)
    numbers = np.flatnonzero(complete & (own > 0))
    lengths = np.diff(np.asarray(edition.titles.starts))[numbers]
    best = numbers[np.lexsort((lengths, -own[numbers]))[:limit]]
    return [edition.labels[number] for number in best.tolist()]


def beginning(word: str) -> str:
    """Return what the English forms of a word begin with, in lower case.

    >>> beginning("Batteries"), beginning("battery"), beginning("taxi")
    ('batter', 'batter', 'taxi')
    """
    word = word.lower()
    stem: str = Stemmer.Stemmer("english").stemWord(word)
    stem = stem if stem == word else stem.removesuffix("i")
    return stem if stem and word.startswith(stem) else word


# Each key press asks for the earlier words again.
@lru_cache(MAX_WORDS)
def _holding(texts: Texts, word: str) -> NDArray[np.bool_]:
    data = np.frombuffer(texts.data, np.uint8)
    if word.isascii():
        first, *rest = beginning(word).encode()
        offsets = np.flatnonzero(data | _LOWER_CASE == first | _LOWER_CASE)
        for at, letter in enumerate(rest, 1):
            following = data.take(offsets + at, mode="clip")
            offsets = offsets[following | _LOWER_CASE == letter | _LOWER_CASE]
        offsets = offsets[~_IN_A_WORD[data[offsets - 1]]]
    else:
        # Japanese has no spaces, and a pattern of bytes ignores only ASCII's case.
        forms = {word, word.lower(), word.upper(), word.capitalize()}
        matches = re.finditer("|".join(forms).encode(), texts.data, re.IGNORECASE)
        offsets = np.fromiter((match.start() for match in matches), np.intp)
    return np.diff(np.searchsorted(offsets, np.asarray(texts.starts))) > 0


def _at_or_below(edition: Edition, found: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Labels are numbered depth first, so each found one covers a range."""
    reach = np.maximum.accumulate(np.where(found, np.asarray(edition.ends), 0))
    return reach > np.arange(len(found))
