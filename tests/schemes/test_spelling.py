import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.schemes import OFFICIAL
from daemon.schemes.spelling import SymbolError, cut, normalise, normalise_theme

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def pattern(text):
    return st.from_regex(text, fullmatch=True)


subclasses = pattern("[A-H][0-9]{2}[A-Z]")
groups = st.integers(1, 9999).map(str)
# The padded form cannot tell /100 from /10, so no subgroup past two digits ends in 0.
subgroups = pattern("[0-9]{2}([0-9]{0,3}[1-9])?")


def typed(spellings):
    """Each spelling as it is, in lower case, padded and in full width."""
    for text in spellings:
        wide = "".join("\u3000" if char == " " else chr(ord(char) + 0xFEE0) for char in text)
        yield from (text, text.lower(), f" {text}\t", text.replace(" ", "\xa0"), wide)


@seeded
@given(st.sampled_from(["ipc", "cpc"]), subclasses, groups, subgroups)
def test_every_spelling_of_an_international_symbol_gives_one(scheme, subclass, group, subgroup):
    group = group[:3] if scheme == "ipc" else group
    symbol = f"{subclass}{group}/{subgroup}"
    spellings = [
        symbol,
        f"{subclass} {group}/{subgroup}",
        f"{subclass} {group:0>3}/{subgroup}",
        f"{subclass[0]} {subclass[1:3]} {subclass[3]} {group} / {subgroup}",
        f"{subclass}{group:0>4}{subgroup:0<6}",
        f"{subclass}{group:>4}/{subgroup:<10}20060101AFI20100423BHJP",
        f"{subclass}{group:>4}/{subgroup:<10}20060101C I20051008RMEP",
        f"{subclass} {group}/{subgroup} (2006.01)",
        f"7{subclass[0]} {subclass[1:]} {group}/{subgroup} A",
        f"6{subclass[0]} {subclass[1:]} {group}:{subgroup} -",
    ]
    assert {normalise(scheme, text) for text in typed(spellings)} == {symbol}
    levels = [cut(symbol, level) for level in ("subclass", "group", "subgroup", "full")]
    assert levels == [subclass, subclass + group, symbol, symbol]


@seeded
@given(subclasses, groups, pattern("[/:]"), subgroups, pattern("([0-9]{3})?"), pattern("[A-Z]?"))
def test_every_spelling_of_an_fi_gives_one(subclass, group, mark, subgroup, extension, letter):
    stem = f"{subclass}{group}{mark}{subgroup}"
    symbol = stem + (extension and f",{extension}") + (letter and f"@{letter}")
    spellings = [
        symbol,
        f"{stem} {extension}{letter}",
        f"{subclass} {group:>3}{mark}{subgroup:<6} {extension:3} {letter}",
    ]
    assert {normalise("fi", text) for text in typed(spellings)} == {symbol}
    assert (cut(symbol, "group"), cut(symbol, "subgroup")) == (subclass + group, stem)


@seeded
@given(pattern("[2-5][A-Z][0-9]{3}"), pattern("[A-Z]{2}[0-9]{2}"), pattern("[A-Z0-9]?"))
def test_every_spelling_of_an_f_term_gives_one(theme, term, extra):
    symbol = theme + term + extra
    spellings = typed([symbol, f"{theme} {term} {extra}"])
    assert {normalise("fterm", text) for text in spellings} == {symbol}
    assert {normalise_theme(text) for text in typed([theme])} == {theme}
    assert cut(symbol, "term") == theme + term


any_text = st.text(st.characters(), max_size=120)
near_symbols = st.builds(str.__add__, subclasses, st.text("0123 /:,@AZN()-.٣²\0\n\ud800"))


@settings(seeded, max_examples=1000)
@given(any_text | near_symbols)
def test_any_string_is_refused_or_gives_a_stable_symbol(text):
    with contextlib.suppress(SymbolError):
        normalise_theme(text)
    for scheme in OFFICIAL:
        try:
            symbol = normalise(scheme, text)
        except SymbolError as error:
            assert str(error).isprintable()
        else:
            assert re.fullmatch("[A-Z0-9/:,@]+", symbol)
            assert normalise(scheme, symbol) == symbol
            # In lower case it cannot pass as already spelled.
            assert normalise(scheme, symbol.lower()) == symbol


@pytest.mark.parametrize(
    ("scheme", "text", "symbol"),
    [
        ("ipc", "H01M/", "H01M"),
        ("ipc", "H01M 10", "H01M10"),
        ("ipc", "G06F 000/00", "G06F"),
        ("cpc", "Y02E 10/50", "Y02E10/50"),
        ("cpc", "A61K2035/124", "A61K2035/124"),
        ("fi", "C12N15/00 ZNAA", "C12N15/00@A"),
    ],
)
def test_shallow_and_special_symbols(scheme, text, symbol):
    assert normalise(scheme, text) == symbol


@pytest.mark.parametrize(
    ("scheme", "text", "cause"),
    [
        ("ipc", "Y02E10/50", "only the CPC"),
        ("ipc", "H01L27/1", "cut short"),
        ("ipc", "H04B7/26 106A", "not a symbol"),
        ("ipc", "H01L27/108 G11C11/40", "not a symbol"),
        ("fterm", "5B057", "not an F-term"),
        ("cpc", "H" * 1000, "too many"),
    ],
)
def test_a_refusal_names_its_cause(scheme, text, cause):
    with pytest.raises(SymbolError, match=cause):
        normalise(scheme, text)


def test_a_shallow_symbol_does_not_reach_deeper_levels():
    assert [cut("H01M", "group"), cut("H01M10", "subgroup"), cut("H01M10", "full")] == [None] * 3
