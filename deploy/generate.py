"""Write the two files that derive from others: Grafana's dashboard and the PrometheusRule."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

_HERE = Path(__file__).parent
_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
_GRID_WIDTH, _PANEL_HEIGHT, _MOST_COLUMNS = 24, 9, 3
_OPTIONS = {
    "timeseries": {"tooltip": {"mode": "multi", "sort": "desc"}},
    "bargauge": {"orientation": "horizontal", "displayMode": "basic"},
    "stat": {"textMode": "name", "colorMode": "none", "graphMode": "none"},
}
_VARIABLES = [
    {"name": "datasource", "type": "datasource", "query": "prometheus"},
    {
        "name": "task",
        "type": "query",
        "datasource": _SOURCE,
        "query": "label_values(patentd_served_learner, task)",
        "refresh": 2,
        "multi": True,
        "includeAll": True,
        "current": {"text": "All", "value": "$__all"},
    },
    {
        "name": "window",
        "type": "custom",
        "query": "recent,live,all",
        "current": {"text": "recent", "value": "recent"},
    },
]
_RULE_HEAD = """\
# Written by deploy/generate.py from deploy/prometheus/alerts.yaml, which kustomize cannot embed.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: patentd
spec:
"""


def generated() -> dict[Path, str]:
    alerts = textwrap.indent((_HERE / "prometheus/alerts.yaml").read_text(), "  ")
    rows = yaml.safe_load((_HERE / "grafana/panels.yaml").read_text())
    dashboard = {
        "uid": "patentd",
        "title": "patentd",
        "schemaVersion": 39,
        "refresh": "30s",
        "time": {"from": "now-6h", "to": "now"},
        "graphTooltip": 1,
        "templating": {"list": _VARIABLES},
        "panels": [{"id": number, **panel} for number, panel in enumerate(_laid_out(rows), 1)],
    }
    rule = _HERE / "kubernetes/components/prometheus-operator/prometheus-rule.yaml"
    return {
        rule: _RULE_HEAD + alerts,
        _HERE / "grafana/patentd.json": json.dumps(dashboard, indent=1) + "\n",
    }


def _laid_out(rows: dict[str, list[dict[str, Any]]]) -> Iterator[dict[str, Any]]:
    y = 0
    for title, panels in rows.items():
        yield {"type": "row", "title": title, "gridPos": {"x": 0, "y": y, "w": _GRID_WIDTH, "h": 1}}
        y += 1
        for start in range(0, len(panels), _MOST_COLUMNS):
            line = panels[start : start + _MOST_COLUMNS]
            width = _GRID_WIDTH // len(line)
            for column, panel in enumerate(line):
                place = {"x": column * width, "y": y, "w": width, "h": _PANEL_HEIGHT}
                yield _panel(**panel) | {"gridPos": place}
            y += _PANEL_HEIGHT


def _panel(
    title: str,
    queries: dict[str, str],
    description: str = "",
    unit: str = "short",
    type: str = "timeseries",
) -> dict[str, Any]:
    over_time = type == "timeseries"
    bounds = {"min": 0, "max": 1} if unit == "percentunit" else {"min": 0}
    return {
        "type": type,
        "title": title,
        "description": description,
        "datasource": _SOURCE,
        "fieldConfig": {"defaults": {"unit": unit, **bounds}, "overrides": []},
        "options": _OPTIONS[type],
        "targets": [
            {
                "refId": chr(ord("A") + index),
                "expr": query,
                "legendFormat": legend,
                "range": over_time,
                "instant": not over_time,
            }
            for index, (legend, query) in enumerate(queries.items())
        ],
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
