"""Find a scheme's labels by the words of their titles."""

import re

import Stemmer

from daemon.schemes.edition import Edition, Texts
from daemon.schemes.scheme import Scheme

MAX_WORDS = 20


def search(scheme: Scheme, query: str, limit: int) -> list[str]:
    """Return the labels that have each word in their title or an ancestor's, and one in their own.

    A subgroup's title, such as "with teeth", continues its ancestors'. Those with more of the
    words in their own title come first, and then those with shorter titles.
    """
    edition = scheme.edition
    columns = [edition.titles, edition.labels] if scheme.is_own else [edition.titles]
    words = list(dict.fromkeys(re.findall(r"\w+", query)))[:MAX_WORDS]
    found = [{number for each in columns for number in _holding(each, word)} for word in words]
    ranked = sorted(
        (-sum(number in each for each in found), len(edition.titles[number]), number)
        for number in set[int]().union(*found)
        if all(_at_or_above(edition, number, each) for each in found)
    )
    return [edition.labels[number] for *_, number in ranked[:limit]]


def _holding(texts: Texts, word: str) -> set[int]:
    if word.isascii():
        # "batteries" is stemmed to "batteri", which does not begin "battery".
        stem = Stemmer.Stemmer("english").stemWord(word.lower())
        stem = stem if stem == word.lower() else stem.removesuffix("i")
        pattern = re.compile(rf"\b(?:{stem}|{word})".encode(), re.IGNORECASE)
    else:
        # Japanese has no spaces, and a pattern of bytes ignores only ASCII's case.
        forms = {word, word.lower(), word.upper(), word.capitalize()}
        pattern = re.compile("|".join(forms).encode(), re.IGNORECASE)
    return {texts.index_at(match.start()) for match in pattern.finditer(texts.data)}


def _at_or_above(edition: Edition, number: int, among: set[int]) -> bool:
    while number >= 0 and number not in among:
        number = edition.parents[number]
    return number >= 0
