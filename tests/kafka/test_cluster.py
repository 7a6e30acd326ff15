"""Three brokers with replication, where a commit's markers come well after its answer."""

from scripts.broker import cluster
from scripts.harness import Topics
from tests.conftest import require_kafka
from tests.kafka.conftest import answered, ids, trickle


def test_restarts_and_the_death_of_the_coordinator_repeat_and_lose_nothing(office, run):
    require_kafka()
    with cluster(3) as brokers:
        topics = Topics(",".join(each.address for each in brokers), partitions=3)
        with topics.admin() as admin:
            (topic,) = admin.describe_topics([topics.names["predictions"]])
        assert {len(each["replica_nodes"]) for each in topic["partitions"]} == {3}
        with trickle(topics) as sent:
            with run(topics) as killed:
                topics.read("predictions", 20)
            with run(topics) as daemon:
                daemon.wait_ready()
                with topics.admin() as admin:
                    (transaction,) = admin.describe_transactions([topics.group]).values()
                brokers[transaction.coordinator_id - 1].kill()
                daemon.wait_for(patents=len(sent) + 20)
                assert daemon.stop() == 0
        with run(topics):
            assert answered(topics, len(sent)) == ids(sent)
    assert "fenced" not in killed.log + daemon.log
    assert office.status["patents"] == len(sent)
