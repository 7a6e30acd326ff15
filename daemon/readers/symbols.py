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
# Derwent: H01L-021/306.
_DASH = re.compile(rf"(?<=^{_SUBCLASS})-(?=[0-9]+/)")
# The group fills three places, from the right. No subgroup of more than two digits ends in 0.
_FIXED_WIDTH = re.compile(
    r"([A-H][0-9]{2}[A-Z])(  [1-9]| [1-9][0-9]|(?!000)[0-9]{3})([0-9]{2}|[0-9]{2,4}[1-9])"
)
_PADDED = re.compile(r"[A-H][0-9]{2}[A-Z](?:  [1-9]| [1-9][0-9]|0[0-9]{2})[0-9]{2,5}(?![0-9/])")
_RUN_TOGETHER = re.compile(r"[A-H][0-9]{2}[A-Z][1-9][0-9]{3}")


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
    scheme: str, symbols: Iterable[str], fixed_width: bool = False, drops_zeros: bool = False
) -> list[str]:
    """Return distinct symbols in their one spelling; a bad one stays, for validation to report."""
    spelled: dict[str, None] = {}
    for symbol in filter(None, map(str.strip, dict.fromkeys(symbols))):
        fixed = scheme == "ipc" and _FIXED_WIDTH.fullmatch(symbol)
        if fixed and (fixed_width or is_padded(symbol)):
            symbol = f"{fixed[1]}{fixed[2]}/{fixed[3]}"
        spelled[_spelled(scheme, symbol) or _mended(scheme, symbol, drops_zeros) or symbol] = None
    return list(spelled)


def is_padded(text: str) -> bool:
    """Tell whether `text` has an IPC symbol whose padding shows where the slash belongs."""
    return bool(_PADDED.search(text))


def is_run_together(symbol: str) -> bool:
    """G06F1730 would pass as a main group, though the IPC has none of four digits."""
    return bool(_RUN_TOGETHER.fullmatch(symbol))


def from_parts(section: str, number: str, subclass: str, group: str, subgroup: str) -> str:
    """Join the fields of one symbol. A field of one digit has lost its leading zero."""
    if not section + number + subclass + group + subgroup:
        return ""
    return f"{section}{number.zfill(2)}{subclass}{group}/{subgroup and subgroup.zfill(2)}"


def _mended(scheme: str, symbol: str, drops_zeros: bool) -> str | None:
    if len(symbol) > MAX_SYMBOL_LENGTH:
        return None
    symbol = _DASH.sub("", without_notes(symbol, scheme).strip())
    return _spelled(scheme, _ONE_DIGIT.sub("0", symbol) if drops_zeros else symbol)


def _spelled(scheme: str, symbol: str) -> str | None:
    try:
        return normalise(scheme, symbol)
    except SymbolError:
        return None
