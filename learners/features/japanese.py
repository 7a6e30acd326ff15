"""Japanese terms: nouns, runs of adjacent nouns, and pairs of characters."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from learners.arrays import Ids, Longs
from learners.features.occurrences import Occurrences, compound_id, occurrences, word_id
from learners.features.terms import COMPOUND
from learners.kernels.compiling import kernel
from learners.kernels.numerics import scramble

# Formatted output is faster than fugashi's nodes, and escapes their unbounded cache.
TAGGER_OPTIONS = r'-O "" -F "%m\t%f[0]\n" -U "%m\t%f[0]\n" -E ""'

_NOUN, _PREFIX, _SUFFIX = "名詞", "接頭辞", "接尾辞"
_CHARACTERS_PER_WORD = 2
_LINE_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_HEADING = re.compile(r"【[^【】]{0,40}】|^\(57\)")
# MeCab stops at a NUL or a long blank and refuses surrogates; none of them is a word character.
_SIGNS = re.compile(r"[\W_]+")
# MeCab takes quadratic time on a run of one script, so pieces are short and end at a sign if any.
_PIECE = re.compile(r".{1,256}(?:、|$)|.{256}")


def noun_runs(tagger: Any, text: str) -> list[list[str]]:
    """Return each run of adjacent nouns, with its prefixes and suffixes, in order."""
    return list(_runs(tagger, _cleaned(text)))


class Japanese:
    def __init__(self, tagger: Any, run_weight: float, character_weight: float) -> None:
        self._tagger = tagger
        self._run_weight = run_weight
        self._character_weight = character_weight

    @staticmethod
    def first_words(text: str, count: int) -> str:
        return text[: count * _CHARACTERS_PER_WORD]

    def occurrences(self, patents: Sequence[Sequence[str]], weights: Longs) -> list[Occurrences]:
        return [self._occurrences(texts, weights) for texts in patents]

    def _occurrences(self, texts: Sequence[str], weights: Longs) -> Occurrences:
        found = [np.empty(0, np.uint64)]
        for text, weight in zip(map(_cleaned, texts), weights.tolist(), strict=True):
            if not text:
                continue
            runs = list(_runs(self._tagger, text))
            nouns = (word_id(noun.lower()) for run in runs for noun in run)
            phrases = (_run_id(run) for run in runs if len(run) > 1)
            pairs = _character_pairs(_code_points(text))
            found.append(occurrences(nouns, weight))
            found.append(occurrences(phrases, round(weight * self._run_weight)))
            pair_weight = np.uint64(round(weight * self._character_weight))
            found.append(pairs[pairs != 0] << np.uint64(32) | pair_weight)
        return np.concatenate(found)

    def spellings(self, text: str) -> Iterator[tuple[int, str]]:
        text = _cleaned(text)
        for run in _runs(self._tagger, text):
            yield from ((word_id(noun.lower()), noun) for noun in run)
            yield _run_id(run), "".join(run)
        for at, pair in enumerate(_character_pairs(_code_points(text)).tolist()):
            yield pair, text[at : at + 2]


def _cleaned(text: str) -> str:
    text = _LINE_BREAK_TAG.sub("", unicodedata.normalize("NFKC", text))
    return _SIGNS.sub("、", _HEADING.sub("、", text)).strip("、")


def _runs(tagger: Any, text: str) -> Iterator[list[str]]:
    for piece in _PIECE.findall(text):
        run: list[str] = []
        for line in tagger.parse(piece).split("\n"):
            surface, _, part = line.partition("\t")
            if (part in (_NOUN, _PREFIX) or (part == _SUFFIX and run)) and not surface.isdigit():
                run.append(surface)
            elif run:
                yield run
                run = []
        if run:
            yield run


def _run_id(run: Sequence[str]) -> int:
    return compound_id("-".join(run).lower())


def _code_points(text: str) -> Ids:
    return np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint32)


@kernel
def _character_pairs(points: Ids) -> Occurrences:
    """Return the id of the pair at each position; 0 at signs and digits, or for two hiragana."""
    pairs = np.zeros(max(len(points) - 1, 0), np.uint64)
    for at in range(len(pairs)):
        first, second = np.int64(points[at]), np.int64(points[at + 1])
        grammar = 0x3040 <= first < 0x30A0 and 0x3040 <= second < 0x30A0
        if not (grammar or first == 0x3001 or second == 0x3001 or min(first, second) <= 0x39):
            pairs[at] = scramble(first << 21 | second) >> np.uint64(32) | np.uint64(COMPOUND)
    return pairs
