"""Scheme revisions."""

import pytest

from scripts.synthetic import corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent
from tests.schemes.samples import CPC_TITLES, written

TABLE = "old,new\nH01M,H10M\nF04D,B60T\nA61K,B60T\nG06T7/11,G06V10/26;G06N3/02\nH04L,\n"


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "concordance.csv"
    path.write_text(TABLE)
    return path


def test_a_dry_run_counts_the_changes_and_lists_split_patents(office, table):
    records = corpus(60)
    office.take(records)
    digest = office.digest
    changes, review = office("reclassify", "cpc", table, "--dry-run").out.split("To review")
    kinds = [line.split()[0] for line in changes.strip().splitlines()[1:]]
    assert kinds == ["rename", "merge", "merge", "split", "deletion"]
    listed = [line.split()[0] for line in review.splitlines()[2:]]
    assert listed == [each["id"] for each in records if IMAGE in each["labels"]["cpc"]]
    assert office.digest == digest


def test_retired_symbols_are_no_longer_suggested_until_it_is_undone(office, table):
    office.take(corpus(100))
    before = office.status
    office("reclassify", "cpc", table)
    assert office.ranking(patent("x", BATTERY)) == ["H10M", "B60T"]
    assert office.ranking(patent("x", PUMP)) == ["B60T", "H10M"]
    assert office.status["measures"] == before["measures"]
    office("verify")
    assert "applied last" in office("reclassify", "cpc", table, status=1).err
    office("reclassify", "cpc", "--undo")
    assert office.digest == before["model_digest"]


@pytest.mark.parametrize("symbol", [BATTERY, "H10M10/05"])
def test_a_ranking_from_before_meets_a_label_from_after(office, table, symbol):
    office.take([*corpus(100), patent("x", BATTERY)])
    before = office.measures()["p_at_1"] * 100
    office("reclassify", "cpc", table)
    office.take([label("x", symbol)])
    assert office.measures()["p_at_1"] * 101 == pytest.approx(before + 1)
    assert "H01M" not in office.ranking(patent("y"))


def test_deep_labels_and_children_follow_their_move(new_office, table, tmp_path):
    titles = written(tmp_path, CPC_TITLES)
    office = new_office("tasks.cpc.level=subgroup", f"schemes.cpc.files={titles}")
    symbols = {"a": "H01M10/06", "b": "H01M10/065", "c": PUMP}
    office.take([patent(name) | label(name, symbol) for name, symbol in symbols.items()])
    # The new edition no longer has the dots of the retired subgroups.
    titles.write_text("H10M1/00\t0\tCells\n")
    office.take([patent("d")])
    table.write_text("H01M10/05,H10M1/00\nF04D29,F04E\n")
    review = office("reclassify", "cpc", table).out.split("To review")[1]
    assert [line.split()[:2] for line in review.splitlines()[2:-1]] == [["c", PUMP]]
    assert set(office.ranking(patent("x"))) == {"H10M1/00", "H01M10/065", "F04E29/12"}
    office("verify")


CONCORDANCE = """<IPCConcordanceList xmlns="http://www.wipo.int/classifications/ipc/masterfiles">
<concordance from-symbol="H01L0027110000" modification="d">
<concordance-to to-symbol="H10B0010000000"/></concordance>
<concordance from-symbol="A61M0025100000" modification="c">
<concordance-to to-symbol="A61F0002958000"/></concordance></IPCConcordanceList>"""
NEW_EDITION = "H01L0027118000\tGate arrays\nH10B0010000000\tStatic ones\nA61M0025100000\tBalloons\n"
SAME_AS_TABLE = "H01L27/11,H10B10/00\nA61M25/10,A61M25/10;A61F2/958\n"


@pytest.mark.parametrize(
    ("concordance", "titles"),
    [(CONCORDANCE, None), (CONCORDANCE, NEW_EDITION), (SAME_AS_TABLE, NEW_EDITION)],
    ids=["xml", "xml and edition", "table and edition"],
)
def test_symbols_that_live_on_stay(new_office, table, tmp_path, concordance, titles):
    files = [f"schemes.ipc.files={written(tmp_path, titles)}"] if titles else []
    office = new_office("tasks.ipc.level=subgroup", *files)
    symbols = {"p1": "H01L27/118", "p2": "H01L27/11", "p3": "A61M25/10"}
    office.take([patent(name) | label(name, each, scheme="ipc") for name, each in symbols.items()])
    table.write_text(concordance)
    review = office("reclassify", "ipc", table).out.split("To review")[1]
    assert [line.split()[0] for line in review.splitlines()[2:-1]] == ["p3"]
    office.take([patent("later") | label("later", "H01L27/118", scheme="ipc")])
    assert set(office.ranking(patent("x"), "ipc")) == {"H01L27/118", "H10B10/00", "A61M25/10"}
