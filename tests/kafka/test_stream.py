"""The daemon between real topics."""

import base64

import orjson
import pytest

from scripts.synthetic import corpus
from tests.kafka.conftest import answered, ids
from tests.office import BATTERY, label, patent


def test_a_backlog_on_many_partitions_is_learned_in_step(cli, office, run, wide_topics):
    records = corpus(3000)
    file = office.file(records)
    cli("publish", file, "--label-delay", 500, *wide_topics.settings)
    with run(wide_topics) as daemon:
        daemon.wait_for(patents=3000, labels=3000)
        exported = daemon.metric(
            "patentd_prequential_map", task="cpc", learner="arow", window="all"
        )
        assert exported == office.measures(learner="arow")["map"]
        assert daemon.stop() == 0
    assert answered(wide_topics, 0) == ids(records)
    replayed = cli("replay", file, "--label-delay", 500, "--json").json["measures"]
    assert exported == pytest.approx(replayed["cpc"]["arow"]["all"]["map"], abs=0.02)
    assert all(
        orjson.loads(r.value)["id"] == r.key.decode() for r in wide_topics.records("predictions")
    )


def test_run_continues_a_bootstrap_and_then_itself(office, run, topics):
    office.take([*corpus(50), patent("filed long ago")])
    topics.send("patents", [patent("a")])
    with run(topics) as daemon:
        (answer,) = topics.read("predictions", 1)
        assert answer["tasks"]["cpc"]["selected"] == ["H01M"]
        assert daemon.stop() == 0
    topics.send("labels", [label("filed long ago", BATTERY), label("a", BATTERY)])
    topics.send("patents", [patent("a"), patent("b")])
    with run(topics) as daemon:
        daemon.wait_for(patents=53, labels=52)
        assert answered(topics, 2) == ["a", "b"]
    assert [office.measures(window=name)["cases"] for name in ("all", "live")] == [52, 1]


def test_rubbish_becomes_dead_letters_and_all_else_goes_on(office, run, topics):
    broken = b'{"id": "x", "title": "xylophonic'
    long = {"id": "long", "description": "固体電解質を備える電池。\0" * 140_000}
    topics.send("patents", [broken, None, b"x" * (17 * 2**20), long])
    topics.send("labels", [{"id": "long"}])
    codecs = "gzip", "snappy", "lz4", "zstd"
    for codec in codecs:
        topics.send("patents", [patent(codec, claims="cell " * 500)], compression_type=codec)
    with topics.producer(transactional_id=f"{topics.group}-sender") as producer:
        producer.init_transactions()
        for name in ("committed", "aborted"):
            producer.begin_transaction()
            producer.send(topics.names["patents"], orjson.dumps(patent(name))).get(60)
            (producer.commit_transaction if name == "committed" else producer.abort_transaction)()
    with run(topics, "--set=log.level=debug") as daemon:
        letters = {each["reason"]: each for each in topics.read("dead_letters", 4)}
        # The topic ends in a transaction marker, which must not hold up the other topic.
        topics.send("labels", [label("committed", BATTERY)])
        daemon.wait_for(labels=1)
        daemon.until(lambda: daemon.metric("patentd_consumer_lag_records") == 0)
        assert answered(topics, 6) == sorted(["long", "committed", *codecs])
        assert daemon.metric("patentd_dead_letters_total", reason="tombstone") == 1
    assert set(letters) == {"invalid_json", "tombstone", "too_large", "invalid_label"}
    first = letters["invalid_json"]
    assert (first["topic"], first["partition"], first["offset"]) == (topics.names["patents"], 0, 0)
    assert base64.b64decode(first["original_base64"]) == broken
    assert letters["too_large"]["original_base64"] is None
    assert "xylophonic" not in daemon.log


def test_every_operation_works_while_the_daemon_runs(new_office, office, run, topics, tmp_path):
    table = tmp_path / "concordance.csv"
    table.write_text("H01M,H10M\n")
    topics.send(
        "patents", [*corpus(60), patent("w", title="xylophonic"), patent("bad", version="")]
    )
    with run(topics) as daemon:
        daemon.wait_for(patents=61, labels=60, dead_letters=1)
        office("pause")
        digest = office.digest
        topics.send("labels", [label("w", "C07D1/00", source="import")])
        daemon.wait_for(labels=61)
        assert office.digest == digest
        office("resume")
        assert office.digest != digest
        office("rebuild", "--without-source", "import")
        assert office.digest == digest
        office("erase", "w")
        assert not office.holds("xylophonic")
        office("reclassify", "cpc", table)
        office("promote", "cpc", "arow")
        office("backup", tmp_path / "copy")
        (letter,) = office("dead-letters", "--json").lines
        office("dead-letters", "retry", letter["seq"], "--with", office.file([patent("bad")]))
        answer = topics.read("predictions", 62)[-1]["tasks"]["cpc"]
        assert (answer["learner"], answer["selected"]) == ("arow", ["H10M"])
        office("verify")
        topics.send("patents", [patent("after the backup")])
        topics.read("predictions", 63)
        assert daemon.stop() == 0
    restored = new_office()
    restored("restore", tmp_path / "copy")
    with run(topics, state=restored.state):
        repeated = topics.read("predictions", 64)[63:]
    assert ids(repeated) == ["after the backup"]
