import csv
import subprocess
import sys
from datetime import UTC, datetime

import orjson
import pytest
from openpyxl import load_workbook

from scripts.synthetic import corpus, write
from tests.office import BATTERY, IMAGE, PUMP, label, patent

LOW_TARGET = "tasks.cpc.selection.target_precision=0.75"


def dated(count):
    """Labelled records from two sources, confirmed on the last day of three months."""
    days = "2026-01-31T23:30:00Z", "2026-02-28T12:00:00Z", "2026-03-31T23:59:59Z"
    return [
        record | {"source": f"unit-{n % 2}", "confirmed_at": days[n * 3 // count]}
        for n, record in enumerate(corpus(count))
    ]


def cases(office, *options):
    return {row["key"]: row["cases"] for row in office("report", "--json", *options).json}


def test_one_row_for_everything_equals_the_status(new_office):
    office = new_office(LOW_TARGET)
    office.take(corpus(200), "--label-delay", 20)
    office.take([label("P150", PUMP), label("P151"), patent("P152", IMAGE), label("early", PUMP)])
    office.take([patent("early", PUMP), patent("waiting"), label("never", PUMP)])
    (row,) = office("report", "--task", "cpc", "--all", "--json").json
    assert row["key"] == f"{datetime.now(UTC):%Y-%m}"
    measures = office.measures()
    assert {name: row[name] for name in measures} == pytest.approx(measures)
    assert row["auto_precision"] == office.status["tasks"]["cpc"]["routing"]["auto_precision"]


@pytest.mark.parametrize("by", ["month", "source", "label"])
def test_each_row_agrees_with_the_independent_scorer(new_office, shared, tmp_path, by):
    office, records = new_office(LOW_TARGET), dated(240)
    predictions = write(tmp_path / "all.jsonl", office.take(records, "--label-delay", 5))
    rows = office("report", "--by", by, "--json").json
    assert len(rows) == {"month": 3, "source": 2, "label": 6}[by]
    assert any(row["auto"] for row in rows)
    for row in rows:
        own = [each for each in records if f'"{row["key"]}'.encode() in orjson.dumps(each)]
        command = [sys.executable, shared / "score.py", write(tmp_path / "own.jsonl", own)]
        command += [predictions, "--task=cpc", "--level=subclass"]
        expected = orjson.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        assert expected["patents"] == row["cases"]
        for name in expected.keys() - {"patents", "unanswered", "brier_first"}:
            assert (row[name] or 0) == pytest.approx(expected[name], abs=1e-4), name


def test_a_named_month_or_day_is_included_whole(office):
    office.take(dated(30))
    assert cases(office, "--since=2026-02", "--until=2026-02") == {"2026-02": 10}
    assert cases(office, "--since=2026-02-28", "--until=2026-03-31").keys() == {
        "2026-02",
        "2026-03",
    }
    assert cases(office, "--until=2026-02-01T08:00+09:00") == {}
    assert cases(office, "--by=source", "--until=2026-01") == {"unit-0": 5, "unit-1": 5}
    assert "last week" in office("report", "--since=last week", status=2).err
    assert "not before" in office("report", "--since=2026-03", "--until=2026-02", status=2).err
    assert "it has ipc, cpc" in office("report", "--task=cpx", status=2).err


def test_by_label_gives_titles_confusions_and_the_main_symbol(new_office, tmp_path):
    (tmp_path / "titles.tsv").write_text("F04D\t=Pumps\nH01M\t電池\n")
    office = new_office(f"tasks.cpc.definitions=[{tmp_path / 'titles.tsv'}]")
    office.take(corpus(60))
    looks = BATTERY, BATTERY, IMAGE, PUMP
    late = {"confirmed_at": "2020-01-01"}
    office.take([patent(f"N{n}", symbol) for n, symbol in enumerate(looks)])
    office.take([label(f"N{n}", "A01L1/00", PUMP, **late) for n in range(4)])
    options = "report", "--by=label", "--until=2020-01"
    _, row = office(*options, "--json").json
    assert (row["key"], row["title"], row["cases"]) == ("F04D", "=Pumps", 4)
    assert (row["p_at_1"], row["main_at_1"]) == (0.25, 0)
    assert row["confusions"] == [
        {"label": "H01M", "title": "電池", "cases": 2},
        {"label": "G06T", "title": None, "cases": 1},
    ]
    assert "H01M (2); G06T (1)" in office(*options).out
    _, line = csv.DictReader(office(*options, "--format=csv").out.splitlines())
    assert (line["title"], line["p_at_1"]) == ("'=Pumps", "0.25")
    office(*options, "--out", tmp_path / "report.xlsx")
    title = load_workbook(tmp_path / "report.xlsx").active["C3"]
    assert (title.value, title.data_type) == ("=Pumps", "s")


def test_time_to_label_runs_to_the_first_label(office, monkeypatch):
    steps = (0, [patent("a"), label("b", PUMP)]), (3, [label("a", PUMP), patent("b")])
    for day, records in (*steps, (9, [label("a", IMAGE)])):
        monkeypatch.setattr("time.time", lambda day=day: 1.7e9 + day * 86_400)
        office.take(records)
    assert office("report", "--json").json[0]["days_to_label"] == (3 + 0) / 2


def test_out_never_writes_into_the_state(office):
    office.take(corpus(5))
    for command in ("report", "export"):
        assert "is read" in office(command, "--out", office.state / "journal.sqlite", status=2).err
    office("verify")


def test_each_level_of_a_hierarchical_task_equals_the_status(new_office):
    office = new_office("tasks.cpc.level=subgroup", "tasks.cpc.hierarchical=true")
    office.take(corpus(120))
    for level, windows in office.status["levels"]["cpc"].items():
        (row,) = office("report", "--task=cpc", "--level", level, "--json").json
        assert {name: row[name] for name in windows["all"]} == pytest.approx(windows["all"])
    assert "H01M10" in cases(office, "--by=label", "--level=group")
    assert "only at subclass" in office("report", "--task=ipc", "--level=group", status=2).err


@pytest.mark.parametrize("command", ["load", "replay"])
def test_a_report_covers_live_work_unless_asked(office, command):
    office(command, office.file(corpus(40)))
    assert sum(cases(office).values()) == (0 if command == "load" else 40)
    office.take([patent("a"), patent("b")])
    office.take([label("a", PUMP), label("P3", PUMP)])
    assert sum(cases(office).values()) == 1
    assert sum(cases(office, "--all").values()) == 41


def test_cases_with_relatives_are_reported_apart(office):
    office.take([*corpus(40), patent("first", family="7"), label("first", BATTERY)])
    office.take([patent("second", family="7")])
    office.take([label("second", BATTERY)])
    rows = office("report", "--all", "--task=cpc", "--json").json
    assert {row["case"]: row["cases"] for row in rows} == {"": 41, "relative": 1}
    assert "relative" in office("report").out
    assert "relative" in office("status").out


def test_by_unit(new_office, tmp_path):
    (tmp_path / "units.csv").write_text("H01M,Cells\nF04D,Pumps\n")
    office = new_office(f"tasks.cpc.units={tmp_path / 'units.csv'}")
    office.take(corpus(100))
    office.take([patent("right"), patent("wrong"), patent("waits"), patent("pump", PUMP)])
    office.take([label("right", BATTERY), label("wrong", PUMP)])
    columns = "key", "arrivals", "confirmed", "backlog", "accuracy", "moved_out", "moved_in"
    rows = office("report", "--by=unit", "--json").json
    assert [[row[each] for each in columns] for row in rows] == [
        ["Cells", 3, 2, 1, 0.5, 1, 0],
        ["Pumps", 1, 0, 1, None, 0, 1],
    ]
    assert rows[0]["days_to_label"] < 0.1
    later = office("report", "--by=unit", "--since=2100-01", "--json").json
    assert [(row["arrivals"], row["backlog"]) for row in later] == [(0, 1), (0, 1)]
    assert "backlog" in office("report", "--by=unit").out
    office("rebuild", "--set=tasks.cpc.units=null")
    assert "needs a task with `units`" in office("report", "--by=unit", status=2).err
