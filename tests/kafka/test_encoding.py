"""Featurizers that encode, and languages on their way through Kafka."""

import sqlite3
from contextlib import closing

import orjson

from daemon.encoder.encoder import Encoder
from scripts.harness import Daemon
from tests.encoder.models import ENGLISH, downloaded
from tests.text.samples import ABSTRACTS


def test_a_learner_journals_the_vectors_that_featurizers_made(cli, office, run, topics):
    model = f"--set=encoder.model={downloaded(ENGLISH)}"
    encoder = Encoder.of(ENGLISH)
    with Daemon("featurize", *topics.settings, model) as featurizer:
        cli("publish", office.file([{"id": "a", "abstract": ABSTRACTS["en"]}]), *topics.settings)
        (copy,) = topics.records("featurized", 1)
        assert featurizer.stop() == 0
    (made,) = encoder.vectors([ABSTRACTS["en"]])
    headers = dict(copy.headers)
    assert headers["patentd-vector"] == made
    assert "lang" not in orjson.loads(copy.value)

    # A vector that the learner would not make itself shows which ones it takes over.
    marked, digest = bytes(range(128)) * 3, headers["patentd-encoder"]
    sent = {"b": (digest, marked), "c": (b"another model", marked), "d": (digest, b"short")}
    with topics.producer() as producer:
        for name, (maker, vector) in sent.items():
            value = orjson.dumps({"id": name, "abstract": ABSTRACTS["en"]})
            own = [("patentd-encoder", maker), ("patentd-vector", vector)]
            producer.send(copy.topic, value, name.encode(), own, copy.partition).get()
    with run(topics, "--set=kafka.use_featurized=true", model, state=office.state) as learner:
        learner.wait_for(patents=4)
        assert learner.stop() == 0
    with closing(sqlite3.connect(office.state / "journal.sqlite")) as sql:
        stored = [row[0] for row in sql.execute("SELECT vector FROM vectors ORDER BY seq")]
    assert stored == [made, marked, made, made]
