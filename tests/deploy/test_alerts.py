import re
import runpy
from pathlib import Path

import yaml

from tests.conftest import ROOT
from tests.deploy.programs import DEPLOY, run

ALERTS = DEPLOY / "prometheus/alerts.yaml"
CASES = Path(__file__).with_name("alert_cases.yaml")


def rules():
    groups = yaml.safe_load(ALERTS.read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def test_promtool_accepts_the_settings_and_rules():
    run("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    run("promtool", "check", "rules", "--lint-fatal", ALERTS)


def test_alerts_fire_when_they_should_and_not_otherwise():
    run("promtool", "test", "rules", CASES)


def test_every_alert_has_a_case():
    fired = set(re.findall(r'alertname="(\w+)"', CASES.read_text()))
    assert fired == {rule["alert"] for rule in rules()}


def test_every_alert_points_to_its_runbook_entry():
    entries = re.findall(r"^### (Patentd\w+)$", (ROOT / "docs/monitoring.md").read_text(), re.M)
    assert {rule["alert"]: rule["annotations"]["runbook"] for rule in rules()} == {
        entry: f"docs/monitoring.md#{entry.lower()}" for entry in entries
    }


def test_generated_files_are_current():
    for path, text in runpy.run_path(DEPLOY / "generate.py")["generated"]().items():
        assert path.read_text() == text, "run `python deploy/generate.py`"
