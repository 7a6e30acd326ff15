import csv
import time
from datetime import datetime, timedelta

import pytest
from openpyxl import Workbook, load_workbook

from daemon.config import load_settings
from daemon.engine.engine import Engine
from daemon.store.folder import Store
from scripts.synthetic import TOPICS
from tests.office import BATTERY, PUMP, label, patent

PORTFOLIO = (
    *(f"tasks.{name}=null" for name in ("ipc", "cpc", "ipc_ja", "fi", "fterm")),
    *("schemes.labels.separator=/", "tasks.labels={scheme: labels, level: full, lang: any}"),
)
ADDED = ["labels", "labels_status", "labels_probability"]
HEADER = ["Publication Number", "Title", "Topic", "Family ID", "Note", "Note", "Fee", "Filed"]
ROWS = [
    [
        "US 9,000,003 B2",
        TOPICS[PUMP],
        "-80C pumps",
        "7",
        "=secret()",
        "b",
        -1.5,
        datetime(2020, 1, 2),
    ],
    ["US9000001B2", TOPICS[BATTERY], "Cells", "8", "xylophonic", None, 12, None],
    ["EP1000002A1", TOPICS[PUMP], None, "9", None, "007", None, None],
    ["JP6000004B2", "全固体電池", None, "8", None, None, None, None],
    ["EP1000002B1", TOPICS[PUMP], None, "9", "granted", None, None, None],
]


@pytest.fixture
def office(new_office, tmp_path):
    office, book = new_office(*PORTFOLIO), Workbook()
    for row in (HEADER, *ROWS):
        book.active.append(row)
    book.active["E2"].data_type = "s"
    book.save(tmp_path / "search.xlsx")
    office("load", tmp_path / "search.xlsx", "--column=labels=Topic", *office.settings)
    return office


def exported(office, tmp_path):
    office("export", "--original", "--out", tmp_path / "back.xlsx")
    return [list(row) for row in load_workbook(tmp_path / "back.xlsx").active.values]


def test_the_rows_come_back_as_they_came(office, tmp_path):
    header, *rows = exported(office, tmp_path)
    assert header == HEADER + ADDED
    assert [row[:-3] for row in rows] == ROWS
    assert [row[-3:-1] for row in rows] == [
        *(["-80C pumps", "confirmed"], ["Cells", "confirmed"], ["-80C pumps", "suggested"]),
        *(["Cells", "family"], ["-80C pumps", "suggested"]),
    ]
    assert "'=secret()" in office("export", "--original").out


def test_a_sheet_that_came_back_confirms_no_suggestion(office, tmp_path):
    before, digest = exported(office, tmp_path), office.digest
    office("load", tmp_path / "back.xlsx")
    assert (exported(office, tmp_path), office.digest) == (before, digest)


def test_a_later_table_adds_rows_and_columns_and_takes_none_away(office, tmp_path):
    later = "Publication Number,Title,labels\nUS9100000B2,seal,Seals\nUS9000001B2,cell,\n"
    (tmp_path / "later.csv").write_text(later)
    office("load", tmp_path / "later.csv")
    office.take([patent("by hand", title="a pump")])
    header, *rows = exported(office, tmp_path)
    assert header == [*HEADER, "labels (original)", "id", *ADDED]
    assert [row[0] for row in rows] == [*(row[0] for row in ROWS), "US9100000B2", None]
    assert rows[1][1:5] == ["cell", "Cells", "8", "xylophonic"]
    assert (rows[-1][1], rows[-1][-4]) == ("a pump", "by hand")


def load(office, tmp_path, *lines, **options):
    (tmp_path / "table.csv").write_text("".join(f"{line}\n" for line in lines))
    return office("load", tmp_path / "table.csv", **options)


@pytest.mark.parametrize("later", [["Valves"], []])
@pytest.mark.parametrize("options", [["--original"], []])
def test_an_old_export_undoes_no_later_decision(office, tmp_path, later, options):
    def decide(labels, day):
        at = f"2026-01-0{day}T00:00:00Z"
        office.take([{"id": "EP1000002", "labels": {"labels": labels}, "confirmed_at": at}])

    decide(["Seals"], 1)
    office("export", *options, "--out", tmp_path / "old.csv")
    decide(later, 2)
    before = exported(office, tmp_path)
    office("load", tmp_path / "old.csv")
    assert [row[-3:-1] for row in exported(office, tmp_path)[1:6]] == [r[-3:-1] for r in before[1:]]
    assert (before[3][-2] == "confirmed") == bool(later)


def test_a_row_that_came_before_undoes_no_newer_cell(office, tmp_path):
    load(office, tmp_path, "Publication Number,Title,Note", "US9000001B2,cell,newer")
    office("load", tmp_path / "search.xlsx", "--column=labels=Topic")
    assert exported(office, tmp_path)[2][4] == "newer"


def test_each_row_of_one_patent_keeps_its_own_cells(office, tmp_path):
    header, row = "Publication Number,Title,Query", "US9100000B2,seal"
    load(office, tmp_path, f"{header},Note", f"{row},q1,first", f"{row},q2,", f"{row},q2,")
    load(office, tmp_path, f"{header},Fee", f"{row},q2,-5")
    load(office, tmp_path, f"{header},Topic", f"{row},q2,b", f"{row},q1,a")
    header, *rows = exported(office, tmp_path)
    places = [*map(header.index, ("Query", "Note", "Fee", "Topic"))]
    assert [[row[at] for at in places] for row in rows[len(ROWS) :]] == [
        *(["q1", "first", None, "a"], ["q2", None, "-5", "b"], ["q2", None, None, None])
    ]


def test_a_status_says_whether_a_label_counts(office, tmp_path):
    header = ",".join(["Publication Number", "Title", *ADDED])
    rows = "US9100000B2,seal,Seals,Corrected,", "US9100001B2,gasket,Gaskets,wrong,"
    assert "labels_status is not" in load(office, tmp_path, header, *rows, status=1).err
    corrected, wrong = (row[-3:-1] for row in exported(office, tmp_path)[-2:])
    assert corrected == ["Seals", "confirmed"] and wrong[0] != "Gaskets"


def test_whole_numbers_and_durations_stay_numbers(office, tmp_path):
    book = Workbook()
    book.active.append(["Publication Number", "Title", "Fee", "Spent"])
    book.active.append(["US9100000B2", "seal", -5, timedelta(hours=30)])
    book.save(tmp_path / "more.xlsx")
    office("load", tmp_path / "more.xlsx")
    *_, last = csv.DictReader(office("export", "--original").out.splitlines())
    assert (last["Fee"], last["Spent"]) == ("-5", "1.25")


def test_erasure_takes_the_cells_and_the_file_does_not_bring_them_back(office, tmp_path):
    assert office.holds("xylophonic")
    office("erase", "US 9,000,001")
    office("load", tmp_path / "search.xlsx", "--column=labels=Topic", status=1)
    assert not office.holds("xylophonic")
    assert len(exported(office, tmp_path)) == len(ROWS)
    office("verify")


def test_retention_takes_the_cells(office, tmp_path, monkeypatch):
    later = time.time() + 2 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    with Store(office.state, writable=True) as store:
        (engine := Engine(store)).recover()
        engine.apply_retention(load_settings(overrides=["retention.text_days=1"]).retention)
        engine.close()
    office("load", tmp_path / "search.xlsx", "--column=labels=Topic")
    assert not office.holds("xylophonic")
    assert ["US9000001", "Cells", "confirmed", None] in [r[-4:] for r in exported(office, tmp_path)]


def test_export_gives_todays_suggestion_for_a_patent_that_waits(office):
    office.take([patent("new", PUMP), label("EP1000002B1", "Seals", scheme="labels")])
    office.take([label("US9000003B2", "Seals", scheme="labels")])
    row = office("export").lines[-1]
    assert row["tasks"]["labels"]["selected"] == ["Seals"]
    assert row["published"]["labels"]["selected"] == ["-80C pumps"]


def test_classify_keeps_the_sheets_own_columns(office, tmp_path):
    (tmp_path / "new.csv").write_text(
        f"Client,Publication Number,Title\nAcme,US 1,{TOPICS[PUMP]}\n"
    )
    out = office(
        "classify", tmp_path / "new.csv", office.file([patent("j", title="t")]), "--format=csv"
    ).out
    header, first, second = csv.reader(out.lstrip("\ufeff").splitlines())
    assert header[:7] == [
        "Client",
        "Publication Number",
        "Title",
        "id",
        "lang",
        "labels_route",
        "labels_first",
    ]
    assert (first[:3], first[6]) == (["Acme", "US 1", TOPICS[PUMP]], "'-80C pumps")
    assert second[:4] == ["", "", "t", "j"]
