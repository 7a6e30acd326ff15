"""A publication number among what exports and file names put around it."""

import re
import unicodedata
from typing import NamedTuple

from daemon.records.ids import (
    application_key,
    is_publication,
    kind_code,
    names_publication,
    spell_id,
)

_LONGEST = 200
_PLAIN = re.compile("[A-Z]{2}[0-9]+(?:[A-Z][0-9]?)?")
_AS_IT_STANDS = re.compile(f"{_PLAIN.pattern}|[特実][^0-9]{{1,2}}[0-9]+(?:-[0-9]+)?")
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
_NEXT_ITEM = re.compile(r"[;；|\n、]|, ?(?=[A-Z]{2})|(?<=[0-9A-Z)]) +(?=[A-Z]{2}[A-Z-]?[0-9]{5})")
# Orbit and Derwent put a date and more after each member of a family.
_LEADING = re.compile(
    r"[A-Z]{2}[ -]?[A-Z]{0,2}[0-9][0-9/-]*[0-9](?:(?: +|-)?[A-Z][0-9]?\b)?"
    r"(?=  | \[| (?:19|20)[0-9]{2}-)"
)
# KIPRIS writes no office, and four zeros after a grant's number. Others leave out its 10 or 20.
_KOREAN = re.compile(r"[123]0-?(?:(?:19|20)[0-9]{2}-?[0-9]{7}|[0-9]{7}-?0000)")
_KOREAN_BRANCH = re.compile(r"^((?:KR)?[123]0-?[0-9]{7})-?0000$")
_KOREAN_GRANT = re.compile(r"KR([123]0[0-9]{7})$|KR([0-9]{5,7})(?=[BY])")
# PatBase writes A1 as AA, and B2 as BB.
_LETTERED_KIND = re.compile(r"(?<=[0-9] [AB])[A-D]$")
# PatentSight writes US10593994.B2.
_DOT_BEFORE_KIND = re.compile(r"(?<=[0-9]{4})\.(?=[A-Z][0-9]?$)")
_DERWENT_KOREAN = re.compile(r"(?<=^KR)((?:19|20)[0-9]{2})(?=[0-9]{6}[AU]$)")
_AFTER_APPLICATION = re.compile(r"[;|\n、]|, |\s\s| [(\[]| [0-9]{4}-?[01][0-9]-?[0-3][0-9]\b")
_NAMES_ITS_OFFICE = re.compile("[A-Z]{2}|願")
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


def publication_in(text: str, country: str = "", kind: str = "") -> Number | None:
    """Like `number_in`, but None for any other id, even one that starts like an office.

    >>> publication_in("case-17"), publication_in("EP2900207    A1 2015-08-05 [EP2900207]")
    (None, Number(id='EP2900207', kind='A1'))
    """
    if not kind and _AS_IT_STANDS.fullmatch(text) and names_publication(text):
        return Number(spell_id(text), kind_code(text))
    number = number_in(text, country, kind)
    if names_publication(text) or (not is_publication(text) and names_publication(number.id)):
        return number
    if lettered := _LETTERED_KIND.search(text):
        whole = f"{text[:-1]}{'ABCD'.index(lettered[0]) + 1}"
    elif _DOT_BEFORE_KIND.search(text):
        whole = _DOT_BEFORE_KIND.sub("", text)
    elif leading := _LEADING.match(text):
        whole = " ".join(leading[0].split())
    else:
        return None
    return number_in(whole) if names_publication(whole) else None


def publications_in(text: str) -> list[Number]:
    """Return the numbers in a list of publications."""
    numbers = (publication_in(item.strip()) for item in _NEXT_ITEM.split(text) if item)
    return [number for number in numbers if number]


def completed(id: str) -> str:
    """Return a Korean number as its office writes it.

    >>> completed("KR320214B1"), completed("KR2019012345A")
    ('KR100320214B1', 'KR20190012345A')
    """
    if not id.startswith("KR"):
        return id
    if short := _KOREAN_GRANT.match(id):
        kind = id[short.end() :]
        number = short[1] or ("10" if kind[0] == "B" else "20") + short[2].zfill(7)
        return f"KR{number}{kind or {'1': 'B1', '2': 'Y1', '3': 'S'}[number[0]]}"
    return _DERWENT_KOREAN.sub(r"\g<1>0", id)


def without_branch(grant: str) -> str:
    """Left on, the zeros after a Korean grant's number make it a year and a serial."""
    return _KOREAN_BRANCH.sub(r"\1", grant)


def is_korean(text: str) -> bool:
    return bool(_KOREAN.fullmatch(text))


def application_in(text: str, id: str, kind: str = "") -> str:
    """Return the first application number in `text`. A bare one is of the office of `id`.

    >>> application_in("17/100219", "US11800219"), application_in("2017003204", "JP3214154U")
    ('US17/100219', 'JP2017003204U')
    """
    text = _AFTER_APPLICATION.split(text[:_LONGEST].strip(), 1)[0]
    if not _is_long(text) or not application_key(text):
        return ""
    if _NAMES_ITS_OFFICE.search(text) or not names_publication(id):
        return text
    office = id[:2]
    # Japan and Korea number utility models apart, and each receiving office its PCT applications.
    is_utility = office in ("JP", "KR") and (kind or kind_code(id)).startswith(("U", "Y"))
    return "" if office == "WO" else office + text + "U" * is_utility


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
