"""List the surface, one fact on each line. released.txt holds those that released docs show."""

import inspect
import json

import httpx
import typer.main
from prometheus_client.parser import text_string_to_metric_families

import learners
from daemon.cli.main import app
from daemon.config import load_settings
from daemon.records.messages import Label, Patent
from scripts.harness import Daemon, Topics, patentd
from scripts.synthetic import corpus, write

TREE = [
    {"code": "5B057AA00", "label": "用途"},
    {"code": "5B057AA01", "label": "輪郭抽出", "parent": "5B057AA00"},
]
JAPANESE = {"id": "J", "title": "輪郭", "themes": ["5B057"], "labels": {"fterm": ["5B057AA01"]}}
# The figures decide whether these keys are there.
BY_CHANCE = ("sections.", "auto_precision", "audit_precision")


def commands():
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"command {name} {flag}" for each in command.params for flag in each.opts)


def leaves(tree, path=""):
    if isinstance(tree, dict) and tree:
        for key, value in tree.items():
            yield from leaves(value, f"{path}.{key}".lstrip("."))
    elif isinstance(tree, list) and tree and isinstance(tree[0], dict):
        yield from leaves(tree[0], f"{path}[]")
    else:
        yield path, tree


def settings():
    for key, default in leaves(load_settings().model_dump(mode="json")):
        if not key.startswith("tasks.") or key.count(".") == 2 or key.startswith("tasks.cpc."):
            yield from (f"setting {key}", f"setting {key} = {json.dumps(default)}")


def python():
    for name in ("AROW", "MTC", "Ensemble", "NaiveBayes", "PassiveAggressive", "Winnow"):
        for argument in inspect.signature(getattr(learners, name)).parameters:
            yield f"estimator {name} {argument}"
    for message in (Patent, Label):
        yield from (f"message {message.__name__} {field}" for field in message.model_fields)


def keys(name, message):
    paths = (path for path, _ in leaves(message))
    return (f"{name} {path}" for path in paths if not any(each in path for each in BY_CHANCE))


def running(address, folder):
    topics, state = Topics(address), folder / "state"
    tree = f"--set=tasks.fterm.definitions={write(folder / 'tree.jsonl', TREE)}"
    often = "--set=snapshots.every_events=10"
    with Daemon("run", "--state", state, tree, often, *topics.settings) as daemon:
        topics.send("patents", [*corpus(30), JAPANESE, b"{"])
        daemon.wait_ready().wait_for(labels=31, dead_letters=1)
        *_, english, japanese = topics.read("predictions", at_least=31)
        yield from (*keys("prediction", english), *keys("prediction", japanese))
        yield from keys("dead letter", topics.read("dead_letters", at_least=1)[0])
        daemon.until(lambda: daemon.metric("patentd_snapshot_age_seconds") is not None)
        daemon.until(lambda: daemon.metric("patentd_consumer_lag_records") is not None)
        for family in text_string_to_metric_families(daemon.get("/metrics")[1]):
            label_sets = {",".join(sorted(sample.labels)) for sample in family.samples}
            yield f"metric {family.name} {family.type} {sorted(label_sets)}"
        with httpx.Client(base_url=daemon.url, trust_env=False, timeout=60) as client:
            for path in ("/", "/healthz", "/readyz", "/metrics", "/openapi.json", "/v1/patents/P9"):
                yield f"route GET {path} {client.get(path).status_code}"
            yield from keys("GET /v1/patents/{id}", client.get("/v1/patents/P9").json())
            answer = client.post("/v1/classify", json={"abstract": "battery anode"})
            yield from keys("POST /v1/classify", answer.json())
        status = json.loads(patentd("status", "--json", "--state", state))
        status["measures"] = {"cpc": {"ensemble": status["measures"]["cpc"]["ensemble"]}}
        yield from keys("status", status)


def surface(address, folder):
    return {*commands(), *settings(), *python(), *running(address, folder)}
