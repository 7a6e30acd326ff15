"""`scheme show` and `scheme search`."""

import pytest

from tests.office import BATTERY, label, patent
from tests.schemes.samples import CPC_TITLES, written


@pytest.fixture
def titled(new_office, tmp_path):
    office = new_office(f"schemes.cpc.files={written(tmp_path, CPC_TITLES)}")
    sets = {"a": [BATTERY, "H01M10/06"], "b": ["H01M10/052"], "c": ["H01M10/99"], "d": [BATTERY]}
    office.take([patent(name) | label(name, *symbols) for name, symbols in sets.items()])
    office.take([label("d", "H01M10/065")])
    return office


def test_show_counts_each_patent_once_at_or_below_a_symbol(titled):
    (found,) = titled("scheme", "show", "H01M 10/05", "--json").json
    assert (found["label"], found["examples"]) == (BATTERY, 2)
    assert [each["label"] for each in found["ancestors"]] == ["H", "H01", "H01M", "H01M10"]
    assert found["children"] == [
        {"label": "H01M10/052", "title": "Lithium(I) cells", "examples": 1},
        {"label": "H01M10/058", "title": "Assembly", "examples": 1},
    ]


def test_show_lists_learned_children_that_the_files_lack(titled):
    rows = [line.split() for line in titled("scheme", "show", "h01m10/00").out.splitlines()]
    assert ["symbol", "H01M10/00", "4", "Rechargeable", "cells"] in rows
    assert rows[-1] == ["child", "H01M10/99", "1"]


def test_show_names_the_cause_of_finding_nothing(titled):
    assert "no scheme's files" in titled("scheme", "show", "H01M10/98", status=1).err
    assert "not a symbol" in titled("scheme", "show", "cells", status=2).err
    assert "the schemes are" in titled("scheme", "show", "H", "--scheme", "x", status=2).err


def test_search_gives_a_title_after_its_parents(titled):
    assert "H01M10/06  Assembly > by winding" in titled("scheme", "search", "winding", "cell").out
    assert "no titles" in titled("scheme", "search", "cell", "--scheme=ipc", status=1).err


def test_the_settings_files_are_searched_before_any_state_exists(new_office, tmp_path):
    office = new_office(f"schemes.cpc.files={written(tmp_path, CPC_TITLES)}")
    (found,) = office("scheme", "search", "seals", "--json", *office.settings).json
    assert found["label"] == "F04D29/12"
    assert not office.state.exists()
