import json
import re
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from daemon.config import load_settings
from tests.deploy.programs import DEPLOY, run

DOCKERFILE = (DEPLOY / "Dockerfile").read_text()


@pytest.fixture(scope="module")
def services():
    result = run("docker-compose", "--file", DEPLOY / "compose.yaml", "config", "--format=json")
    return json.loads(result.stdout)["services"]


def test_ports_are_published_on_loopback_only(services):
    assert services.keys() == {"kafka", "patentd", "prometheus", "grafana"}
    assert {port["host_ip"] for each in services.values() for port in each["ports"]} == {
        "127.0.0.1"
    }


def test_mounted_files_exist(services):
    mounts = [mount for each in services.values() for mount in each["volumes"]]
    sources = [Path(mount["source"]) for mount in mounts if mount["type"] == "bind"]
    assert sources
    assert all(source.exists() for source in sources)


def test_the_services_find_each_other(services, monkeypatch):
    patentd = services["patentd"]
    from_image = dict(re.findall(r"(PATENTD_\w+)=(\S+)", DOCKERFILE))
    for name, value in (from_image | patentd["environment"]).items():
        monkeypatch.setenv(name, value)
    settings = load_settings()
    advertised = services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert f"://{settings.kafka.bootstrap_servers[0]}," in advertised
    assert str(settings.state.parent) == patentd["volumes"][0]["target"]
    assert (settings.http.host, settings.http.read_token()) == ("0.0.0.0", None)

    (job,) = yaml.safe_load((DEPLOY / "prometheus/prometheus.yml").read_text())["scrape_configs"]
    assert job["static_configs"] == [{"targets": [f"patentd:{settings.http.port}"]}]
    provisioning = DEPLOY / "grafana/provisioning"
    sources = yaml.safe_load((provisioning / "datasources/prometheus.yaml").read_text())
    port = services["prometheus"]["ports"][0]["target"]
    assert sources["datasources"][0]["url"] == f"http://prometheus:{port}"
    providers = yaml.safe_load((provisioning / "dashboards/patentd.yaml").read_text())
    dashboard = f"{providers['providers'][0]['options']['path']}/patentd.json"
    assert dashboard in [mount["target"] for mount in services["grafana"]["volumes"]]


def test_the_container_is_not_root_and_writes_only_to_its_mounts(services):
    assert re.search(r"^USER [1-9]\d+:", DOCKERFILE, re.M)
    assert services["patentd"]["read_only"]
    cache = Path(re.search(r"NUMBA_CACHE_DIR=(\S+)", DOCKERFILE)[1])
    assert str(cache.parent) in [mount["target"] for mount in services["patentd"]["volumes"]]


def test_every_manifest_names_the_image_of_this_version():
    texts = [path.read_text() for path in DEPLOY.rglob("*.yaml")]
    tags = {tag for text in texts for tag in re.findall(r"image: patentd:(\S+)", text)}
    assert tags == {version("patentd")}


def test_the_image_has_the_encoder_and_keeps_its_model_on_the_volume():
    assert re.search(r"^ARG EXTRAS=\[encoder\]", DOCKERFILE, re.M)
    assert '"/source$EXTRAS"' in DOCKERFILE
    kernels, models = re.findall(r"(?:NUMBA_CACHE_DIR|HF_HOME)=(\S+)", DOCKERFILE)
    assert Path(models).parent == Path(kernels).parent
