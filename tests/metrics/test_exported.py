import json
import re

import pytest

from learners.evaluation.measures import MEASURES
from learners.evaluation.scoreboard import WINDOWS
from tests.conftest import ROOT
from tests.deploy.programs import DEPLOY, run

pytestmark = pytest.mark.xdist_group("watched")
SERVED = {"task": "cpc", "learner": "ensemble"}


def test_promtool_accepts_them(watched):
    for scrape in (watched.empty, watched.fallen):
        run("promtool", "check", "metrics", input=scrape.text)


def test_measures_are_absent_until_there_is_data(watched):
    assert "patentd_prequential" not in watched.empty.text
    assert watched.empty.value("patents_total") == 0
    assert watched.empty.value("dead_letters_total", reason="invalid_json") == 0
    assert not watched.fallen.values("prequential_map", task="fi")


def test_the_dashboard_lists_a_task_before_its_first_label(watched):
    variables = json.loads((DEPLOY / "grafana/patentd.json").read_text())["templating"]["list"]
    (query,) = (each["query"] for each in variables if each["name"] == "task")
    metric = re.fullmatch(r"label_values\(patentd_(\w+), task\)", query)[1]
    assert all(watched.empty.values(metric, task=task) for task in ("cpc", "fi", "deep"))


def test_measures_are_those_of_status(watched, cli):
    arguments = watched.daemon.process.args
    status = cli("status", "--json", "--state", arguments[arguments.index("--state") + 1]).json
    assert len(status["measures"]["cpc"]) == 6
    for learner, windows in status["measures"]["cpc"].items():
        for window in WINDOWS:
            for measure in MEASURES:
                labels = {"task": "cpc", "learner": learner, "window": window}
                exported = watched.fallen.value(f"prequential_{measure}", **labels)
                assert exported == pytest.approx(windows[window][measure])


@pytest.mark.parametrize(
    ("name", "labels", "expected"),
    [
        ("patents_total", {}, 1101),
        ("ignored_schemes_total", {}, 1),
        ("apart_cases", {"task": "deep", "case": "known", "window": "all"}, 1),
        ("repairs_owed", {}, 0),
        ("labels_total", {}, 1001),
        ("dead_letters_total", {"reason": "invalid_json"}, 1),
        ("records_total", {}, 1302),
        ("patents_awaiting_labels", {}, 101),
        ("labels_awaiting_patents", {}, 1),
        ("label_delay_seconds_count", {}, 1998),
        ("routing_target_precision", {"task": "cpc"}, 0.95),
        ("served_learner", SERVED, 1),
        ("build_info", {}, 1),
        ("healthy", {}, 1),
        ("paused", {}, 0),
    ],
)
def test_counts(watched, name, labels, expected):
    assert watched.fallen.value(name, **labels) == expected


def test_routing_windows_are_those_of_status(watched, cli):
    arguments = watched.daemon.process.args
    status = cli("status", "--json", "--state", arguments[arguments.index("--state") + 1]).json
    routing, scrape = status["tasks"]["cpc"]["routing"], watched.fallen
    assert routing["live"]["auto"] == routing["auto"] > 0
    assert routing["suspended"] and scrape.value("routing_suspended", task="cpc") == 1
    assert watched.steady.value("routing_suspended", task="cpc") == 0
    for window in ("live", "recent"):
        for name in ("auto_share", "auto_cases", "auto_precision"):
            assert scrape.value(name, task="cpc", window=window) == routing[window][name]


def test_sizes_ages_and_sections(watched):
    scrape = watched.fallen
    assert sum(scrape.values("routed_total", task="cpc")) >= 1100
    assert scrape.value("model_bytes", task="cpc") > scrape.value("model_bytes", task="fi")
    assert scrape.value("batch_duration_seconds_count") > 0
    assert scrape.value("last_label_age_seconds") >= 0
    assert scrape.value("snapshot_age_seconds") >= 0
    assert len(scrape.values("consumer_lag_records")) == 2
    for section in "ABFGH":
        assert 0.5 < watched.steady.value("section_map", task="cpc", section=section) <= 1


def test_a_drought_ages_the_last_label_and_leaves_quality_alone(watched):
    steady, dry = watched.steady, watched.dry
    for name in ("prequential_map", "drifts_total", "drift_level"):
        assert dry.values(name) == steady.values(name) != []
    assert dry.value("patents_awaiting_labels") == 300
    assert dry.value("last_label_age_seconds") > steady.value("last_label_age_seconds")


def test_a_fall_in_quality_is_detected_as_drift(watched):
    down = {"task": "cpc", "direction": "down"}
    assert watched.dry.value("drifts_total", **down) == 0
    assert watched.fallen.value("drifts_total", **down) >= 1
    assert (
        watched.fallen.value("drift_level", task="cpc")
        < watched.dry.value("drift_level", task="cpc") - 0.2
    )


def test_the_manual_lists_every_metric(watched):
    manual = (ROOT / "docs/monitoring.md").read_text()
    names = {name.removeprefix("patentd_") for name in re.findall(r"`(\w+)[`{]", manual)}
    names |= {f"{kind}_{name}" for name in names for kind in ("prequential", "level")}
    assert set(re.findall(r"^# TYPE patentd_(\w+)", watched.fallen.text, re.M)) <= names


def test_logs_are_json_and_hold_no_patent_text(watched):
    lines = [json.loads(line) for line in watched.daemon.log.splitlines()]
    assert all(line.keys() == {"time", "level", "logger", "message"} for line in lines)
    assert any("average precision fell" in line["message"] for line in lines)
    assert not re.search("anode|impeller|confidential", watched.daemon.log)
