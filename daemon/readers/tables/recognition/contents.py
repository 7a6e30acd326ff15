"""What a column holds, judged by its first cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from daemon.readers.numbers import publications_in
from daemon.readers.tables.cells import items_in, text_in
from daemon.readers.tables.vocabulary import concepts_in, header_key

_JUDGED_CELLS = 25
_JUDGED_CHARACTERS = 400
_MAY_BE_PUBLICATION = re.compile(r"[A-Za-zＡ-Ｚ特実再登].{0,12}[0-9０-９]{2}")
_BARE_NUMBER = re.compile(r"[A-Z]{0,2}[0-9][0-9 ,./-]{3,20}[0-9](?: ?[A-Z][0-9]?)?")
_SYMBOL = re.compile(r"\W{0,3}[A-HY] ?[0-9]{2} ?[A-Z](?![A-Za-z])")
_DEEP_SYMBOL = re.compile(r"[A-HY] ?[0-9]{2} ?[A-Z][ -]*(?:[0-9]+ ?[/:] *([0-9]+)|[0-9][ 0-9]{4})")
_TERM = re.compile(r"\W{0,3}[0-9][A-Z][0-9]{3} ?[A-Z]{2}[0-9]{2}")
_ONLY_FI = re.compile(r"[/:][0-9]+(?:,[0-9]{3}\b|@[A-Z])")
_ONLY_CPC = re.compile(r"\bY[0-9]{2}[A-Z]|[A-H][0-9]{2}[A-Z][ -]?2[0-9]{3}/")
# Among this many symbols of the CPC, some are its own, or many have long subgroups.
_SYMBOLS_THAT_PROVE_IPC = 60
_MOST_LONG_SUBGROUPS_IN_IPC = 0.12
_WIDE = re.compile("[\u3040-\ud7a3]")
_LETTERS_PER_WIDE_CHARACTER = 2.5
_LONGEST_TITLE = 220
_LONGEST_ABSTRACT = 3000
_CLAIMS = re.compile(
    r"\W*(?:1 ?[.)、．]|(?:what is|the invention) claimed|(?:i |we )?claims?\b"
    r"|請求項[1１]|청구항 ?1)",
    re.IGNORECASE,
)
_OF_A_TITLE = re.compile(
    r"\b(?:for|of|with|and|in|to|using|an?|the|method|system|device|apparatus|process|für|zu[mr]|mit"
    r"|und|eine[rs]?|pour|avec|et|d[e'u]s?|para|con)\b|(?-i:\s[a-zа-я]{3})"
    r"|方法|装置|裝置|系统|システム|一种|及び|の|방법|장치|시스템|및|위한",
    re.IGNORECASE,
)
_OF_A_FIRM = re.compile(
    r"\b(?:inc|ltd|llc|corp|corporation|company|co|gmbh|ag|kg|kk|sa|sas|bv|nv|oy|ab|plc|limited"
    r"|univ\w*|institut\w*)\b|公司|大学|研究[所院]|会社|회사|대학교|연구원|\(주\)",
    re.IGNORECASE,
)


class Sample:
    """A column's header and its first cells that are not empty."""

    def __init__(self, position: int, name: str, rows: Sequence[Sequence[object]]) -> None:
        self.position = position
        self.name = name
        self.key = header_key(name)
        self.concepts = concepts_in(name)
        self._rows = rows

    def every_text(self) -> Iterator[str]:
        for row in self._rows:
            cell = row[self.position] if self.position < len(row) else None
            if not isinstance(cell, bytes) and (text := text_in(cell)):
                yield "\n".join(items_in(text)) if text.startswith("['") else text

    @cached_property
    def texts(self) -> list[str]:
        return list(islice(self.every_text(), _JUDGED_CELLS))

    def holds(self, test: Callable[[str], object], share: float = 0.6) -> bool:
        passed = sum(bool(test(text[:_JUDGED_CHARACTERS])) for text in self.texts)
        return bool(self.texts) and passed >= share * len(self.texts)

    def may_hold(self, test: Callable[[str], object]) -> bool:
        return not self.texts or self.holds(test)

    @cached_property
    def has_publications(self) -> bool:
        return self.holds(is_publication)

    @property
    def is_unique(self) -> bool:
        return len(set(self.texts)) == len(self.texts)

    @property
    def is_varied(self) -> bool:
        """The members of a family share a title, but far more patents share a status."""
        return len(set(self.texts)) > min(len(self.texts) / 2, 3)

    @property
    def mean_length(self) -> float:
        return sum(map(_length, self.texts)) / max(len(self.texts), 1)

    @cached_property
    def seems(self) -> str:
        """The field that its words look like, "words" if none, and "" if it holds no words."""
        if not self.holds(is_words):
            return ""
        if self.mean_length <= _LONGEST_TITLE and self.holds(_OF_A_FIRM.search, 0.4):
            return "applicants"
        if not self.is_varied:
            return "words"
        if self.holds(_CLAIMS.match):
            return "claims"
        if self.mean_length > _LONGEST_ABSTRACT:
            return "description"
        if not self.holds(_OF_A_TITLE.search, 0.4):
            return "words"
        are_sentences = sum(text.endswith((".", "。")) for text in self.texts) > len(self.texts) / 2
        return "abstract" if are_sentences or self.mean_length > _LONGEST_TITLE else "title"


def is_publication(text: str) -> bool:
    return bool(_MAY_BE_PUBLICATION.match(text) and publications_in(text[:60]))


def is_bare_number(text: str) -> bool:
    return bool(_BARE_NUMBER.fullmatch(text))


def is_symbol(text: str) -> bool:
    return bool(_SYMBOL.match(text))


def is_deep_symbol(text: str) -> bool:
    return bool(_DEEP_SYMBOL.search(text))


def is_term(text: str) -> bool:
    return bool(_TERM.match(text))


def is_words(text: str) -> bool:
    """Whether it is language, as opposed to a code, a number or an address on the web."""
    is_code = len(text) <= 3 and text.isascii() and not text.istitle()
    if is_code or text.lower() in ("true", "false", "yes") or "://" in text[:10] or is_symbol(text):
        return False
    return 2 * sum(map(str.isalpha, text)) > len(text)


def scheme_shown(samples: Sequence[Sample]) -> str | None:
    """Return the scheme that columns of symbols show by themselves, if they show one."""
    written = "\n".join(text for sample in samples for text in sample.every_text())
    if _ONLY_FI.search(written):
        return "fi"
    if _ONLY_CPC.search(written):
        return "cpc"
    subgroups = list(filter(None, _DEEP_SYMBOL.findall(written)))
    long = sum(len(digits) > 3 for digits in subgroups)
    is_enough = len(subgroups) >= _SYMBOLS_THAT_PROVE_IPC
    return "ipc" if is_enough and long < _MOST_LONG_SUBGROUPS_IN_IPC * len(subgroups) else None


def _length(text: str) -> float:
    start = text[:_JUDGED_CHARACTERS]
    return len(text) * (
        1 + (_LETTERS_PER_WIDE_CHARACTER - 1) * len(_WIDE.findall(start)) / len(start)
    )
