"""Symbols as files write them: with notes after them, or in a field that implies the slash.

A message has no layout to prove such a reading, so these rules are not in `normalise`.
"""

import re
from collections.abc import Iterable

from daemon.schemes.spelling import MAX_SYMBOL_LENGTH, SymbolError, normalise

_SUBCLASS = "[A-HY][0-9]{2}[A-Z]"
_BRACKETS = re.compile(r"[(\[{]([^(\[{}\])]*)[)\]}]")
_HAS_SYMBOL = re.compile(_SUBCLASS)
# A version date, or what tells invention from additional information and first from later.
_FLAG = (
    r"(?:19|20)[0-9]{6}(?:[A-Z][A-Z0-9]*)?|(?:19|20)[0-9]{2}[.-][01][0-9](?:[.-][0-3][0-9])?"
    r"|INV(?:ENTIVE|ENTION|ENTIONAL)?|ADD(?:ITIONAL)?|[ABCFILNS]{1,3}"
)
_FLAGS = re.compile(rf"([/:] *[0-9]+)(?:[ ,]++(?:{_FLAG})(?![^ ,;|\n\t]))++", re.IGNORECASE)
_ONE_DIGIT = re.compile(r"(?<=[0-9]/)(?=[0-9]$)")
# Derwent writes H01L-021/306, and Orbit parts a subgroup after two digits: G06F-003/01/3.
_DASHED = re.compile(rf"({_SUBCLASS})-([0-9]+)(?:[/:]([0-9]+)(?:/([0-9]+))?)? ?\*?")
_WITHOUT_SLASH = re.compile(rf"({_SUBCLASS})([ 0-9]{{3}}[0-9]{{2,6}})")
# A group fills its places from the right. No subgroup of more than two digits ends in 0, unless
# it is filled up to five places.
_PADDED = {
    3: re.compile(r"(  [1-9]| [1-9][0-9]|(?!000)[0-9]{3})([0-9]{2}|[0-9]{2,4}[1-9]|[0-9]{5})"),
    4: re.compile(r"((?!0000)0[0-9]{3}|2[0-9]{3})([0-9]{2}|[0-9]{2,4}[1-9])"),
}
_DIGITS_ALONE = re.compile(rf"{_SUBCLASS}([0-9]{{3,}})")

UNPADDED = -1
"""In place of a number of places: the column runs a group and a subgroup together."""


def without_notes(text: str, scheme: str) -> str:
    """Remove what follows the symbols in `text`, so that a comma in a note separates nothing.

    >>> without_notes("C07C67/08, C07C69/14, INV (EP,US)", "cpc").strip()
    'C07C67/08, C07C69/14'
    """

    def replace(note: re.Match[str]) -> str:
        if _HAS_SYMBOL.search(note[1]):
            return f"\n{note[1]}\n"
        # With no symbol before it, it is no note, and is reported.
        return " " if note.start() else note[0]

    text = _BRACKETS.sub(replace, text)
    # In an FI, letters after the subgroup are part of the code.
    return _FLAGS.sub(r"\1", text) if scheme in ("ipc", "cpc") else text


def spell_symbols(
    scheme: str, symbols: Iterable[str], places: int = 0, drops_zeros: bool = False
) -> list[str]:
    """Return distinct symbols in their one spelling; a bad one stays, for validation to report.

    `places` is what a group fills where no slash follows it, if that is known.
    """
    spelled: dict[str, None] = {}
    for symbol in filter(None, map(str.strip, dict.fromkeys(symbols))):
        if "/" not in symbol and (readings := _readings(scheme, symbol)):
            if not places and len(readings) == 1 and _is_padded(symbol):
                [symbol] = readings.values()
            symbol = readings.get(places, symbol)
        spelled[_spelled(scheme, symbol) or _mended(scheme, symbol, drops_zeros) or symbol] = None
    return list(spelled)


def group_places(scheme: str, column: Iterable[str]) -> int:
    """Return the places that a column's groups fill, `UNPADDED`, or 0 if it does not show.

    >>> group_places("ipc", ["A47J002721"]), group_places("ipc", ["A47J002721", "F26B000900"])
    (0, 4)
    """
    bare = [symbol for symbol in map(str.strip, column) if "/" not in symbol]
    readings = {symbol: _readings(scheme, symbol) for symbol in bare}
    if not any(_is_padded(symbol) for symbol in bare if readings[symbol]):
        unclear = (each for each in bare if lacks_slash(scheme, each) and not _is_padded(each))
        return UNPADDED if any(unclear) else 0
    shown = {places for each in readings.values() if len(each) == 1 for places in each}
    return shown.pop() if len(shown) == 1 else 0


def lacks_slash(scheme: str, symbol: str, places: int = 0) -> bool:
    """Tell a symbol that has lost its slash from a main group, such as C07D401 or A61K2039."""
    if scheme not in ("ipc", "cpc") or not (found := _DIGITS_ALONE.fullmatch(symbol)):
        return False
    is_group = len(found[1]) == 3 or (scheme == "cpc" and 2000 <= int(found[1][:9]) < 3000)
    return places == UNPADDED or not is_group


def from_parts(section: str, number: str, subclass: str, group: str, subgroup: str) -> str:
    """Join the fields of one symbol. A field of one digit has lost its leading zero."""
    if not section + number + subclass + group + subgroup:
        return ""
    return f"{section}{number.zfill(2)}{subclass}{group}/{subgroup and subgroup.zfill(2)}"


def _readings(scheme: str, symbol: str) -> dict[int, str]:
    """Return what a symbol with no slash is, for each number of places that its group may fill."""
    bare = _WITHOUT_SLASH.fullmatch(symbol)
    # A61K 2039 is a main group of the CPC.
    if not bare or not (scheme == "ipc" or (scheme == "cpc" and " " not in symbol)):
        return {}
    return {
        places: f"{bare[1]}{parts[1]}/{parts[2].rstrip('0').ljust(2, '0')}"
        for places, padded in _PADDED.items()
        if (parts := padded.fullmatch(bare[2])) and (scheme == "cpc" or int(parts[1]) < 1000)
    }


def _is_padded(symbol: str) -> bool:
    return symbol[4] in "0 "


def _mended(scheme: str, symbol: str, drops_zeros: bool) -> str | None:
    if len(symbol) > MAX_SYMBOL_LENGTH:
        return None
    symbol = without_notes(symbol, scheme).strip()
    if dashed := _DASHED.fullmatch(symbol):
        symbol = f"{dashed[1]}{dashed[2]}/{dashed[3] or ''}{dashed[4] or ''}"
    return _spelled(scheme, _ONE_DIGIT.sub("0", symbol) if drops_zeros else symbol)


def _spelled(scheme: str, symbol: str) -> str | None:
    try:
        return normalise(scheme, symbol)
    except SymbolError:
        return None
