"""Kills, full disks, lost offsets and rivals."""

import resource

from kafka import TopicPartition

from scripts.harness import wait_until
from scripts.soak import soak
from scripts.synthetic import corpus
from tests.kafka.conftest import answered, ids, refusal
from tests.office import patent


def test_kills_lose_and_double_nothing(broker, tmp_path):
    assert soak(broker, tmp_path, kills=4, seed=1)["patents"] > 500


def test_a_full_disk_stops_consuming_and_loses_nothing(office, run, topics):
    records, unlimited = corpus(1500), resource.RLIM_INFINITY
    topics.send("patents", records[:100])
    with run(topics) as daemon:
        daemon.wait_for(labels=100)
        size = (office.state / "journal.sqlite-wal").stat().st_size
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, unlimited))
        topics.send("patents", records[100:])
        daemon.until(lambda: "disk full" in daemon.get("/readyz")[1])
        assert daemon.get("/healthz")[0] == 200
        assert daemon.metric("patentd_state_writable") == 0
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        daemon.wait_ready()
        assert answered(topics, 1500) == ids(records)
        assert office.measures()["cases"] == 1500
        office("verify")


def test_lost_offsets_stop_the_daemon_until_the_operator_seeks(office, run, topics):
    name = topics.names["patents"]
    topics.send("patents", [patent("a")])
    with run(topics) as daemon:
        topics.read("predictions", 1)
        assert daemon.stop() == 0
    topics.send("patents", [patent("aged out"), patent("b")])
    with topics.admin() as admin:
        admin.delete_records({TopicPartition(name, 0): 2})
    log = refusal(run(topics))
    assert "aged out" in log and "patentd seek earliest" in log
    assert "offset 2" in office("seek", "earliest", *topics.settings).out
    with run(topics) as daemon:
        topics.read("predictions", 2)
        with topics.admin() as admin:
            admin.delete_topics([name])
        assert "deleted and created again" in refusal(daemon)
    topics.send("patents", [patent("c")])
    office("seek", "earliest", *topics.settings)
    with run(topics):
        assert answered(topics, 3) == ["a", "b", "c"]


def test_a_rival_state_is_refused_and_once_admitted_fences_the_first(new_office, run, topics):
    rival = new_office()
    topics.send("patents", [patent("a")])
    with run(topics) as first:
        topics.read("predictions", 1)
        assert "patentd seek committed" in refusal(run(topics, state=rival.state))
        topics.send("patents", [patent("b")])
        topics.read("predictions", 2)
        rival("seek", "committed", *topics.settings)
        with run(topics, state=rival.state):
            assert "fenced" in refusal(first)
            topics.send("patents", [patent("c")])
            assert answered(topics, 3) == ["a", "b", "c"]


def test_partitions_added_later_are_picked_up(run, topics):
    name = topics.names["patents"]
    with run(topics) as daemon:
        daemon.wait_ready()
        with topics.admin() as admin:
            admin.create_partitions({name: 4})
            wait_until(lambda: len(admin.describe_topics([name])[0]["partitions"]) == 4)
        topics.send("patents", corpus(40))
        assert answered(topics, 40) == ids(corpus(40))
    assert {each.partition for each in topics.records("patents")} == {0, 1, 2, 3}
