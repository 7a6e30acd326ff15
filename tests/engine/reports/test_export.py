import csv

import pytest
from openpyxl import load_workbook

from daemon.store.folder import Store
from scripts.synthetic import corpus
from tests.office import BATTERY, IMAGE, PUMP, label, patent

JAPANESE = {"id": "00123", "title": "=画像処理装置", "themes": ["5B057", "4C083"]}
TERMS = {"labels": {"fterm": ["5B057AA01", "4C083BB01"]}}


def test_a_row_holds_the_first_prediction_the_newest_text_and_the_standing_set(office):
    office.take(corpus(40))
    (first,) = office.take([patent("a", BATTERY)])
    office.take([patent("a", PUMP), label("a", IMAGE), label("orphan", PUMP)])
    office.take([label("a", PUMP, IMAGE, source="unit", confirmed_at="2026-03-01T09:30:00Z")])
    rows = office("export").lines
    assert [row["id"] for row in rows] == [*(f"P{n}" for n in range(40)), "a"]
    row = rows[-1]
    del first["tasks"]["cpc"]["labels_learned"]
    assert row["tasks"]["cpc"] == first["tasks"]["cpc"]
    assert (row["abstract"], row["labels"]) == (
        patent("a", PUMP)["abstract"],
        {"cpc": [PUMP, IMAGE]},
    )
    assert (row["source"], row["confirmed_at"]) == ("unit", "2026-03-01T09:30:00Z")
    assert row["arrived_at"] <= row["labelled_at"]
    assert office("export", "--until=2026-03").lines == [row]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_replay_learns_the_same_model_from_each_format(office, new_office, tmp_path, name):
    office.take([*corpus(40), patent("waiting")])
    office("export", "--out", tmp_path / name)
    copy = new_office()
    copy("replay", tmp_path / name)
    assert copy.digest == office.digest


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx", "records.jsonl"])
def test_an_export_replayed_into_its_own_state_changes_nothing(new_office, tmp_path, name):
    office = new_office(
        "schemes.tech.separator=/", "tasks.tech={scheme: tech, level: full, lang: en}"
    )
    odd = ["-80C storage", "'=x", "a; b", '"so-called" seals', "1,2-diols", "007", "_x0041_"]
    moment = "2020-01-01T01:02:03.25Z"
    office.take([
        *corpus(20),
        patent("WO-1978000001-A1", claims="1. A cell.", applicants=["Acme"], date="1978"),
        label("WO-1978000001-A1", *odd, scheme="tech", source="=me", confirmed_at=moment),
        label("WO-1978000001-A1", PUMP, source="other"),
        patent("00123", title=" =(57)  A\x0c<b>cell</b>\r\n", version=3, kind="B1"),
        {"id": "long", "abstract": "pump seal " * 4000, "title": "null"},
        {"id": "claims alone", "claims": "1. A pump."},
        JAPANESE | {"id": "JP2020-000001A", "labels": {"fi": ["B60R21/00,624@D"]}},
        {"id": "JP2020-000001A"} | TERMS,
        *(patent("gone"), label("gone", PUMP), patent("gone too")),
    ])  # fmt: skip
    office("erase", "gone")
    office("erase", "gone too")
    (tmp_path / "moves.csv").write_text(f"{BATTERY},H01M50/10\n")
    office("reclassify", "cpc", tmp_path / "moves.csv")

    def everything():
        return office.status | {"seq": None}, office("export", "--records").out

    before = everything()
    office("export", "--out", tmp_path / name, *["--records"] * name.startswith("records"))
    office("replay", tmp_path / name)
    assert everything() == before


def test_records_keep_every_set_with_its_own_source_and_time(office, new_office):
    ipc = label("a", IMAGE, scheme="ipc", source="one", confirmed_at="2026-03-01T09:30:00.250000Z")
    cpc, orphan, gone = label("a", PUMP, source="two"), label("b", PUMP), label("gone", PUMP)
    office.take([patent("a"), ipc, cpc, orphan, patent("gone"), gone, patent("unlabelled")])
    office.take([JAPANESE | TERMS])
    office("erase", "gone")
    office("erase", "unlabelled")
    records = office("export", "--records").lines
    english, japanese = patent("a", lang="en") | ipc, JAPANESE | TERMS | {"lang": "ja"}
    assert records == [english, cpc, orphan, gone, japanese]
    copy = new_office()
    copy.take(records)
    assert copy("export", "--records").lines == records
    assert office("export", "--records", "--task=ipc").lines[0] == english
    assert "JSON" in office("export", "--records", "--format=csv", status=2).err


def test_records_follow_revisions_and_leave_out_excluded_labels(office, tmp_path):
    office.take([patent("a"), label("a", BATTERY), label("a", PUMP, source="bad")])
    office("rebuild", "--without-source", "bad")
    (tmp_path / "table.csv").write_text(f"{BATTERY},{IMAGE}\n")
    office("reclassify", "cpc", tmp_path / "table.csv")
    assert office("export").json["labels"] == {"cpc": [IMAGE]}
    assert office("export", "--records").json["labels"] == {"cpc": [IMAGE]}


@pytest.mark.parametrize("command", ["export", "classify"])
def test_tables_keep_ids_japanese_and_formulas_as_text(office, tmp_path, command):
    office.take([JAPANESE | TERMS | {"id": "earlier"}, JAPANESE])
    arguments = (command, office.file([JAPANESE])) if command == "classify" else (command,)
    *_, row = csv.DictReader(office(*arguments, "--format=csv").out.lstrip("\ufeff").splitlines())
    assert (row["id"], row["title"]) == ("00123", "'=画像処理装置")
    assert (row["fterm_first"], row["fterm_route"]) == ("5B057AA01; 4C083BB01", "review; review")
    office(*arguments, "--format=xlsx", "--out", tmp_path / "out")
    with (tmp_path / "out").open("rb") as file:
        header, *_, last = load_workbook(file).active.iter_rows()
    cells = {
        name.value: (each.value, each.data_type) for name, each in zip(header, last, strict=True)
    }
    assert (cells["id"], cells["title"]) == (("00123", "s"), ("=画像処理装置", "s"))


def test_classify_does_not_write_over_its_input(office):
    office.take(corpus(5))
    file = office.file([patent("a")])
    assert "is read" in office("classify", file, "--out", file, status=2).err
    assert office("classify", file).json["id"] == "a"


def test_an_export_under_way_holds_up_no_writer_and_ends_where_it_began(office):
    from daemon.engine.engine import Export

    office.take(corpus(20))
    with Store(office.state, writable=False) as store:
        rows = Export(store).rows(lambda _, ids, task: [{}] * len(ids))
        next(rows)
        office.take([label("P19", "A01L1/00"), patent("later")])
        # Erasure fails while any reader holds the write-ahead log.
        office("erase", "P3")
        rest = list(rows)
    assert len(rest) == 19
    assert rest[-1]["labels"] == corpus(20)[-1]["labels"]
