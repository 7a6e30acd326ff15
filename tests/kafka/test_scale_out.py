"""Two featurizers and two learner shards."""

from collections import Counter
from contextlib import ExitStack

import orjson
import pytest

from scripts.harness import Daemon, wait_until
from scripts.synthetic import corpus
from tests.office import BATTERY, label, patent


def test_killing_a_featurizer_leaves_one_answer_per_task(cli, new_office, run, wide_topics):
    topics, shards = wide_topics, [new_office(), new_office()]
    records = corpus(2400)
    for each in records:
        each["labels"]["ipc"] = each["labels"]["cpc"]
    halves = [shards[0].file(half) for half in (records[:1200], records[1200:])]

    def members():
        with topics.admin() as admin:
            (group,) = admin.describe_groups([f"{topics.group}-featurize"]).values()
        return len(group["members"]) if group["group_state"] == "Stable" else 0

    with ExitStack() as stack:
        featurizers = [stack.enter_context(Daemon("featurize", *topics.settings)) for _ in range(2)]
        learners = [
            stack.enter_context(
                run(
                    topics,
                    *("--set=kafka.use_featurized=true", "--set=shard.count=2"),
                    f"--set=shard.index={index}",
                    state=shard.state,
                )
            )
            for index, shard in enumerate(shards)
        ]
        wait_until(lambda: members() == 2)
        cli("publish", halves[0], "--label-delay", 100, *topics.settings)
        featurizers[0].kill()
        cli("publish", halves[1], "--label-delay", 100, *topics.settings)
        with topics.producer(transactional_id=f"{topics.group}-sender") as producer:
            # A last patent that ends its partition in a transaction marker.
            producer.init_transactions()
            producer.begin_transaction()
            producer.send(topics.names["patents"], orjson.dumps(patent("last")), b"last")
            producer.commit_transaction()
        topics.send("labels", [label("last", BATTERY, scheme="fi")])
        for learner in learners:
            learner.wait_for(patents=2401, labels=2401)
        answers = topics.read("predictions", 4802)
        assert [each.stop() for each in (featurizers[1], *learners)] == [0, 0, 0]
    counts = Counter((each["id"], task) for each in answers for task in each["tasks"])
    assert counts == {
        (each["id"], task): 1 for each in [*records, patent("last")] for task in ("ipc", "cpc")
    }
    passed_on = topics.records("featurized")
    assert all("patentd-terms" in dict(each.headers) for each in passed_on)
    assert {(r.key, int(dict(r.headers)["patentd-timestamp"])) for r in passed_on} == {
        (r.key, r.timestamp) for r in topics.records("patents")
    }
    single = new_office()
    for half in halves:
        single("replay", half, "--label-delay", 100)
    for shard, task in zip(shards, ("cpc", "ipc"), strict=True):
        assert shard.measures(task)["map"] == pytest.approx(single.measures(task)["map"], abs=0.01)
