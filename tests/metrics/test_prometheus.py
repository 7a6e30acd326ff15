import json
import re
from string import Template

import pytest

from tests.deploy.programs import DEPLOY

pytestmark = pytest.mark.xdist_group("watched")
PANELS = json.loads((DEPLOY / "grafana/patentd.json").read_text())["panels"]
VARIABLES = {"task": "(cpc|ipc|deep)", "window": "recent", "__rate_interval": "10m"}


@pytest.mark.parametrize(
    "panel", [each for each in PANELS if each["type"] != "row"], ids=lambda panel: panel["title"]
)
def test_every_query_of_a_panel_has_data_and_fills_its_legend(watched, panel):
    assert panel["targets"]
    for target in panel["targets"]:
        query = Template(target["expr"]).substitute(VARIABLES)
        found = watched.daemon.until(lambda query=query: watched.prometheus.query(query), 60)
        assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= found[0].keys()


def test_alerts_evaluate_and_read_only_metrics_that_exist(watched):
    def evaluated():
        groups = watched.prometheus.get("rules")["groups"]
        rules = [rule for group in groups for rule in group["rules"]]
        return all(rule["health"] != "unknown" for rule in rules) and rules

    exported = {sample.name for sample in watched.fallen.samples}
    for rule in watched.daemon.until(evaluated):
        assert rule["health"] == "ok", rule
        assert set(re.findall(r"(?:patentd|process)_\w+", rule["query"])) <= exported


def test_wrong_labels_raise_the_drift_alert_and_not_the_drought(watched):
    firing = 'ALERTS{alertname="PatentdDrift", alertstate="firing", task="cpc"}'
    watched.daemon.until(lambda: watched.prometheus.query(firing))
    assert not watched.prometheus.query('ALERTS{alertname="PatentdLabelDrought"}')
