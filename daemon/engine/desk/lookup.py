"""Find stored patents by a number as a person types it."""

import re
import unicodedata

from daemon.store.journal import Journal

_LIKELY_OFFICES = ("US", "EP", "WO", "JP", "CN", "KR", "DE", "GB", "FR")
_PUNCTUATION = re.compile(r"[\W_]+")
_NUMBER_WITH_OFFICE = re.compile("[A-Z]{2}([0-9]+)(?:[A-Z][0-9]?)?")
_JAPANESE_KINDS = "ABU"


def ids_spelled_as(journal: Journal, text: str) -> list[str]:
    """Try the text as it is; then without punctuation; then with or without an office."""
    text = text.strip()
    if journal.history(text, journal.head()):
        return [text]
    bare = _PUNCTUATION.sub("", unicodedata.normalize("NFKC", text)).upper()
    without_office = _NUMBER_WITH_OFFICE.fullmatch(bare)
    for spellings in (
        [text],
        [bare],
        [office + each for office in _LIKELY_OFFICES for each in (text, bare)],
        [prefix + bare + kind for prefix in ("", "JP") for kind in _JAPANESE_KINDS],
        [without_office[1]] if without_office else [],
    ):
        if found := [each for spelling in spellings for each in journal.ids_cited_as(spelling)]:
            return [*dict.fromkeys(found)]
    return []
