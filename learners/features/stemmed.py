"""Terms of languages that put spaces between words: stems, and pairs of them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from learners.arrays import Longs
from learners.features.occurrences import Occurrences, word_id
from learners.features.snowball import Snowball
from learners.features.terms import COMPOUND
from learners.kernels.compiling import inlined, kernel
from learners.kernels.numerics import scramble

_STOP = 1
_LONGEST_WORD = 60
_CACHE_SLOTS = 2**18
_MOST_NEW_WORDS = 256
_SECTION_END = 0xFF  # never part of UTF-8
_FOREIGN_SIGNS = re.compile(r"[^\w\x00-\x7f]")

_GAP, _PAUSE, _DIGIT, _LETTER = range(4)
_KINDS = np.full(256, _GAP, np.uint8)
_KINDS[[*b".;:!?", _SECTION_END]] = _PAUSE
_KINDS[[*b"0123456789"]] = _DIGIT
_KINDS[[*range(ord("a"), ord("z") + 1), *range(0x80, _SECTION_END)]] = _LETTER
_HASH, _START, _END, _SECTION, _CLAUSE, _STEM = range(6)


class Stemmed:
    """Finds terms in a kernel; Python stems only the words that a bounded cache lacks."""

    def __init__(self, lang: str, bigram_weight: float) -> None:
        self._bigram_weight = bigram_weight
        self._stemmer = Snowball(lang)
        self._cache = np.zeros((_CACHE_SLOTS, 2), np.int64)
        self._cached = 0

    @staticmethod
    def first_words(text: str, count: int) -> str:
        words = text.split(None, count)
        return text[: len(text) - len(words[-1])] if len(words) > count else text

    def occurrences(self, patents: Sequence[Sequence[str]], weights: Longs) -> list[Occurrences]:
        """Each patent has a text for each weight."""
        sections = [_encoded(text) if text else b"" for texts in patents for text in texts]
        tokens = self._tokens(b"\xff".join(sections))
        found, counts = _words_and_pairs(tokens, len(patents), weights, self._bigram_weight)
        return [found[start:end] for start, end in pairwise([0, *counts.cumsum().tolist()])]

    def spellings(self, text: str) -> Iterator[tuple[int, str]]:
        data, cased = _encoded(text), _cleaned(text).encode()
        # A few letters change length with their case, and then offsets fit only the lower case.
        source = cased if len(cased) == len(data) else data
        last_stem, last_start, last_clause = 0, 0, -1
        for _, start, end, _, clause, stem in self._tokens(data).tolist():
            if stem != _STOP:
                yield stem, source[start:end].decode(errors="replace")
                if clause == last_clause:
                    phrase = source[last_start:end].decode(errors="replace")
                    yield int(_pair_id(last_stem, stem)), " ".join(phrase.split())
                last_stem, last_start, last_clause = stem, start, clause

    def _tokens(self, data: bytes) -> Longs:
        tokens = _split(data)
        done = 0
        while len(new := _look_up(self._cache, tokens, done)):
            if self._cached >= _CACHE_SLOTS // 2:
                self._cache[:] = self._cached = 0
            spans = tokens[new, _START : _END + 1].tolist()
            stems = (self._stemmer.stem(data[start:end].decode()) for start, end in spans)
            ids = [_STOP if stem is None else word_id(stem) for stem in stems]
            _remember(self._cache, tokens, new, np.array(ids))
            self._cached, done = self._cached + len(new), int(new[-1]) + 1
        return tokens


def _cleaned(text: str) -> str:
    return text if text.isascii() else _FOREIGN_SIGNS.sub(" ", unicodedata.normalize("NFKC", text))


def _encoded(text: str) -> bytes:
    return _cleaned(text).lower().encode()


@kernel
def _split(data: bytes) -> Longs:
    """Return a row for each word: two or more letters and digits, with at least one letter."""
    tokens = np.empty((len(data) // 3 + 1, 6), np.int64)
    count = section = clause = at = 0
    while at < len(data):
        start, letters, digest = at, False, np.uint64(0xCBF29CE484222325)
        while at < len(data) and _KINDS[data[at]] >= _DIGIT:
            letters |= _KINDS[data[at]] == _LETTER
            digest = (digest ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
            at += 1
        if letters and 2 <= at - start <= _LONGEST_WORD:
            tokens[count, _HASH] = np.int64(scramble(digest) >> np.uint64(2)) + 1
            tokens[count, _START], tokens[count, _END] = start, at
            tokens[count, _SECTION], tokens[count, _CLAUSE] = section, clause
            count += 1
        if at < len(data):
            clause += _KINDS[data[at]] == _PAUSE
            section += data[at] == _SECTION_END
        at += 1
    return tokens[:count]


@inlined
def _slot(cache: Longs, digest: int) -> int:
    slot = digest & (len(cache) - 1)
    while cache[slot, 0] and cache[slot, 0] != digest:
        slot = (slot + 1) & (len(cache) - 1)
    return slot


@kernel
def _remember(cache: Longs, tokens: Longs, new: Longs, stems: Longs) -> None:
    for at, i in enumerate(new):
        slot = _slot(cache, tokens[i, _HASH])
        cache[slot, 0] = tokens[i, _HASH]
        cache[slot, 1] = tokens[i, _STEM] = stems[at]


@kernel
def _look_up(cache: Longs, tokens: Longs, start: int) -> Longs:
    """Fill in stems from `start` on, and return the first few tokens whose word is not cached."""
    new, count = np.empty(_MOST_NEW_WORDS, np.int64), 0
    for i in range(start, len(tokens)):
        slot = _slot(cache, tokens[i, _HASH])
        tokens[i, _STEM], new[count] = cache[slot, 1], i
        count += not cache[slot, 0]
        if count == _MOST_NEW_WORDS:
            break
    return new[:count]


@kernel
def _pair_id(first: int, second: int) -> np.uint64:
    return scramble(first << 31 ^ second) >> np.uint64(32) | np.uint64(COMPOUND)


@kernel
def _words_and_pairs(
    tokens: Longs, patents: int, weights: Longs, pair_weight: float
) -> tuple[Occurrences, Longs]:
    """Return all occurrences, and how many of them each patent has."""
    found, counts = np.empty(2 * len(tokens), np.uint64), np.zeros(patents, np.int64)
    count, last, patent = 0, -1, 0
    for i in range(len(tokens)):
        stem, section = tokens[i, _STEM], tokens[i, _SECTION]
        if stem == _STOP:
            continue
        while section >= (patent + 1) * len(weights):
            patent += 1
        weight = weights[section - patent * len(weights)]
        found[count] = np.uint64(stem) << np.uint64(32) | np.uint64(weight)
        paired = last >= 0 and tokens[last, _CLAUSE] == tokens[i, _CLAUSE]
        if paired:
            pair = _pair_id(tokens[last, _STEM], stem)
            found[count + 1] = pair << np.uint64(32) | np.uint64(weight * pair_weight + 0.5)
        counts[patent] += 1 + paired
        count, last = count + 1 + paired, i
    return found[:count], counts
