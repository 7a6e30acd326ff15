"""Levels, tree and titles, as a `Scheme` tells them."""

from dataclasses import replace

import pytest

from daemon.schemes import NONE_OF_THESE, OFFICIAL, OwnScheme, SymbolError
from daemon.schemes.edition import Edition
from tests.schemes.samples import CPC_TITLES, with_files

TECH = OwnScheme("tech", separator="/")


@pytest.fixture
def cpc(tmp_path):
    read = with_files(OFFICIAL["cpc"], tmp_path, CPC_TITLES)
    return replace(read, edition=Edition.from_bytes("", read.edition.to_bytes()))


def test_the_tree_comes_from_the_dots_and_not_the_digits(cpc):
    assert cpc.path("H01M10/06") == ["H01M", "H01M10", "H01M10/05", "H01M10/058", "H01M10/06"]
    assert cpc.ancestors("H01M10/065") == ["H", "H01", "H01M", "H01M10"]
    assert cpc.children("H01M10") == cpc.children("H01M10/00") == ["H01M10/05", "H01M10/065"]
    assert cpc.children(None) == ["H", "F"]


def test_a_main_group_has_one_title_under_both_spellings(cpc):
    assert cpc.title("H01M10") == cpc.title("H01M10/00") == "Rechargeable cells"
    assert cpc.path("H01M10/00") == ["H01M", "H01M10", "H01M10/00"]


def test_a_path_holds_the_cut_at_each_level(cpc):
    assert cpc.parent("H01M2004/021") == "H01M4/02"
    assert cpc.path("H01M2004/021") == ["H01M", "H01M2004", "H01M2004/021"]
    assert cpc.title("H01M2004") == "Electrodes"


def test_a_symbol_that_the_edition_lacks_is_placed_by_its_spelling(cpc):
    assert cpc.path("H01M10/0599") == ["H01M", "H01M10", "H01M10/0599"]
    assert cpc.title("H01M10/0599") is None
    assert [cpc.lacks(each) for each in ("H01M10/0599", "H01M10/00")] == [True, False]
    assert not OFFICIAL["cpc"].lacks("H01M10/0599")
    deepest = "B60R21/16,624@D"
    assert OFFICIAL["fi"].path(deepest) == ["B60R", "B60R21", "B60R21/16", deepest[:-2], deepest]


def test_the_labels_of_each_level(cpc):
    assert list(cpc.labels("subclass")) == ["H01M", "F04D"]
    assert list(cpc.labels("group")) == ["H01M4", "H01M10", "F04D29"]
    listed = {line.split("\t")[0] for line in CPC_TITLES.splitlines()}
    assert set(cpc.labels("subgroup")) == {each for each in listed if "/" in each}


@pytest.mark.parametrize("label", ["電池/全固体", "Énergie / eau", "ＡＩ", "a  b", "=1+1", "none"])
def test_an_own_label_is_kept_as_typed(label):
    assert TECH.normalise(f" {label}\u3000") == label


@pytest.mark.parametrize("label", [" ", "a//b", "a/", "a\nb", "a" * 257])
def test_an_unusable_own_label_is_refused(label):
    with pytest.raises(SymbolError):
        TECH.normalise(label)


def test_an_own_level_is_a_depth_and_a_shallow_label_counts_as_itself():
    labels = ["Energy / Cells / Solid", "Energy / Cells", "Tools", TECH.normalise("(None)")]
    assert TECH.at_level(labels, "1") == ("Energy", "Tools", NONE_OF_THESE)
    assert TECH.at_level(labels, "2") == ("Energy / Cells", "Tools", NONE_OF_THESE)
    assert OwnScheme("flat").at_level(["I/O"], "1") == ("I/O",)
