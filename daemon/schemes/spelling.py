"""The offices' symbols: every office's spelling in, one spelling out."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import itemgetter
from typing import Any

MAX_SYMBOL_LENGTH = 100

_QUOTED_LENGTH = 40
_CACHE_SIZE = 2**16
_LOOK_ALIKES = str.maketrans("АВСЕНКМРТ", "ABCEHKMPT")
"""Russian lists often have the Cyrillic letters."""
_EXAMPLES = {"ipc": "H01L27/108", "cpc": "H01L27/108", "fi": "B60R21/00,624@D"}

_SUBCLASS = r"(?P<subclass>[A-HY] ?[0-9]{2} ?[A-Z])"
_GROUP = r"(?P<group>[0-9]{1,4})"
_SUBGROUP = r"(?P<mark>[/:]) ?(?P<subgroup>[0-9]{1,6})"
# What may follow a symbol without changing it: WIPO ST.8's version date and flags, a printed
# version such as (2006.01), or a letter that tells invention from additional information.
_VERSION = (
    r"(?: ?(?:19|20)[0-9]{6}(?: ?[A-Z][A-Z0-9 ]*)?"
    r"| ?\((?:19|20)[0-9]{2}[0-9.]{0,6}\)(?: ?[AIN])?"
    r"| [ABINZ])?"
)
_SHALLOW = re.compile(rf"{_SUBCLASS} ?{_GROUP}? ?/?")
_PADDED = re.compile(rf"{_SUBCLASS}(?P<group>[0-9]{{4}})(?P<subgroup>[0-9]{{6}})")
# Until 2005 the EPO put the IPC's edition in front, and a letter or dash behind: 7C 07C 29/44 A.
_INTERNATIONAL = re.compile(
    rf"(?P<edition>[1-7] ?)?{_SUBCLASS} ?{_GROUP} ?{_SUBGROUP}{_VERSION}(?(edition)(?: [A-Z-])?)"
)
# A facet such as ZNA marks a subject across the whole scheme and is no part of the symbol.
_FACET = r"(?:[ ,]?[A-HLZ][A-Z]{2})?"
_FILE_INDEX = re.compile(
    rf"{_SUBCLASS} ?{_GROUP} ?{_SUBGROUP}"
    rf"(?:(?: ?, ?| )(?P<extension>[0-9]{{3}}))?{_FACET}"
    rf"(?:(?: ?[@,] ?| ?)(?P<letter>[A-Z]))?{_FACET}"
)
_THEME = re.compile("[0-9][A-Z][0-9]{3}")
_TERM = re.compile(rf"{_THEME.pattern}[A-Z]{{2}}[0-9]{{2}}[A-Z0-9]?")
# Most symbols come in the one spelling, and are too many for a cache.
_SPELLED = {
    scheme: re.compile(rf"[{sections}][0-9]{{2}}[A-Z][1-9][0-9]{{0,{more}}}/[0-9]{{2,6}}").fullmatch
    for scheme, sections, more in (("ipc", "A-H", 2), ("cpc", "A-HY", 3), ("fi", "A-H", 3))
}


class SymbolError(ValueError):
    """The text is not a symbol of the scheme."""


def normalise(scheme: str, text: str) -> str:
    """Return the one spelling of a symbol.

    >>> normalise("ipc", "G06F 017/20"), normalise("fi", "H04B7/26 106A")
    ('G06F17/20', 'H04B7/26,106@A')
    """
    is_spelled = _SPELLED.get(scheme)
    return text if is_spelled and is_spelled(text) else _respell(scheme, text)


def are_normal(scheme: str, texts: Iterable[Any]) -> bool:
    """Tell quickly that these need no `normalise`. Some rare spellings get a needless no."""
    try:
        return scheme in _SPELLED and all(map(_SPELLED[scheme], texts))
    except TypeError:
        return False


@lru_cache(maxsize=_CACHE_SIZE)
def _respell(scheme: str, text: str) -> str:
    _check_length(text)
    folded = _fold(text)
    if scheme == "fterm":
        term = folded.replace(" ", "")
        if not _TERM.fullmatch(term):
            raise SymbolError(f"{quote(text)} is not an F-term like 5B057AA01")
        return term
    deep = _FILE_INDEX if scheme == "fi" else _INTERNATIONAL
    match = deep.fullmatch(folded) or _PADDED.fullmatch(folded) or _SHALLOW.fullmatch(folded)
    if not match:
        raise SymbolError(f"{quote(text)} is not a symbol like {_EXAMPLES[scheme]}")
    parts = match.groupdict()
    symbol = match["subclass"].replace(" ", "")
    if symbol[0] == "Y" and scheme != "cpc":
        raise SymbolError(f"{quote(text)} is in section Y, which only the CPC has")
    # Groups start at 1; the USPTO writes 000/00 where it assigned a subclass alone.
    if not (group := (parts["group"] or "").lstrip("0")):
        return symbol
    if len(group) == 4 and scheme == "ipc":
        raise SymbolError(f"{quote(text)} has a group of four digits, which only the CPC has")
    if not (subgroup := parts.get("subgroup")):
        return symbol + group
    if len(subgroup) == 1:
        raise SymbolError(f"{quote(text)} is cut short: a subgroup has two digits or more")
    if match.re is _PADDED:
        subgroup = subgroup.rstrip("0").ljust(2, "0")
    # Before 2006 the IPC wrote a group used for indexing with a colon; it is the same group.
    symbol += group + ((parts.get("mark") or "/") if scheme == "fi" else "/") + subgroup
    if extension := parts.get("extension"):
        symbol += f",{extension}"
    if letter := parts.get("letter"):
        symbol += f"@{letter}"
    return symbol


def normalise_theme(text: str) -> str:
    """Return the one spelling of an F-term theme code."""
    _check_length(text)
    theme = _fold(text).replace(" ", "")
    if not _THEME.fullmatch(theme):
        raise SymbolError(f"{quote(text)} is not a theme code like 5B057")
    return theme


def cut(symbol: str, level: str) -> str | None:
    """Cut a normalised symbol to `level`, or return None if it does not reach that far."""
    if level not in CUTS:
        raise ValueError(f"unknown level {level!r}")
    return CUTS[level](symbol)


def _group(symbol: str) -> str | None:
    return symbol.partition("/")[0].partition(":")[0] if len(symbol) > 4 else None


def _full(symbol: str) -> str | None:
    is_term = symbol[:1].isdigit()
    return symbol if is_term or "/" in symbol or ":" in symbol else None


def _subgroup(symbol: str) -> str | None:
    return _full(symbol) and symbol.partition(",")[0].partition("@")[0]


CUTS: dict[str, Callable[[str], str | None]] = {
    "subclass": itemgetter(slice(4)),
    "group": _group,
    "subgroup": _subgroup,
    "full": _full,
    "term": itemgetter(slice(9)),
}


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).upper().translate(_LOOK_ALIKES).split())


def _check_length(text: str) -> None:
    if len(text) > MAX_SYMBOL_LENGTH:
        raise SymbolError(f"{quote(text)} has {len(text):,} characters, too many for one symbol")


def quote(text: str) -> str:
    return repr(text[:_QUOTED_LENGTH]) + ("…" if len(text) > _QUOTED_LENGTH else "")
