"""A publication number among what exports and file names put around it."""

import re
import unicodedata
from typing import NamedTuple

from daemon.records.ids import is_publication, kind_code, spell_id

_LONGEST = 200
_PLAIN = re.compile("[A-Z]{2}[0-9]+(?:[A-Z][0-9]?)?")
_BARE = re.compile("[A-Z]{0,2}[ .-]*[0-9]")
_KIND = re.compile(r"\(?([A-Z][0-9]?)\)?")
_NEXT_NUMBER = re.compile(
    r"[;|\n、]|(?:(?<=[0-9)号])|(?<=[0-9][A-Z])|(?<=[0-9][ -][A-Z]))[ ,/]+"
    r"(?=[A-Z]{2}[ /-]?[A-Z]{0,2}[0-9][0-9 ,/.-]{4}|[特実再])"
)
_FILE_NAME = re.compile(
    r"(?:[^;|]*[/\\])?([^;|/\\]+?)(?:\.(?:XML|SGML?|TXT|PDF|JSON|HTML?|TIFF?|ZIP|GZ))+"
)
_YEAR, _MONTH, _DAY = "(?:1[89]|20)[0-9]{2}", "(?:0[1-9]|1[0-2])", "(?:[0-2][0-9]|3[01])"
_DATE = (
    rf"{_YEAR}{_MONTH}{_DAY}|{_YEAR}[./-][01]?[0-9][./-][0-3]?[0-9]"
    rf"|[0-3]?[0-9][./-][0-3]?[0-9][./-]{_YEAR}"
    rf"|(?:[0-3]?[0-9][ -][A-Z]{{3,9}}|[A-Z]{{3,9}}\.? [0-3]?[0-9]),?[ -]{_YEAR}"
)
_CORRECTION = r"CORR?(?:\.|ECTED|ECTION|IGENDUM)?(?: VERSION)?|ERRATUM|訂正|補正"
_ATTACHED = re.compile(
    r"(?:[ ,:;/–—-]+|(?=[(\[])|(?<=[A-Z][0-9])|(?<=[0-9][A-Z]))"
    rf"[(\[]?(?:{_DATE}|{_CORRECTION})[)\]]?$"
    r"| ?(?:[*†‡]+|\((?:EN|DE|FR)\))$"
)
# After a kind code, a correction code of WIPO ST.50: B9W1, or B9 (W1 B1).
_CORRECTION_CODE = re.compile(r"([0-9][ (-]*[A-Z][0-9]?\)?)[ (-]*[WZ][0-9](?: ?[A-Z][0-9])?\)?$")
# In the EPO's file names, NW marks a first publication and W1 its correction: EP1000000NWB1.
_EPO_MARK = re.compile(r"(?<=^EP[0-9]{7}) ?(?:NW|W[0-9]) ?(?=[AB][0-9]$)")
# Espacenet repeats the letter of some kind codes: DE20001194U (U1).
_REPEATED_KIND = re.compile(r"(?<=[0-9])([A-Z]) ?(?=\(\1[0-9]?\)$)")
_SHORTEST_NUMBER = 5


class Number(NamedTuple):
    id: str
    kind: str


def number_in(text: str, country: str = "", kind: str = "") -> Number:
    """Return the first publication number in `text`; any other id is left as it is.

    `country` and `kind` come from other columns, and count where `text` lacks them.

    >>> number_in("US06900101-20050531.XML").id, number_in("10100101", "DE", "A1").id
    ('US6900101', 'DE10100101A1')
    """
    text = text.strip()
    number = text if _PLAIN.fullmatch(text) else _alone(_first(text))
    code = found[1] if (found := _KIND.fullmatch(kind.upper())) else ""
    if is_publication(number):
        choices = [f"{number} {code}".strip(), number]
    elif len(country) == 2 and _BARE.match(number):
        choices = [f"{country} {number} {code}".strip(), f"{country} {number}"]
    else:
        choices = []
    if whole := next(filter(is_publication, choices), None):
        return Number(spell_id(whole), kind_code(whole))
    return Number(text, kind_code(text) or kind)


def _first(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:_LONGEST]).upper()
    if file := _FILE_NAME.fullmatch(text):
        text = file[1]
    text = text.replace("_", " ")
    first = _NEXT_NUMBER.split(text, 1)[0]
    return first if _is_long(first) else text


def _alone(text: str) -> str:
    text = " ".join(text.split())
    while attached := _ATTACHED.search(text):
        # What is left must be a whole number, or the "date" was a part of it.
        if not _is_long(text[: attached.start()]):
            break
        text = text[: attached.start()]
    return _REPEATED_KIND.sub(" ", _EPO_MARK.sub("", _CORRECTION_CODE.sub(r"\1", text)))


def _is_long(text: str) -> bool:
    return sum(map(str.isdigit, text)) >= _SHORTEST_NUMBER
