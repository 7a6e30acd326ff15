"""The portfolio's routes, on a daemon that serves a search export."""

import pytest

from daemon.http.schemas import Progress, ReviewPage
from scripts import synthetic
from scripts.harness import Daemon
from tests.http.conftest import client_of
from tests.http.test_api import described
from tests.office import BATTERY, IMAGE, PUMP, label, patent, split

pytestmark = pytest.mark.xdist_group("http")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("portfolio")
    examples = [patent("pump", PUMP, date="2020-01-01"), patent("cell", BATTERY)]
    records = [*split(synthetic.corpus(1200))[0], *examples, patent("camera", IMAGE)]
    export = synthetic.write(folder / "search.jsonl", records)
    with Daemon("open", export, "--state", folder / "state") as daemon:
        with client_of(daemon.wait_ready()) as client:
            for name, own in (("pump", "Pumps"), ("cell", "Cells")):
                confirm(client, name, own)
            yield client
        assert " error " not in daemon.log


def confirm(client, patent_id, *labels):
    assert client.post("/v1/labels", json=label(patent_id, *labels, scheme="labels")).is_success


def caught_up(client, path, **query):
    while (response := client.get(path, params=query)).json()["ranked"] < 1:
        pass
    return response


def edit(client, action, name, **more):
    body = {"scheme": "labels", "action": action, "label": name, **more}
    return client.post("/page/labels", json=body)


def listed(client):
    found = client.get("/page/labels").json()["labels"]
    return {each["label"]: (each["confirmed"], each["description"]) for each in found}


def test_likely_lists_a_labels_patents_by_todays_probability(client):
    response = caught_up(client, "/v1/review", order="likely", label="pumps", limit=10)
    items = described(ReviewPage, response)["items"]
    chances = [each["label_probability"] for each in items]
    assert chances == sorted(chances, reverse=True)
    text = client.get("/page/patent", params={"id": items[0]["id"]}).json()["patent"]
    best = client.post("/v1/classify", json=text).json()["tasks"]["labels"]["ranking"][0]
    assert (best["label"], best["probability"]) == ("Pumps", pytest.approx(chances[0], abs=0.01))


def test_progress_has_its_documented_shape(client):
    found = described(Progress, caught_up(client, "/v1/progress", task="labels"))
    assert (found["labelled"], found["waiting"], found["sampled"]) == (2, 1201, 0)
    assert {each["label"]: each["confirmed"] for each in found["labels"]} == {
        "Pumps": 1,
        "Cells": 1,
    }


def test_a_search_pages_through_every_match(client):
    first = client.get("/page/search", params={"words": "impellers", "limit": 7}).json()
    ids, query = [], {"words": "impellers", "limit": 200}
    while query.get("cursor", True):
        page = client.get("/page/search", params=query).json()
        ids, query["cursor"] = ids + [each["id"] for each in page["items"]], page["next"]
    expected = [each["id"] for each in synthetic.corpus(1200) if "impeller" in str(each)]
    assert sorted(ids) == sorted(["pump", *expected])
    assert (first["total"], len(first["items"])) == (len(ids), 7)


def test_a_bar_opens_its_patents(client):
    years = caught_up(client, "/page/portfolio").json()["years"]
    assert {"year": 2020, "label": "Pumps", "confirmed": 1, "suggested": 0} in years
    behind = client.get("/page/portfolio/patents?label=Pumps&year=2020").json()
    assert [each["id"] for each in behind["items"]] == ["pump"]


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("/v1/review?order=likely", "label"),
        ("/v1/progress?task=nothing", "task"),
        ("/page/search?words=%22%22", "words"),
        ("/page/portfolio/patents?year=soon", "year"),
        ("/page/patent?id=pump&known=H01M", "known"),
    ],
)
def test_a_bad_query_is_named(client, path, field):
    response = client.get(path)
    assert response.status_code == 422
    assert f"{field}:" in response.json()["detail"]


def test_labels_are_added_renamed_and_deleted(client):
    assert edit(client, "add", "Optics", description="camera pixel").is_success
    assert listed(client)["Optics"] == (0, "camera pixel")
    confirm(client, "camera", "Optics")
    assert edit(client, "rename", "Optics", to="Imaging").is_success
    assert listed(client).keys() == {"Cells", "Imaging", "Pumps"}
    assert listed(client)["Imaging"][0] == 1
    assert client.get("/v1/review").json()["total"] == 1200
    assert edit(client, "delete", "Imaging").is_success
    assert listed(client).keys() == {"Cells", "Pumps"}
    assert client.get("/v1/review").json()["total"] == 1201
    deleted = client.post("/v1/labels", json=label("camera", "Imaging", scheme="labels"))
    for refused in (deleted, edit(client, "add", " "), edit(client, "paint", "Pumps")):
        assert refused.status_code == 422
