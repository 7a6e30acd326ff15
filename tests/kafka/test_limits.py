"""Topics that take less than patentd would ask for, and input that a producer holds up."""

import orjson

from scripts.synthetic import corpus
from tests.kafka.conftest import answered, ids, noise
from tests.office import patent


def test_messages_are_cut_to_fit_small_output_topics(office, run, topics):
    office.take(corpus(50))
    topics.replace("dead_letters", limit=20_000)
    topics.replace("predictions", limit=650)
    records = corpus(30, prefix="N")
    topics.send("patents", [noise(100_000).encode(), b"small", *records])
    with run(topics):
        assert answered(topics, 30) == ids(records)
        large, small = topics.read("dead_letters", 2)
    assert (large["reason"], large["original_base64"]) == ("invalid_json", None)
    assert small["original_base64"]
    assert len(office("dead-letters", "--json").lines[0]["original_base64"]) > 100_000
    for answer in topics.read("predictions"):
        assert answer["shortened"] and answer["tasks"]["cpc"]["selected"]
        assert 0 < len(answer["tasks"]["cpc"]["ranking"]) < 6


def test_input_behind_an_open_transaction_is_shown(run, topics):
    name = topics.names["patents"]
    with run(topics) as daemon, topics.producer(transactional_id=f"{name}-sender") as producer:

        def blocked(unit, topic=name):
            return daemon.metric(f"patentd_input_blocked_{unit}", topic=topic)

        daemon.wait_ready()
        producer.init_transactions()
        producer.begin_transaction()
        producer.send(name, orjson.dumps(patent("open"))).get(60)
        topics.send("patents", [patent("behind")])
        daemon.until(lambda: blocked("records") == 2 and blocked("seconds") > 1, 40)
        assert daemon.metric("patentd_consumer_lag_records") == 0
        assert blocked("seconds", topics.names["labels"]) == 0
        producer.commit_transaction()
        assert answered(topics, 2) == ["behind", "open"]
        daemon.until(lambda: blocked("records") == blocked("seconds") == 0)
