import copy
import json
import re
import secrets
import subprocess
from functools import cache
from os import environ
from pathlib import Path
from unittest.mock import patch

import pytest
import yaml

from daemon.config import load_settings
from daemon.kafka.positions import identity
from scripts.broker import free_port
from scripts.harness import wait_until
from tests.conftest import tool
from tests.deploy.programs import DEPLOY, run, server

pytestmark = pytest.mark.xdist_group("kubernetes")
BASE, OPERATOR, SCALED_OUT = "base", "overlays/prometheus-operator", "overlays/scaled-out"


@cache
def built(folder):
    text = run("kustomize", "build", DEPLOY / "kubernetes" / folder).stdout
    return {each["kind"]: each for each in yaml.safe_load_all(text)}


def pod_of(workload):
    template = copy.deepcopy(workload["spec"]["template"])
    template["metadata"] |= {"name": workload["metadata"]["name"], "namespace": "patentd"}
    for claim in workload["spec"].get("volumeClaimTemplates", ()):
        name = claim["metadata"]["name"]
        template["spec"]["volumes"] += [
            {"name": name, "persistentVolumeClaim": {"claimName": name}}
        ]
    return {"apiVersion": "v1", "kind": "Pod", **template}


def settings_of(folder, kind, tmp_path, index=0):
    """Load the settings as a pod would: the mounted ConfigMap, then the environment."""
    objects = built(folder)
    pod, config_map = objects[kind]["spec"]["template"]["spec"], objects["ConfigMap"]
    (container,) = pod["containers"]
    path = Path(container["args"][container["args"].index("--config") + 1])
    (mount,) = (m["name"] for m in container["volumeMounts"] if m["mountPath"] == str(path.parent))
    assert {"name": mount, "configMap": {"name": config_map["metadata"]["name"]}} in pod["volumes"]
    (tmp_path / path.name).write_text(config_map["data"][path.name])

    def value(variable):
        match variable:
            case {"valueFrom": {"secretKeyRef": {"key": key}}}:
                return f"my {key}"
            case {"valueFrom": {"fieldRef": {"fieldPath": field}}}:
                return {"metadata.labels['apps.kubernetes.io/pod-index']": str(index)}[field]
        return variable["value"]

    with patch.dict(environ, {each["name"]: value(each) for each in container["env"]}):
        return load_settings(tmp_path / path.name)


@pytest.fixture(scope="module")
def apply(tmp_path_factory):
    """Send objects to a real API server that holds the base's namespace."""
    folder, token = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex()
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, key = free_port(), folder / "accounts.key"
    run("openssl", "genrsa", "-out", key, 2048)
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    (folder / "kubeconfig").touch()
    etcd = (
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    )
    api = (
        f"--etcd-servers={store}",
        f"--secure-port={port}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        f"--cert-dir={folder}",
        f"--token-auth-file={folder}/tokens.csv",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--service-account-issuer=test",
        # No controller runs here to make the default account.
        "--disable-admission-plugins=ServiceAccount",
    )
    client = (
        f"--kubeconfig={folder}/kubeconfig",
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={folder}/apiserver.crt",
        f"--token={token}",
        f"--cache-dir={folder}/cache",
    )

    def send(objects, dry_run="server", ok=True):
        text = json.dumps({"apiVersion": "v1", "kind": "List", "items": list(objects)})
        options = f"--dry-run={dry_run}", "--validate=strict", "--warnings-as-errors"
        return run("kubectl", *client, "apply", *options, "-f-", input=text, ok=ok)

    def is_ready():
        assert process.poll() is None, (folder / "api.log").read_text()
        command = [tool("kubectl"), *client, "get", "--raw=/readyz"]
        return subprocess.run(command, capture_output=True).returncode == 0

    with (
        server("etcd", *etcd, log=folder / "etcd.log"),
        server("kube-apiserver", *api, log=folder / "api.log") as process,
    ):
        wait_until(is_ready)
        send([built(BASE)["Namespace"]], dry_run="none")
        yield send


@pytest.mark.parametrize("folder", [BASE, SCALED_OUT])
def test_the_api_server_accepts_the_objects_and_their_pods(apply, folder):
    objects = list(built(folder).values())
    objects += [pod_of(each) for each in objects if "template" in each.get("spec", {})]
    assert apply(objects).stdout.count("(server dry run)") == len(objects)


def test_the_namespace_enforces_the_restricted_profile(apply):
    pod = pod_of(built(BASE)["StatefulSet"])
    del pod["spec"]["securityContext"]["seccompProfile"]
    assert 'violates PodSecurity "restricted' in apply([pod], ok=False).stderr


def test_the_settings_fit_the_pod(tmp_path):
    settings = settings_of(BASE, "StatefulSet", tmp_path)
    pod = built(BASE)["StatefulSet"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    mounts = {each["name"]: Path(each["mountPath"]) for each in container["volumeMounts"]}
    assert settings.state.parent == mounts["state"]
    assert (settings.http.host, settings.http.read_token()) == ("0.0.0.0", "my http-token")
    assert settings.kafka.sasl.read_password() == "my kafka-password"
    assert settings.http.port == container["ports"][0]["containerPort"]
    assert 2 * settings.memory.ceiling_mb < int(container["resources"]["requests"]["memory"][:-2])
    assert pod["enableServiceLinks"] is False
    probes = [container[f"{each}Probe"] for each in ("startup", "liveness", "readiness")]
    assert [probe["httpGet"]["path"] for probe in probes] == ["/healthz", "/healthz", "/readyz"]


def test_each_learner_is_a_shard_of_its_own_behind_the_featurizers(tmp_path):
    replicas = built(SCALED_OUT)["StatefulSet"]["spec"]["replicas"]
    shards = [settings_of(SCALED_OUT, "StatefulSet", tmp_path, index) for index in range(replicas)]
    assert [(each.shard.index, each.shard.count) for each in shards] == [(0, 2), (1, 2)]
    assert len(set(map(identity, shards))) == 2
    featurizer = settings_of(SCALED_OUT, "Deployment", tmp_path)
    for shard in shards:
        assert shard.kafka.use_featurized
        assert (shard.features, shard.kafka.topics) == (
            featurizer.features,
            featurizer.kafka.topics,
        )


def test_the_service_selects_learners_and_no_featurizer():
    objects = built(SCALED_OUT)
    selector = objects["Service"]["spec"]["selector"].items()
    assert selector <= pod_of(objects["StatefulSet"])["metadata"]["labels"].items()
    assert not selector <= pod_of(objects["Deployment"])["metadata"]["labels"].items()


def test_the_operator_scrapes_the_service_as_the_job_that_the_alerts_select():
    objects = built(OPERATOR)
    service, monitor = objects["Service"], objects["ServiceMonitor"]["spec"]
    assert {objects[kind]["metadata"]["namespace"] for kind in objects if kind != "Namespace"} == {
        "patentd"
    }
    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    alerts = (DEPLOY / "prometheus/alerts.yaml").read_text()
    assert objects["PrometheusRule"]["spec"] == yaml.safe_load(alerts)
    job = service["metadata"]["labels"][monitor["jobLabel"]]
    assert set(re.findall(r'job="(\w+)"', alerts)) == {job}
