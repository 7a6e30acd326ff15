import re
from urllib.parse import quote

import pytest
from fastapi.openapi.models import OpenAPI

from daemon.http.bodies import MAX_BODY_BYTES
from daemon.http.routes.classifying import MAX_BATCH
from daemon.http.schemas import Classification, PatentRecord, ReviewPage
from tests.conftest import ROOT
from tests.http.conftest import JAPANESE_TITLE, MARKUP, TOKEN

pytestmark = pytest.mark.xdist_group("http")
BATTERY = {"title": "Lithium battery", "abstract": "An anode, a cathode and an electrolyte."}


def described(schema, response):
    """Return the answer, which must hold nothing that its schema leaves out."""
    assert response.status_code == 200, response.text
    assert schema.model_validate(response.json()).model_dump(exclude_unset=True) == response.json()
    return response.json()


def test_classify_ranks_and_names_the_words(client):
    response = client.post("/v1/classify", json=BATTERY)
    best = described(Classification, response)["tasks"]["cpc"]["ranking"][0]
    assert best["label"] == "H01M"
    assert {"anode", "cathode"} <= {each["word"] for each in best["words"]}
    assert response.headers["cache-control"] == "no-store"


def test_classify_ranks_japanese_within_its_themes(client):
    patent = {"abstract": "正極活物質と固体電解質を備えるリチウム電池。", "themes": ["5H029"]}
    tasks = described(Classification, client.post("/v1/classify", json=patent))["tasks"]
    assert tasks["ipc_ja"]["ranking"][0]["label"] == "H01M"
    assert tasks["fterm"]["themes"]["5H029"]["ranking"][0]["label"].startswith("5H029")


def test_classify_changes_nothing(client):
    before = (
        client.get("/page/summary").json()["seq"],
        client.post("/v1/classify", json=BATTERY).json(),
    )
    labelled = BATTERY | {"id": "new", "labels": {"cpc": ["A61K"]}, "themes": ["9Z999"]}
    for patent in (labelled, labelled | {"lang": "ja"}):
        assert client.post("/v1/classify", json=patent).is_success
    after = (
        client.get("/page/summary").json()["seq"],
        client.post("/v1/classify", json=BATTERY).json(),
    )
    assert after == before
    assert client.get("/v1/patents/new").status_code == 404


def test_a_language_without_a_task_gets_no_ranking(client):
    assert client.post("/v1/classify", json=BATTERY | {"lang": "de"}).json()["tasks"] == {}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "invalid_json"),
        (b"[1]", "invalid_json"),
        (b'{"title": "\xff"}', "invalid_json"),
        (b'{"title": 7}', "invalid_patent"),
        (b'{"title": " "}', "no_text"),
        (b'{"title": "pump", "themes": ["?"]}', "invalid_symbol"),
    ],
)
def test_a_bad_body_is_refused_with_its_reason(client, body, reason):
    response = client.post("/v1/classify", content=body)
    assert response.status_code == 422
    assert response.json()["detail"].startswith(reason)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("excess", "status"), [(0, 200), (1, 413)])
def test_bodies_are_limited(client, chunked, excess, status):
    body = b'{"title": "pump"}'.ljust(MAX_BODY_BYTES + excess)
    response = client.post("/v1/classify", content=iter([body]) if chunked else body)
    assert response.status_code == status


def test_a_record_has_what_was_suggested_and_confirmed(client):
    record = described(PatentRecord, client.get("/v1/patents/marked-up"))
    (suggested,), (confirmed,) = record["suggested"], record["confirmed"]
    assert record["title"] == MARKUP
    assert suggested["tasks"]["cpc"]["selected"][0] == "F04D"
    assert (confirmed["symbols"], confirmed["source"]) == (["F04D29/12", "F04D29/10"], "unit-12")


def test_a_record_keeps_the_ranking_of_its_time(client):
    first = client.get("/v1/patents/EXAMPLE-JA-01").json()
    assert first["suggested"][0]["tasks"]["fi"]["ranking"] == []


def test_an_id_may_hold_any_character(client):
    record = described(PatentRecord, client.get(f"/v1/patents/{quote('JP/2024 #1', safe='')}"))
    assert (record["title"], record["confirmed"]) == (JAPANESE_TITLE, [])


def test_openapi_describes_every_route(client):
    document = client.get("/openapi.json").json()
    OpenAPI.model_validate(document)
    documented = re.findall(r"`(GET|POST) (/[^`?]*)", (ROOT / "docs/api.md").read_text())
    assert {(m.upper(), path) for path, each in document["paths"].items() for m in each} == {
        *documented
    } - {("GET", "/openapi.json")}
    assert {"202", "403", "409"} <= document["paths"]["/v1/labels"]["post"]["responses"].keys()
    classify = document["paths"]["/v1/classify"]["post"]
    record = document["paths"]["/v1/patents/{id}"]["get"]
    body = classify["requestBody"]["content"]["application/json"]["schema"]
    assert "abstract" in body["properties"]
    assert {"200", "401", "408", "413", "422"} <= classify["responses"].keys()
    assert {"200", "401", "404"} <= record["responses"].keys()
    assert classify["security"] == record["security"] == [{"HTTPBearer": []}]


def test_run_asks_for_its_token(guarded, client):
    daemon, _ = guarded
    url = f"{daemon.url}/v1/classify"
    assert client.post(url, json=BATTERY).status_code == 401
    assert client.post(url, json=BATTERY, headers={"Authorization": f"Bearer {TOKEN}"}).is_success
    assert TOKEN not in daemon.log


def test_a_batch_gets_each_patents_own_answer(client):
    patents = [
        BATTERY | {"id": "b1"},
        {"title": "pump impeller"},
        {"title": "ein Rad", "lang": "de"},
    ]
    alone = [client.post("/v1/classify", json=each).json() for each in patents]
    assert client.post("/v1/classify/batch", json=patents).json() == alone
    assert alone[0]["similar"][0]["labels"]["cpc"][0].startswith("H01M")
    assert client.post("/v1/classify/batch", json=[]).json() == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ([BATTERY] * (MAX_BATCH + 1), 413, f"at most {MAX_BATCH}"),
        (BATTERY, 422, "expected a list"),
        ([BATTERY, 7], 422, "item 1: expected an object"),
        ([BATTERY, {"title": 7}], 422, "item 1: title"),
    ],
)
def test_a_bad_batch_is_refused_whole(client, body, status, cause):
    response = client.post("/v1/classify/batch", json=body)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_a_stored_patent_has_precedents_and_an_id_may_end_like_that_route(writer):
    writer.post("/v1/patents", json=BATTERY | {"id": "most/similar"})
    assert writer.get("/v1/patents/most/similar").json()["id"] == "most/similar"
    similar = writer.get("/v1/patents/most/similar/similar").json()
    assert similar == writer.post("/v1/classify", json=BATTERY).json()["similar"] != []
    assert writer.get("/v1/patents/nobody/similar").status_code == 404


def test_the_queue_comes_in_pages(writer):
    for number in range(3):
        writer.post("/v1/patents", json=BATTERY | {"id": f"q{number}"})
    query = {"order": "newest", "limit": 2, "class": "H01M", "unit": "Batteries"}
    first = described(ReviewPage, writer.get("/v1/review", params=query))
    second = writer.get("/v1/review", params=query | {"cursor": first["next"]}).json()
    assert [each["id"] for each in first["items"] + second["items"]][:3] == ["q2", "q1", "q0"]
    for name, value in {"order": "x", "limit": 0, "cursor": "9" * 30, "task": "x"}.items():
        refused = writer.get("/v1/review", params={name: value})
        assert refused.json()["detail"].startswith(f"invalid_query: {name}: ")


def test_a_hierarchical_answer_is_described_too(writer):
    assert described(Classification, writer.post("/v1/classify", json=BATTERY))["tasks"]["cpc"][
        "path"
    ]
    assert described(PatentRecord, writer.get("/v1/patents/P100"))["revision"]
