"""Concordance files, and what a revision does to each label."""

from dataclasses import replace

import pytest

from daemon.runtime.errors import SettingsError
from daemon.schemes import OFFICIAL, OwnScheme
from daemon.schemes.concordance import read_concordance
from daemon.schemes.revisions import Revision
from tests.schemes.samples import CPC_TITLES, with_files, written

CPC, TECH = OFFICIAL["cpc"], OwnScheme("tech", separator="/")
MOVES = {"H01M10/05": ("H01M10/05", "H01M50/10"), "H01M2/02": ("H01M50/10",), "H01M2/04": ()}
IPC_CONCORDANCE = """\
<IPCConcordanceList xmlns="http://www.wipo.int/classifications/ipc/masterfiles">
<concordance from-symbol="H01M0010050000" modification="c">
<concordance-to to-symbol="H01M0010050000" default-reclassification="true"/>
<concordance-to to-symbol="H01M0050100000" default-reclassification="false"/></concordance>
<concordance from-symbol="H01M0002020000" modification="d">
<concordance-to to-symbol="H01M0050100000"/></concordance>
<concordance from-symbol="H01M0002040000" modification="d"/>
</IPCConcordanceList>"""
CPC_CONCORDANCE = """\
<revision-concordance-table>
<revision-concordance-item amendment-type="C"><classification-symbol>H01M10/05
</classification-symbol><transferred-to><target-symbol>H01M10/05</target-symbol>
<target-symbol>H01M50/10</target-symbol></transferred-to></revision-concordance-item>
<revision-concordance-item amendment-type="D"><classification-symbol>H01M2/02
</classification-symbol><transferred-to><target-symbol>H01M50/10</target-symbol></transferred-to>
</revision-concordance-item>
<revision-concordance-item amendment-type="D">
<classification-symbol>H01M2/04</classification-symbol></revision-concordance-item>
<revision-concordance-item amendment-type="M">
<classification-symbol>H01M4/02</classification-symbol></revision-concordance-item>
</revision-concordance-table>"""
TABLE = "old,new\nH01M10/05,H01M10/05;H01M50/10\nH01M2/02,H01M50/10\nH01M2/04,\n"
SAVED = (
    "\ufeffH01M 10/05\tH01M10/05\t\r\n\r\nH01M10/05\tH01M 50/10\r\nH01M2/02\tH01M50/10\r\nH01M2/04"
)


def revised(scheme, moves, *editions):
    return replace(scheme, revisions=(scheme.revision(10, moves, editions),))


def after(scheme, *labels):
    return list(scheme.current(labels, written_at=1))


def in_doubt(scheme, label):
    (revision,) = scheme.revisions
    return scheme.is_in_doubt(label, scheme.source_of(label, revision), revision)


@pytest.mark.parametrize("text", [IPC_CONCORDANCE, CPC_CONCORDANCE, TABLE, SAVED], ids=range(4))
def test_every_form_of_concordance_reads_the_same(tmp_path, text):
    assert read_concordance(written(tmp_path, text), CPC) == MOVES


@pytest.mark.parametrize(
    "text",
    [
        "H01M,H10M\nH01L,soon\n",
        "H01M,H10M\nH01M,\n",
        IPC_CONCORDANCE.replace("H01M0010050000", "soon"),
        "\n<class-scheme/>",
    ],
    ids=range(4),
)
def test_a_bad_row_is_refused_by_its_line(tmp_path, text):
    with pytest.raises(SettingsError, match="line 2"):
        read_concordance(written(tmp_path, text), CPC)


@pytest.mark.parametrize(
    ("old", "new", "label", "expected"),
    [
        ("H01L51", "H10K", "H01L51/50", "H10K51/50"),
        ("H01L51/50", "H10K", "H01L51/50", "H10K51/50"),
        ("H01L51/50", "H10K50", "H01L51/50", "H10K50/00"),
        ("H01L", "H10K50", "H01L51/50", "H10K50/00"),
        ("H01L51", "H10K50/10", "H01L51/50", "H10K50/10"),
        ("H01L51", "H10K50", "H01L51/52", "H10K50/52"),
        ("H01L51/00", "H10K99/00", "H01L51/52", "H10K99/00"),
    ],
)
def test_a_deep_label_stays_deep_whatever_the_levels_of_its_move(old, new, label, expected):
    assert after(revised(CPC, {old: (new,)}), label) == [expected]


def test_numbering_kept_across_levels_is_listed_for_review():
    cpc = revised(CPC, {"H01L51": ("H10K",), "H01M": ("H10M",)})
    assert (in_doubt(cpc, "H01L51/50"), in_doubt(cpc, "H01M10/05")) == (True, False)


def test_a_subgroup_takes_along_its_children_by_the_dots(tmp_path):
    edition = with_files(CPC, tmp_path, CPC_TITLES).edition
    cpc = revised(CPC, {"H01M10/06": ("X",), "H01M4/02": ("H10M1/00",)}, edition)
    assert after(cpc, "H01M2004/021", "H01M10/065") == ["H10M1/00", "H01M10/065"]
    cpc = revised(CPC, {"H01M10/05": ("H10M1/00",)}, edition)
    assert after(cpc, "H01M10/06", "H01M10/065") == ["H10M1/00", "H01M10/065"]
    assert not in_doubt(cpc, "H01M10/06")


def test_a_child_that_the_new_edition_keeps_stays(tmp_path):
    old = with_files(CPC, tmp_path, CPC_TITLES).edition
    new = with_files(CPC, tmp_path, "H01M10/00\t0\tCells\nH01M10/052\t1\tLithium\n").edition
    cpc = revised(CPC, {"H01M10/05": ("H10M1/00",)}, old, new)
    assert after(cpc, "H01M10/052", "H01M10/058") == ["H01M10/052", "H10M1/00"]


@pytest.mark.parametrize("retired", ["H01L27/11", "H01L27/00"])
def test_a_subgroup_that_the_edition_still_lists_is_no_child_of_a_retired_one(tmp_path, retired):
    titles = "H01L0027000000\tParts\nH01L0027118000\tGate arrays\nH10B0010000000\tStatic ones\n"
    ipc = with_files(OFFICIAL["ipc"], tmp_path, titles)
    ipc = revised(ipc, {retired: ("H10B10/00",), "H01L27/28": ()}, ipc.edition)
    assert after(ipc, "H01L27/118", "H01L27/1185") == ["H01L27/118", "H01L27/1185"]
    assert after(ipc, "H01L27/112") == after(ipc, retired) == ["H10B10/00"]


def test_under_a_list_of_every_retired_symbol_no_other_subgroup_moves():
    revision = CPC.revision(10, {"H01L27/11": ("H10B10/00",)}, (), complete=True)
    cpc = replace(CPC, revisions=(revision,))
    assert after(cpc, "H01L27/118", "H01L27/11") == ["H01L27/118", "H10B10/00"]


def test_without_the_dots_children_are_guessed_and_listed_for_review():
    cpc = revised(CPC, {"H01L27/108": ("H10B12/00",)})
    assert after(cpc, "H01L27/10805", "H01L27/11") == ["H10B12/00", "H01L27/11"]
    assert (in_doubt(cpc, "H01L27/10805"), in_doubt(cpc, "H01L27/108")) == (True, False)


def test_a_symbol_among_its_own_successors_lives_on_with_its_children():
    cpc = revised(CPC, MOVES)
    assert after(cpc, "H01M10/05", "H01M10/052", "H01M2/04") == ["H01M10/05", "H01M10/052"]
    assert (in_doubt(cpc, "H01M10/05"), in_doubt(cpc, "H01M10/052")) == (True, False)


def test_a_child_that_receives_patents_does_not_follow_its_parent():
    cpc = revised(CPC, {"H01M10/05": ("H10M1/00",), "H01M2/02": ("H01M10/052",)})
    assert after(cpc, "H01M10/052", "H01M10/0525") == ["H01M10/052", "H01M10/0525"]


def test_a_revision_stored_without_a_version_means_what_it_did():
    moves = {"H01L51": ["H10K"], "H01L27/108": ["H10B12/00"]}
    stored = Revision.model_validate({"scheme": "cpc", "seq": 10, "moves": moves})
    cpc = replace(CPC, revisions=(stored,))
    assert after(cpc, "H01L51/50", "H01L27/10805") == ["H10K", "H01L27/10805"]


def test_an_own_label_is_renamed_with_its_branch(tmp_path):
    table = written(tmp_path, "Old,New\n電池,Energy/Cells\nA; B,Tools/Saws,Tools/Drills\n")
    tech = revised(TECH, read_concordance(table, TECH))
    assert after(tech, "電池/固体", "電池車", "A; B") == ["Energy/Cells/固体", "電池車", "Tools"]
