import socket

import orjson

from scripts.synthetic import corpus
from tests.office import BATTERY, label, patent


def test_missing_topics_are_created_and_stamps_never_fall(cli, office, topics):
    topics.names = {role: f"{name}-new" for role, name in topics.names.items()}
    large = patent("large", description="cell " * 700_000)
    cli("publish", office.file([*corpus(300), large]), "--label-delay", 20, *topics.settings)
    patents, labels = topics.records("patents"), topics.records("labels")
    assert (len(patents), len(labels)) == (301, 300)
    assert "labels" not in orjson.loads(patents[0].value)
    for number, each in enumerate(labels[:279]):
        assert patents[number + 20].timestamp <= each.timestamp <= patents[number + 21].timestamp


def test_a_patent_too_large_for_the_broker_is_reported_or_trimmed(cli, office, topics):
    topics.names["patents"] += "-small"
    topics.create(["patents"], limit=50_000)
    file = office.file([patent("large", description="電池" * 50_000), patent("small")])
    assert "--trim" in cli("publish", file, *topics.settings, status=1).err
    assert [each["id"] for each in topics.read("patents")] == ["small"]
    assert "1 trimmed" in cli("publish", file, "--trim", *topics.settings).out
    trimmed = topics.read("patents")[1]
    assert trimmed["abstract"] == patent("large")["abstract"]
    assert 15_000 < len(trimmed["description"]) < 17_000


def test_an_absent_broker_is_named(cli, office):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        setting = f"--set=kafka.bootstrap_servers={address}"
        error = cli("publish", office.file(corpus(1)), setting, status=1).err
    assert address in error and "is a broker running" in error


def test_the_spellings_of_a_number_share_a_partition(cli, office, topics):
    topics.replace("labels", partitions=8)
    ids = ["US8930553B2", "US 8,930,553", "US8930553", "us-8930553-b2"]
    labels = [label(each, BATTERY) for each in ids]
    cli("publish", office.file(labels), *topics.settings)
    records = topics.records("labels")
    assert [each.key.decode() for each in records] == ids
    assert len({each.partition for each in records}) == 1
