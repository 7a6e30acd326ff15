import random
from types import SimpleNamespace

import pytest
import yaml

from scripts import synthetic
from scripts.broker import free_port
from scripts.harness import Daemon, Topics
from tests.deploy.programs import DEPLOY, server
from tests.metrics.reading import Prometheus, Scrape
from tests.office import BATTERY, patent


@pytest.fixture(scope="package")
def watched(broker, tmp_path_factory):
    """`patentd run` under a real Prometheus: good labels, then none, then wrong ones."""
    folder, topics = tmp_path_factory.mktemp("watched"), Topics(broker)
    options = "--set=log.format=json", "--set=log.level=debug", "--set=snapshots.every_events=500"
    (folder / "units.csv").write_text("H,Electricity\nF04D,Pumps\n")
    deep = "{scheme: cpc, level: group, lang: en, hierarchical: true}"
    options += f"--set=tasks.deep={deep}", f"--set=tasks.deep.units={folder}/units.csv"
    with Daemon("run", "--state", folder / "state", *topics.settings, *options) as daemon:
        address = f"127.0.0.1:{free_port()}"
        arguments = (
            f"--config.file={_pointed_at(daemon.wait_ready().url, folder)}",
            f"--storage.tsdb.path={folder}/samples",
            f"--web.listen-address={address}",
        )
        with server("prometheus", *arguments, log=folder / "prometheus.log"):
            prometheus = Prometheus(address)
            daemon.until(lambda: prometheus.is_ready() and prometheus.query("patentd_ready"))
            scrapes = _play(daemon, topics)
            daemon.until(lambda: prometheus.query("patentd_labels_total == 1001"))
            yield SimpleNamespace(daemon=daemon, prometheus=prometheus, **scrapes)


def _pointed_at(url, folder):
    config = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [url.removeprefix("http://")]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    return folder / "prometheus.yml"


def _play(daemon, topics):
    def scrape():
        return Scrape(daemon.get("/metrics")[1])

    empty = scrape()
    topics.send("patents", synthetic.corpus(800))
    topics.send("labels", [{"id": "early", "labels": {"cpc": ["H01M"]}}])
    topics.send("patents", [b'{"title": "confidential anode'])
    daemon.wait_for(patents=800, labels=801, dead_letters=1)
    steady = scrape()

    waiting = synthetic.corpus(300, seed=1, prefix="W")
    topics.send("patents", [record | {"labels": None} for record in waiting])
    daemon.wait_for(patents=1100)
    dry = scrape()

    chance, symbols = random.Random(0), list(synthetic.TOPICS)
    wrong = [{"id": each["id"], "labels": {"cpc": [chance.choice(symbols)]}} for each in waiting]
    topics.send("labels", wrong[:199])
    daemon.wait_for(labels=1000)
    placed = patent("placed", known={"cpc": ["H01M"]}, labels={"cpc": [BATTERY], "upc": ["429"]})
    topics.send("patents", [placed])
    daemon.wait_for(labels=1001)
    daemon.until(lambda: daemon.metric("patentd_snapshot_age_seconds") is not None)
    daemon.until(lambda: daemon.metric("patentd_prediction_latency_seconds_count") >= 1101)
    return {"empty": empty, "steady": steady, "dry": dry, "fallen": scrape()}
