"""Read metrics, straight from a scrape or through Prometheus."""

import math

import httpx
from prometheus_client.parser import text_string_to_metric_families


class Scrape:
    def __init__(self, text):
        self.text = text
        self.families = list(text_string_to_metric_families(text))
        self.samples = [sample for family in self.families for sample in family.samples]

    def values(self, name, **labels):
        return [
            sample.value
            for sample in self.samples
            if sample.name == f"patentd_{name}" and labels.items() <= sample.labels.items()
        ]

    def value(self, name, **labels):
        (only,) = self.values(name, **labels)
        return only


class Prometheus:
    def __init__(self, address):
        self._client = httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=60)

    def is_ready(self):
        try:
            return self._client.get("/-/ready").is_success
        except httpx.ConnectError:
            return False

    def get(self, path, **parameters):
        response = self._client.get(f"/api/v1/{path}", params=parameters)
        assert response.is_success, response.text
        return response.json()["data"]

    def query(self, expression):
        """Return the label sets of the series that have a number now."""
        found = self.get("query", query=expression)["result"]
        return [each["metric"] for each in found if math.isfinite(float(each["value"][1]))]
