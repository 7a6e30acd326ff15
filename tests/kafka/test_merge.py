import time

import pytest

from daemon.kafka.merge import Fetched, TimestampMerge

PATENTS, MORE_PATENTS, LABELS = ("patents", 0), ("patents", 1), ("labels", 0)


def merge_of(stamps):
    merge = TimestampMerge(stamps)
    for partition, times in stamps.items():
        is_label = partition == LABELS
        merge.add(partition, [Fetched(t, is_label, *partition, t, None, b"") for t in times])
    return merge


def taken(merge, at_end=()):
    return [(each.timestamp, each.topic) for each in merge.take(at_end, 100)]


def test_the_oldest_goes_first_and_a_tie_goes_to_the_patent():
    merge = merge_of({LABELS: [2, 3], PATENTS: [1, 3], MORE_PATENTS: [2]})
    assert taken(merge, [PATENTS, MORE_PATENTS, LABELS]) == [
        (1, "patents"), (2, "patents"), (2, "labels"), (3, "patents"), (3, "labels"),
    ]  # fmt: skip


def test_nothing_passes_a_partition_that_may_hold_something_older():
    merge = merge_of({PATENTS: [1, 5, 6], LABELS: [2]})
    assert taken(merge) == [(1, "patents"), (2, "labels")]
    assert taken(merge) == []
    assert taken(merge, [LABELS]) == [(5, "patents"), (6, "patents")]


def test_a_record_newer_than_the_known_ends_waits_for_the_next_asking():
    merge, both = merge_of({PATENTS: [1, 5], LABELS: []}), [PATENTS, LABELS]
    assert [each.offset for each in merge.take(both, 100, {PATENTS: 5, LABELS: 0})] == [1]
    assert [each.offset for each in merge.take(both, 100, {PATENTS: 6, LABELS: 0})] == [5]


@pytest.mark.parametrize(
    "odd", [-1, 0, pytest.param(int(time.time() + 86_400) * 1000, id="tomorrow"), 2**63 - 1]
)
@pytest.mark.parametrize("limit", [1, 20])
def test_a_partition_without_usable_times_takes_turns_with_a_backlog(odd, limit):
    for unstamped, stamped in ((LABELS, PATENTS), (PATENTS, LABELS)):
        merge = merge_of({unstamped: [odd] * 100, stamped: range(1, 100)})
        topics = [each.topic for _ in range(20 // limit) for each in merge.take((), limit)]
        assert topics.count("patents") == topics.count("labels") == 10


def test_one_stamp_far_ahead_does_not_hold_back_the_records_behind_it():
    merge = merge_of({PATENTS: range(1, 100), LABELS: [2**62, 3]})
    assert taken(merge)[-2:] == [(3, "patents"), (3, "labels")]
