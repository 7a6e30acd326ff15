"""Timed-out transactions, stale and expired marks, and a frozen client."""

import os
import signal
import time
from contextlib import ExitStack

import orjson
from kafka.admin import TransactionState

from daemon.store.folder import Store
from scripts.harness import wait_until
from scripts.synthetic import corpus
from tests.kafka.conftest import (
    answered,
    expire_mark,
    frozen,
    ids,
    link_pid,
    reopen_outbox,
    trickle,
)
from tests.office import patent

IMPATIENT = "--set=kafka.transaction_timeout_seconds=3"


def group_offsets(topics):
    with topics.admin() as admin:
        return admin.list_group_offsets(topics.group)[topics.group]


def test_a_transaction_that_timed_out_in_a_freeze_is_sent_again(run, topics):
    with run(topics, IMPATIENT) as daemon, topics.admin() as admin:

        def state():
            return admin.describe_transactions([topics.group])[topics.group].state

        def outlast_a_transaction():
            with frozen(link):
                time.sleep(0.1)
                if state() != TransactionState.ONGOING:
                    return False
                # The daemon wakes last, so that it hears from the link before it gives up on it.
                stack.enter_context(frozen(daemon.process.pid))
                wait_until(lambda: state() != TransactionState.ONGOING)
                return state() != TransactionState.COMPLETE_COMMIT or stack.close()

        link = link_pid(daemon.wait_ready())
        with trickle(topics) as sent, ExitStack() as stack:
            topics.read("predictions", 5)
            daemon.until(outlast_a_transaction)
            time.sleep(1)
        daemon.until(lambda: daemon.log.count("connected to Kafka") > 1)
        assert answered(topics, len(sent)) == ids(sent)
        assert daemon.stop() == 0
    assert "fenced" not in daemon.log


def test_a_stopped_client_process_is_replaced_whatever_it_was_doing(run, topics):
    """The first batch is more than a pipe holds. The second is not, but its predictions are."""
    batches, sent = (
        [[patent("long", claims="cell " * 90_000), *corpus(50)], corpus(400, 1, "N")],
        [],
    )
    with run(topics, IMPATIENT) as daemon:
        for records in batches:
            link = link_pid(daemon.wait_ready())
            with frozen(daemon.process.pid):
                topics.send("patents", records)
                time.sleep(1)
                os.kill(link, signal.SIGSTOP)
            sent += records
            assert answered(topics, len(sent)) == ids(sent)
            assert link_pid(daemon) != link
        with frozen(link_pid(daemon)):
            assert daemon.stop() == 0


def test_a_mark_that_expires_is_renewed_and_nothing_repeats_without_one(office, run, topics):
    topics.send("patents", [patent("a"), b"broken", patent("b")])
    with run(topics) as daemon:
        topics.read("predictions", 2)
        expire_mark(topics)
        assert daemon.until(lambda: group_offsets(topics), 30)
        assert daemon.stop() == 0
    reopen_outbox(office, topics)
    with Store(office.state, writable=True) as store:
        last = store.outbox.after(0)[-1]
        unsent = orjson.dumps(orjson.loads(last.value) | {"id": "unsent"})
        store.outbox.replace(last.seq, unsent)
    with topics.producer(transactional_id=topics.group) as producer:
        # A try at the last message that was never committed.
        producer.init_transactions()
        producer.begin_transaction()
        producer.send(topics.names["predictions"], unsent, b"unsent").get(60)
    topics.send("patents", [patent("c")])
    with run(topics):
        wait_until(lambda: "c" in answered(topics, 0))
    assert answered(topics, 0) == ["a", "b", "c", "unsent"]
    assert len(topics.read("dead_letters")) == 1


def test_a_dead_letter_on_its_way_out_loses_its_text_to_an_erasure(office, run, topics):
    with run(topics) as daemon:
        link = link_pid(daemon.wait_ready())
        with ExitStack() as stack:
            with frozen(daemon.process.pid):
                topics.send("patents", [patent("w", title="xylophonic", version="2")])
                time.sleep(2)
                stack.enter_context(frozen(link))
            daemon.wait_for(dead_letters=1)
            office("erase", "w")
            daemon.until(lambda: "now erased" in daemon.log, 20)
        (letter,) = topics.read("dead_letters", 1)
    assert (letter["id"], letter["original_base64"]) == ("w", None)
