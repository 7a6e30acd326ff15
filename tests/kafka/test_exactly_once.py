"""Timed-out transactions, stale and expired marks, and a frozen client."""

import os
import re
import signal
import tarfile
import time
from contextlib import ExitStack
from pathlib import Path

import orjson
import pytest
from kafka import OffsetAndMetadata, TopicPartition
from kafka.admin import TransactionState
from kafka.errors import KafkaTimeoutError

from daemon.config import load_settings
from daemon.kafka.marks import Group
from daemon.store.folder import Store
from scripts.harness import wait_until
from scripts.synthetic import corpus
from tests.conftest import ROOT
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


def written(pid):
    """Return the bytes that a process has written to files and pipes."""
    return int(re.search(r"wchar: (\d+)", Path(f"/proc/{pid}/io").read_text())[1])


def test_a_stable_read_never_returns_the_mark_before(topics):
    settings = load_settings(None, [each.removeprefix("--set=") for each in topics.settings])
    partition = TopicPartition(topics.names["labels"], 0)
    with topics.admin() as admin, topics.producer(transactional_id=topics.group) as producer:
        group = Group(settings, admin, [partition])

        def begin(mark):
            producer.begin_transaction()
            offsets = {partition: OffsetAndMetadata(0, mark, -1)}
            producer.send_offsets_to_transaction(offsets, topics.group)

        producer.init_transactions()
        begin("before")
        producer.commit_transaction()
        begin("after")
        assert group.recent()[partition].metadata == "before"
        with pytest.raises(KafkaTimeoutError):
            group.stable(500)
        producer.commit_transaction()
        assert group.stable()[partition].metadata == "after"


@pytest.mark.parametrize("expired", [False, True])
def test_a_released_state_sends_the_rest_of_its_outbox_once(run, topics, tmp_path, expired):
    with tarfile.open(ROOT / "tests/compatibility/format_1/busy.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with Store(tmp_path / "state", writable=False) as store:
        sent, _ = store.outbox.after(0)
        mark = {"patentd": [store.metadata.state_id, store.metadata.lineage, "old run", sent.seq]}
    offset = OffsetAndMetadata(0, orjson.dumps(mark).decode(), -1)
    with topics.producer(transactional_id=topics.group) as producer:
        producer.init_transactions()
        producer.begin_transaction()
        producer.send(topics.names[sent.topic], sent.value, sent.key).get(60)
        if not expired:
            offsets = {TopicPartition(topics.names["labels"], 0): offset}
            producer.send_offsets_to_transaction(offsets, topics.group)
        producer.commit_transaction()
    with run(topics, state=tmp_path / "state"):
        assert ids(topics.read("dead_letters", 1)) == ["empty"]
    assert answered(topics, 0) == ["unsent"]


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
                before = written(link)
                topics.send("patents", [patent("w", title="xylophonic " * 5000, version="2")])
                wait_until(lambda: written(link) > before + 55_000)
                stack.enter_context(frozen(link))
            daemon.wait_for(dead_letters=1)
            office("erase", "w")
            daemon.until(lambda: "now erased" in daemon.log, 20)
        (letter,) = topics.read("dead_letters", 1)
    assert (letter["id"], letter["original_base64"]) == ("w", None)
