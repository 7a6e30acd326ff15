"""Patents and labels over HTTP, under `serve` and under `run`."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from scripts.broker import Broker
from scripts.harness import Daemon, Topics, wait_until
from scripts.synthetic import corpus
from tests.conftest import require_kafka
from tests.http.conftest import READ_ONLY_TOKEN, TOKEN, WRITE, client_of
from tests.office import BATTERY, IMAGE, PUMP, label, patent

pytestmark = pytest.mark.xdist_group("http")


def confirmed(client, patent_id):
    record = client.get(f"/v1/patents/{patent_id}").json()
    return [(each["symbols"], each["source"]) for each in record.get("confirmed", ())]


def test_the_next_read_sees_a_write_and_a_retry_changes_nothing(writer):
    before = writer.get("/page/summary").json()
    for _ in range(2):
        for path, message in (("patents", patent("w1")), ("labels", label("w1", "h01m 10/05"))):
            response = writer.post(f"/v1/{path}", json=message)
            assert (response.status_code, response.json()) == (202, {"id": "w1"})
            assert len(writer.get("/v1/patents/w1").json()["suggested"]) == 1
        assert confirmed(writer, "w1") == [([BATTERY], "http")]
    after = writer.get("/page/summary").json()
    assert (after["patents"], after["labels"]) == (before["patents"] + 1, before["labels"] + 1)


@pytest.mark.parametrize(
    ("path", "message", "field"),
    [
        ("patents", {"title": "pump"}, "id"),
        ("patents", patent("bad", version="2"), "version"),
        ("patents", {"id": "bad"}, "abstract"),
        ("patents", patent("bad", themes=["?"]), "themes"),
        ("patents", patent("bad", labels={"cpc": ["?"]}), "labels.cpc"),
        ("labels", {"id": "bad"}, "labels"),
        ("labels", label("bad", BATTERY, "?"), "labels.cpc"),
        ("labels", label("bad", BATTERY, scheme="unknown"), "labels"),
        ("labels", {"id": "bad", "labels": {"cpc": [BATTERY], "upc": ["429"]}}, "upc"),
        ("patents", patent("bad", labels={"cpc": [BATTERY], "upc": ["429"]}), "upc"),
        ("labels", label("bad", BATTERY, confirmed_at="soon"), "confirmed_at"),
        ("labels?if_revision=x", label("bad", BATTERY), "if_revision"),
    ],
)
def test_a_bad_message_names_its_field_and_none_of_it_is_kept(writer, path, message, field):
    before = writer.get("/page/summary").json()["seq"]
    response = writer.post(f"/v1/{path}", json=message)
    assert response.status_code == 422
    assert field in response.json()["detail"].partition(": ")[2]
    assert writer.get("/page/summary").json()["seq"] == before


def test_of_labels_that_rest_on_one_revision_only_one_is_taken(writer):
    writer.post("/v1/patents", json=patent("w2"))

    def confirm(name):
        return writer.post("/v1/labels?if_revision=0", json=label("w2", BATTERY, source=name))

    names = [f"examiner {number}" for number in range(8)]
    with ThreadPoolExecutor(len(names)) as pool:
        statuses = [response.status_code for response in pool.map(confirm, names)]
    assert sorted(statuses) == [202, *[409] * 7]
    first = names[statuses.index(202)]
    assert confirmed(writer, "w2") == [([BATTERY], first)]
    assert confirm(first).status_code == 202
    revision = writer.get("/v1/patents/w2").json()["revision"]
    assert writer.post(f"/v1/labels?if_revision={revision}", json=label("w2")).status_code == 202
    assert confirmed(writer, "w2") == []


@pytest.mark.parametrize("path", ["/v1/patents", "/v1/labels"])
def test_writing_is_off_by_default(client, path):
    response = client.post(path, json=patent("off", labels={"cpc": [BATTERY]}))
    assert response.status_code == 403
    assert "http.write" in response.json()["detail"]


def test_all_that_was_acknowledged_survives_kill_9(office):
    start = "serve", "--state", office.state, WRITE
    with Daemon(*start) as daemon, client_of(daemon.wait_ready()) as client:
        with ThreadPoolExecutor(40) as pool:
            sent = pool.map(lambda each: client.post("/v1/patents", json=each), corpus(80))
            assert {response.status_code for response in sent} == {202}
        client.post("/v1/patents", json=patent("gone", IMAGE))
        office("erase", "gone")
        assert client.post("/v1/patents", json=patent("gone", IMAGE)).status_code == 409
        curves = client.get("/page/overview?task=cpc").json()["curves"]
        client.post("/v1/patents", json=patent("last", PUMP))
        assert client.post("/v1/labels", json=label("last", PUMP, source="ann")).status_code == 202
        daemon.kill()
    with Daemon(*start) as daemon, client_of(daemon.wait_ready()) as client:
        assert confirmed(client, "last") == [([PUMP], "ann")]
        assert client.get("/v1/review").json()["items"] == []
        overview = client.get("/page/overview?task=cpc").json()
        assert overview["recent"][0]["id"] == "last"
        assert overview["curves"]["points"][:-1] == curves["points"]
        assert daemon.stop() == 0
    assert (office.status["patents"], office.status["labels"]) == (82, 81)
    office("verify")


def test_run_publishes_to_the_input_topics(guarded):
    daemon, topics = guarded
    with client_of(daemon, TOKEN) as client:
        assert client.post("/v1/patents", json=patent("k1")).json() == {"id": "k1"}
        for source, status in (("ann", 202), ("bob", 409), ("ann", 202)):
            message = label("k1", BATTERY, source=source)
            assert client.post("/v1/labels?if_revision=0", json=message).status_code == status
        assert "k1" in [each["id"] for each in topics.read("patents")]
        assert label("k1", BATTERY, source="ann") in topics.read("labels")
        assert wait_until(lambda: confirmed(client, "k1")) == [([BATTERY], "ann")]
    with client_of(daemon, READ_ONLY_TOKEN) as client:
        assert client.get("/v1/patents/k1").status_code == 200
        assert client.post("/v1/labels", json=label("k1")).status_code == 403


@pytest.fixture(params=["serve", "run"])
def either(request):
    if request.param == "serve":
        yield request.getfixturevalue("writer")
        return
    with client_of(request.getfixturevalue("guarded")[0], TOKEN) as client:
        yield client


def settled(client, *messages):
    """Send labels, and wait until the journal has taken each."""
    for message in messages:
        seq = client.get("/page/summary").json()["seq"]
        assert client.post("/v1/labels", json=message).status_code == 202
        wait_until(lambda seq=seq: client.get("/page/summary").json()["seq"] > seq)
    return client.get(f"/v1/patents/{message['id']}").json()["revision"]


def test_a_label_with_no_time_is_confirmed_when_it_arrives(either):
    today = label("timed", BATTERY, source="desk")
    revision = settled(either, today)
    assert settled(either, today) == revision
    settled(either, label("timed", PUMP, confirmed_at="2001-01-01T00:00:00Z"))
    assert confirmed(either, "timed") == [([BATTERY], "desk")]
    soon = (datetime.now(UTC) + timedelta(hours=9)).isoformat()
    settled(either, label("timed", PUMP, confirmed_at=soon))
    assert confirmed(either, "timed") == [([PUMP], "http")]
    settled(either, label("timed", IMAGE))
    assert confirmed(either, "timed") == [([IMAGE], "http")]


def test_of_different_labels_with_no_source_under_any_spelling_one_is_taken(either):
    ids = ["US8930553B2", "US 8,930,553", "US8930553"] * 2
    messages = [label(each, f"H01M{number}/00") for number, each in enumerate(ids, 2)]

    def confirm(message):
        return either.post("/v1/labels?if_revision=0", json=message).status_code

    with ThreadPoolExecutor(len(ids)) as pool:
        statuses = list(pool.map(confirm, messages))
    assert sorted(statuses) == [202, *[409] * 5]
    winner = messages[statuses.index(202)]
    assert confirm(winner) == 202
    assert wait_until(lambda: confirmed(either, ids[0])) == [(winner["labels"]["cpc"], "http")]


def test_run_keeps_nothing_of_a_record_that_is_too_large_and_goes_on(topics, office):
    topics.replace("patents", limit=20_000)
    topics.replace("labels", limit=2_000)
    many = {"cpc": [f"H01M{number}/00" for number in range(1, 400)]}
    refused = [
        ("patents", patent("large", description="cell " * 5_000)),
        ("patents", patent("large", description="cell " * 5_000, labels={"cpc": [PUMP]})),
        ("patents", patent("large", description="cell " * 2_000, labels=many)),
        ("labels", {"id": "large", "labels": many}),
    ]
    with (
        Daemon("run", "--state", office.state, WRITE, *topics.settings) as daemon,
        client_of(daemon.wait_ready()) as client,
    ):
        for number, (path, message) in enumerate(refused):
            assert client.post(f"/v1/{path}", json=message).status_code == 413
            small = patent(f"small {number}", labels={"cpc": [PUMP]})
            assert client.post("/v1/patents", json=small).status_code == 202
    for role in ("patents", "labels"):
        assert [each["id"] for each in topics.read(role)] == [f"small {n}" for n in range(4)]


def test_run_says_when_the_broker_is_down(tmp_path):
    require_kafka()
    with Broker() as broker:
        options = "--state", tmp_path / "state", WRITE, *Topics(broker.address).settings
        with Daemon("run", *options) as daemon, client_of(daemon.wait_ready()) as client:
            assert client.post("/v1/patents", json=patent("up")).status_code == 202
            broker.kill()
            # The first is sent before the daemon has noticed, and the second after.
            for _ in range(2):
                response = client.post("/v1/labels", json=label("up", BATTERY))
                assert (response.status_code, response.headers["retry-after"]) == (503, "1")
                assert "Kafka" in response.json()["detail"]
