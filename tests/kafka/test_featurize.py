"""Whatever a producer sends gets past a featurizer."""

import time

import orjson

from scripts.harness import Daemon
from tests.kafka.conftest import answered, noise
from tests.office import BATTERY, PUMP, label, patent

HOUR_MS = 3_600_000


def test_what_cannot_be_copied_as_it_is_ends_as_it_would_without_featurizers(office, run, topics):
    office.take([patent("erased")])
    office("erase", "erased")
    topics.replace("featurized", limit=100_000, configs={"cleanup.policy": "compact"})
    secret = "xylophonic "
    records = [
        (b"huge", patent("huge", description="cell " * 4_400_000)),
        (None, patent("null key")),
        (b"", patent("empty key")),
        (None, b"not JSON"),
        (None, b""),
        (b"gone", None),
        (b"k" * 150_000, patent("long key")),
        (b"packs", patent("packs", description="cell " * 100_000)),
        (b"dense", patent("dense", description=noise(400_000))),
        (b"broken", b"{" + noise(400_000).encode()),
        (b"wrong", patent("wrong", version="2", description=noise(400_000))),
        (b"erased", patent("erased", description=secret + noise(400_000))),
        (b"erased", patent("erased", description=secret * 50_000)),
        (b"last", patent("last")),
    ]
    with topics.producer() as producer:
        for key, record in records:
            value = orjson.dumps(record) if isinstance(record, dict) else record
            producer.send(topics.names["patents"], value, key).get(60)
    with (
        Daemon("featurize", *topics.settings) as featurizer,
        run(topics, "--set=kafka.use_featurized=true"),
    ):
        assert answered(topics, 5) == ["empty key", "last", "long key", "null key", "packs"]
        letters = topics.read("dead_letters", 9)
        assert featurizer.stop() == 0
    assert [(each["id"], each["reason"]) for each in letters] == [
        ("huge", "too_large"),
        (None, "invalid_json"),
        (None, "invalid_json"),
        ("gone", "tombstone"),
        ("dense", "too_large"),
        ("broken", "invalid_json"),
        ("wrong", "invalid_patent"),
        ("erased", "erased"),
        ("erased", "erased"),
    ]
    assert f"{topics.names['patents']}/0/8" in letters[4]["detail"]
    assert [each["original_base64"] for each in letters[-2:]] == [None, None]
    assert not office.holds(secret)
    # Compaction would keep only one of the copies that share a key.
    keys = [each.key for each in topics.records("featurized")]
    assert all(keys) and len(set(keys)) == len(records)
    assert featurizer.log.endswith(" stopped\n")


def test_copies_are_stamped_afresh_and_still_merge_by_the_first_stamp(office, run, topics):
    now = int(time.time() * 1000)
    lenient = {"retention.ms": "-1", "message.timestamp.after.max.ms": str(2**62)}
    for role in ("patents", "labels"):
        topics.replace(role, configs=lenient)
    old = now - 10_000 * HOUR_MS
    with topics.producer() as producer:
        for role, record, stamp in (
            ("patents", patent("first"), old),
            ("labels", label("first", BATTERY), old + 1),
            ("patents", patent("second"), old + 2),
            ("patents", patent("no time"), -1),
            ("patents", patent("far ahead"), now + 10_000 * HOUR_MS),
        ):
            producer.send(topics.names[role], orjson.dumps(record), timestamp_ms=stamp).get(60)
    with (
        Daemon("featurize", *topics.settings),
        run(topics, "--set=kafka.use_featurized=true") as daemon,
    ):
        answers = topics.read("predictions", 4)
        daemon.until(lambda: daemon.metric("patentd_prediction_latency_seconds_count"))
        assert daemon.metric("patentd_prediction_latency_seconds_count") == 2
    assert [each["tasks"]["cpc"]["labels_learned"] for each in answers] == [0, 1, 1, 1]
    assert all(now <= each.timestamp < now + HOUR_MS for each in topics.records("featurized"))


def test_relatives_and_known_symbols_pass_through_publish_and_a_featurizer(
    cli, office, run, topics
):
    office.take([patent("pump", PUMP, labels={"cpc": [PUMP]})])
    ties = {"family": "50000218", "application": "US15/123456", "related": ["US20190012345A1"]}
    first = patent("US11283093", kind="B2", labels={"cpc": [BATTERY]}, **ties)
    later = [
        patent("EP3000000A1", family=ties["family"]),
        patent("by application", application=ties["application"]),
        patent("US 2019/0012345 A1"),
        patent("placed", known={"cpc": ["F04D"]}),
    ]
    with (
        Daemon("featurize", *topics.settings),
        run(topics, "--set=kafka.use_featurized=true") as daemon,
    ):
        cli("publish", office.file([first]), *topics.settings)
        daemon.wait_for(labels=2)
        cli("publish", office.file(later), *topics.settings)
        answers = {each["id"]: each["tasks"]["cpc"] for each in topics.read("predictions", 5)}
    assert topics.read("featurized")[0].items() >= {"kind": "B2", **ties}.items()
    for each in later[:3]:
        assert [relative["id"] for relative in answers[each["id"]]["relatives"]] == ["US11283093"]
    assert [each["label"] for each in answers["placed"]["ranking"]] == ["F04D"]
