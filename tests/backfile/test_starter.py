import gzip

import orjson
import pytest

from scripts.synthetic import corpus
from tests.office import BATTERY, PUMP, label, patent

IPC = "H01M\tBatteries\nH01M0010000000\tCells\nH01M0010050000\tAccumulators\nF04D\tPumps\n"


@pytest.fixture(autouse=True)
def _cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    (cache := tmp_path / "patentd").mkdir()
    (cache / "ipc-titles.tsv").write_text(IPC)
    public = [
        *corpus(40, prefix="US900000"),
        patent("US8930553") | label("US8930553", "H01M10/0599"),
    ]
    public[-1]["labels"]["cpc"].append("Y02E60/10")
    (cache / "us-grants.jsonl.gz").write_bytes(gzip.compress(b"\n".join(map(orjson.dumps, public))))


def test_it_suggests_in_both_schemes_and_no_cpc_symbol_as_ipc(office):
    office("load", "--starter", "--set=tasks.ipc.level=subgroup")
    assert office.ranking(patent("a", PUMP))[0] == "F04D"
    assert office.ranking(patent("a", BATTERY), "ipc") == [BATTERY]


def test_its_patents_are_in_no_report_or_export_and_can_be_dropped(office):
    office("load", "--starter", office.file([patent("US8930553", PUMP), label("US8930553", PUMP)]))
    assert [row["id"] for row in office("export").lines] == ["US8930553"]
    assert len(office("export", "--records").lines) == 1
    assert sum(row["cases"] for row in office("report", "--all", "--task=cpc", "--json").json) == 1
    office("rebuild", "--without-source", "starter")
    assert office.ranking(patent("a", BATTERY)) == ["F04D"]


def test_a_state_that_cannot_use_it_is_told_so(office):
    result = office("load", "--starter", "--set=tasks.ipc=null", "--set=tasks.cpc=null", status=2)
    assert "no task takes" in result.err
