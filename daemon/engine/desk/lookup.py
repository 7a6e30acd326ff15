"""Find stored patents by a number as a person types it."""

import re
import unicodedata

from daemon.engine.classifier import Classifier

_LIKELY_OFFICES = ("US", "EP", "WO", "JP", "CN", "KR", "DE", "GB", "FR")
_PUNCTUATION = re.compile(r"[\W_]+")
_NUMBER_WITH_OFFICE = re.compile("[A-Z]{2}([0-9]+)(?:[A-Z][0-9]?)?")
_JAPANESE_KINDS = "ABU"


def ids_spelled_as(classifier: Classifier, text: str) -> list[str]:
    """Try the text as it is; then without punctuation; then with or without an office."""
    text, journal = text.strip(), classifier.journal
    if (history := classifier.history(text)).patents:
        return [history.id]
    bare = _PUNCTUATION.sub("", unicodedata.normalize("NFKC", text)).upper()
    without_office = _NUMBER_WITH_OFFICE.fullmatch(bare)
    for spellings in (
        [text],
        [bare],
        [office + each for office in _LIKELY_OFFICES for each in (text, bare)]
        + [prefix + bare + kind for prefix in ("", "JP") for kind in _JAPANESE_KINDS],
        [without_office[1]] if without_office else [],
    ):
        cited = (classifier.history(each) for s in spellings for each in journal.ids_cited_as(s))
        if found := [each.id for each in cited if each.patents]:
            return [*dict.fromkeys(found)]
    # A label that waits for its patent must not hide one, so it comes last.
    return [history.id] if history.labels else []
