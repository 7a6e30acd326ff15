import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daemon.readers.symbols import group_places, spell_symbols
from daemon.readers.tables.cells import symbols_in
from daemon.records.messages import parse_label

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
parts = st.tuples(
    st.from_regex("[A-H][0-9]{2}[A-Z]", fullmatch=True),
    st.integers(1, 999),
    st.from_regex("[0-9]{2}([0-9]{0,2}[1-9])?", fullmatch=True),
)
shapes = st.sampled_from(["{}{}/{}", "{} {}/{}", "{}{:4}/{}", "{}{:03}/{}", "{} {}/ {}"])
notes = st.sampled_from(
    [
        *("", " (EP,US)", "(EP; KR)", " (2006.01)", " [2013-01-01]", " 20130101", " A I", " F"),
        *(", INV (EP,US)  ", ", ADD", " (2013.01) (US)", " 20060101AFI20070316BHEP", " (+3)"),
    ]
)


def official(subclass, group, subgroup):
    return f"{subclass}{group}/{subgroup}"


def read(cell, scheme="ipc", **layout):
    return spell_symbols(scheme, symbols_in(cell, scheme), **layout)


@seeded
@given(
    st.lists(st.tuples(parts, shapes, notes), min_size=1, max_size=4),
    st.sampled_from([";", "; ", ";;", " \n", ",", ", ", "|", " "]),
    st.sampled_from(["ipc", "cpc"]),
)
def test_a_list_with_notes_gives_the_symbols_alone(items, separator, scheme):
    cell = separator.join(shape.format(*symbol) + note for symbol, shape, note in items)
    assert read(cell, scheme) == list(dict.fromkeys(official(*item[0]) for item in items))


@seeded
@given(parts, st.sampled_from(["{}{:3}{}", "{}{:03}{}"]))
def test_a_fixed_width_field_gives_the_full_symbol(symbol, shape):
    written = shape.format(*symbol)
    assert read(written, places=3) == [official(*symbol)]
    # Outside such a field, the reading is never another.
    assert read(written) in ([official(*symbol)], [written])


@seeded
@given(
    st.lists(parts, min_size=1, max_size=5),
    st.sampled_from([3, 4]),
    st.sampled_from(["ipc", "cpc"]),
)
def test_a_padded_column_is_read_rightly_or_not_at_all(column, places, scheme):
    written = [f"{subclass}{group:0{places}}{subgroup}" for subclass, group, subgroup in column]
    shown = group_places(scheme, written)
    for symbol, text in zip(column, written, strict=True):
        assert read(text, scheme, places=shown) in ([official(*symbol)], [text])


@pytest.mark.parametrize(
    ("cells", "symbols"),
    [
        (["A47J002721", "F26B000900"], ["A47J27/21", "F26B9/00"]),
        (["A47J002721", "F26B00900"], ["A47J2/721", "F26B9/00"]),
        (["H04L02906000", "G06F01730000"], ["H04L29/06", "G06F17/30"]),
        (["A47J002721"], []),
        (["A61B500", "H04L2906"], []),
    ],
)
def test_the_whole_column_settles_a_symbol_with_no_slash(cells, symbols, read_data):
    found = read_data("id,ipc\n" + "".join(f"n{at},{cell}\n" for at, cell in enumerate(cells)))
    assert [record["labels"]["ipc"][0] for record in found.records] == symbols
    assert found.reasons == ["invalid_symbol"] * (len(cells) - len(symbols))


@seeded
@given(parts, st.integers(0, 9))
def test_one_digit_is_a_subgroup_only_where_the_site_drops_zeros(symbol, digit):
    written = f"{symbol[0]} {symbol[1]}/{digit}"
    assert read(written, drops_zeros=True) == [official(*symbol[:2], f"0{digit}")]
    assert read(written) == [written]


@seeded
@given(st.text("AH01F2/ ,;()[]INV", max_size=40), st.sampled_from(["ipc", "cpc", "fi", "fterm"]))
def test_reading_twice_changes_nothing(cell, scheme):
    once = read(cell, scheme)
    assert spell_symbols(scheme, once) == once


@pytest.mark.parametrize(
    ("cell", "scheme", "symbols"),
    [
        ("C07D401; C07D 401", "ipc", ["C07D401"]),
        ("A61K 2039", "cpc", ["A61K2039"]),
        ("H01L-021/306", "ipc", ["H01L21/306"]),
        ("A47J (EP), H05B (US)", "cpc", ["A47J", "H05B"]),
        ("B01J31/10 (C07C67/08, C07C69/14)", "cpc", ["B01J31/10", "C07C67/08", "C07C69/14"]),
        ("H04Q7/04 C (2006.01),B01D53/92,240", "fi", ["H04Q7/04@C", "B01D53/92,240"]),
        ("(see above)", "cpc", ["(see above)"]),
    ],
)
def test_what_is_and_is_not_a_note(cell, scheme, symbols):
    assert read(cell, scheme) == symbols


def test_a_padded_symbol_proves_that_its_column_is_of_fixed_width(read_data):
    found = read_data("id,ipc\na,C07C25100\nb,F26B  900\n").clean
    assert [record["labels"]["ipc"] for record in found] == [["C07C251/00"], ["F26B9/00"]]


def test_digits_run_together_are_no_main_group(read_data):
    found = read_data("id,ipc\na,G06F1730;A47J\n")
    assert (found.records[0]["labels"], found.reasons) == ({"ipc": ["A47J"]}, ["invalid_symbol"])


@pytest.mark.parametrize("symbol", ["A21D 8/2", "A47J27/21 (EP,US)", "H01L 21306"])
def test_messages_take_none_of_these_readings(symbol):
    assert parse_label({"id": "a", "labels": {"ipc": [symbol]}}).label is None
