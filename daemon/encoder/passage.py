"""The text that stands for a patent when it is encoded."""

import re
import unicodedata

from daemon.records.messages import TEXT_FIELDS, Patent

# More than any tokenizer turns into the tokens that a model reads.
_MOST_CHARACTERS = 3_000
_LINE_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)
_HEADING = re.compile(r"【[^【】]{0,40}】|^\(57\)")


def passage(patent: Patent) -> str:
    """Return the start of title, abstract, claims and description, in that order."""
    texts = (plain(getattr(patent, field) or "") for field in TEXT_FIELDS)
    return ". ".join(filter(None, texts))[:_MOST_CHARACTERS]


def plain(text: str) -> str:
    """Drop the offices' markup, and capitals, which a cased model splits into single letters."""
    text = unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS])
    text = " ".join(_HEADING.sub(" ", _LINE_BREAK_TAG.sub("", text)).split())
    text = text.encode(errors="replace").decode()
    # `isupper` alone also holds for Japanese or Korean with a Latin abbreviation.
    capitals = text.isupper() and all(each.isupper() for each in text if each.isalpha())
    return text.capitalize() if capitals else text
